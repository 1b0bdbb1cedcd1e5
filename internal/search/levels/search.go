package levels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// state is all that the manifest keeps of a search.
type state struct {
	Outcome
	Probe uint64
	Stage stage
	Void  bool `json:",omitempty"`

	// Level is that of the messages, or in a trace that of the goal.
	Level    uint32
	Table    []layer      `json:",omitempty"`
	Messages []sorted.Run `json:",omitempty"`
	Reached  []layer      `json:",omitempty"` // the table of the first sweep, once there is another
	Sowing   bool         `json:",omitempty"` // the table is still that of the sweep before
	// Fresh is the nodes that this sweep has found or eliminated, and Counted those of the last count.
	Fresh, Counted int64
	// Goal is the node to go to or from, and Elected the one on a cycle.
	Goal, Elected sorted.Key `json:",omitempty"`
	Round         *round     `json:",omitempty"`
}

// layer is the records that some levels in a row have written, from the first of them on.
type layer struct {
	Run   sorted.Run
	First uint32
}

func runsOf(layers []layer) (runs []sorted.Run) {
	for _, l := range layers {
		runs = append(runs, l.Run)
	}
	return runs
}

// files returns those that count. Some may come twice.
func (s *state) files() sorted.Run {
	files := slices.Concat(slices.Concat(runsOf(s.Table), runsOf(s.Reached), s.Messages)...)
	if r := s.Round; r != nil {
		files = slices.Concat(files, r.Made, r.Later, r.Messages)
		for _, m := range r.Merges {
			files = append(files, m.Made...)
		}
	}
	return files
}

// search is a state in the hands of a crew.
type search struct {
	*state
	folder *Folder
	graph  Graph
	crew   Crew
	most   int64 // states
}

// Search goes on with the search that has a name, or starts it. With an error, the outcome has only the
// counts so far. An error that is not the budget's, ErrLimit or the graph's Void is also that of Close.
func (f *Folder) Search(ctx context.Context, name string, g Graph, jobs int, maxStates int64) (Outcome, error) {
	if f.err != nil {
		return Outcome{}, f.err
	}
	first, probe, err := Probe(ctx, g)
	if err != nil {
		return Outcome{}, err
	}
	account := budget.Open(ctx)
	defer account.Close()
	s := &search{state: f.manifest.Searches[name], folder: f, graph: g, crew: f.Crew, most: cmp.Or(maxStates, math.MaxInt64)}
	if s.crew == nil {
		s.crew = newLocal(ctx, f.dir, g, account, jobs)
	}
	switch {
	case s.state == nil:
		s.state = &state{Probe: probe}
		if err = s.startAt(reach, sorted.KeyOf(nil, first)); err == nil {
			f.manifest.Searches[name] = s.state
		}
	case s.Probe != probe:
		err = errors.New("its states are not those that this build of chanopt makes of the model; use the build that began the search, or a new folder")
	}
	if err == nil {
		err = s.checkFiles(ctx)
	}
	for err == nil && s.Stage != finished {
		err = s.step(ctx)
	}
	s.Bytes = max(s.Bytes, account.Peak())
	if err != nil && ctx.Err() != nil && !errors.As(err, new(*sorted.DamageError)) {
		err = budget.Err(ctx)
	} else if err != nil && !errors.Is(err, ErrLimit) && !errors.As(err, new(*budget.OutOfMemoryError)) {
		f.fail(err)
	}
	f.save()
	o := s.Outcome
	if err = cmp.Or(f.err, err); err == nil && s.Void {
		err = g.Void
	}
	if err != nil {
		o.Path, o.Cycle, o.Doubt = nil, nil, nil
	}
	return o, err
}

// checkFiles reads the files that an earlier process has left.
func (s *search) checkFiles(ctx context.Context) error {
	const taskBytes = 256 << 20
	var tasks []Task
	var bytes int64
	for _, file := range s.files() {
		if !s.folder.inherited[file.Name] {
			continue
		}
		if bytes += file.Size; len(tasks) == 0 || bytes > taskBytes {
			tasks, bytes = append(tasks, Task{Kind: checking}), file.Size
		}
		last := &tasks[len(tasks)-1]
		last.Inputs = append(last.Inputs, sorted.Run{file})
	}
	for some := range slices.Chunk(tasks, mostTasks) {
		err := s.crew.Do(ctx, s.job(), some, func(i int, _ Result) {
			for _, run := range some[i].Inputs {
				delete(s.folder.inherited, run[0].Name)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) job() Job { return Job{s.folder.dir, s.graph.Recipe, s.Probe} }

// step does some tasks of a round, and ends the round if they were its last.
func (s *search) step(ctx context.Context) (err error) {
	if err := cmp.Or(s.folder.err, budget.Err(ctx)); err != nil {
		return err
	}
	if s.Round == nil {
		switch {
		case s.Stage == reach && s.States > s.most:
			return ErrLimit
		case s.Level >= mostLevels:
			return fmt.Errorf("the search has more than %d levels", mostLevels)
		}
		if s.Round, err = s.plan(ctx); err != nil {
			return err
		}
	}
	if err := s.work(ctx); err != nil || !s.settled() {
		return err
	}
	// If the next sweep cannot be started, the round is ended again another time.
	before := *s.state
	if err := s.endRound(); err != nil {
		*s.state = before
		return err
	}
	s.folder.tidy()
	return nil
}

// found goes on from what a sweep or a trace has looked for.
func (s *search) found(at *sighting, path []uint64) error {
	digest := []uint64{Digest(at.Key.Bytes(nil))}
	s.Goal, s.Level, s.Messages = at.Key, at.Level, nil
	switch s.Stage {
	case elect:
		s.Elected = at.Key
		return s.startAt(circle, at.Key)
	case reach:
		s.Stage, s.Path = tracePath, digest
	case circle:
		s.Stage, s.Cycle = traceCycle, digest
	case traceCycle:
		s.Cycle = append(s.Cycle, path...)
	case tracePath:
		s.Path = append(s.Path, path...)
	}
	switch {
	case s.Level > 1:
	case s.Stage == tracePath:
		s.finish()
		slices.Reverse(s.Path)
		slices.Reverse(s.Cycle)
	default:
		reader := sorted.Reader{Dir: s.folder.dir}
		value, known := reader.Table(runsOf(s.Reached)).Find(s.Elected, s.Elected.Hash())
		if err := reader.Close(); err != nil || !known {
			return cmp.Or(err, errUnsteady)
		}
		s.Stage, s.Table, s.Reached, s.Cycle = reach, s.Reached, nil, s.Cycle[:len(s.Cycle)-1]
		return s.found(&sighting{Key: s.Elected, Level: levelOf(value)}, nil)
	}
	return nil
}

// exhausted goes on from a sweep that has no messages left.
func (s *search) exhausted() error {
	next := count
	switch s.Stage {
	case reach:
		if s.Reached = s.Table; !s.graph.Cycles {
			next = finished
		}
	case count:
		if s.Counted, next = s.Fresh, eliminate; s.Counted == 0 {
			next = finished
		}
	case eliminate:
		switch s.Fresh {
		case s.Counted:
			next = finished
		case 0:
			next = elect
		}
	default:
		return errUnsteady
	}
	if s.Stage, s.Level, s.Fresh, s.Sowing = next, 1, 0, true; next == finished {
		s.finish()
	}
	return nil
}

// startAt starts a sweep at one node.
func (s *search) startAt(sweep stage, key sorted.Key) error {
	w := s.folder.dir.NewWriter(false)
	w.Add(key, 0)
	run, err := w.Finish()
	s.folder.adopt(run)
	s.Stage, s.Level, s.Fresh, s.Table, s.Messages = sweep, 1, 0, nil, []sorted.Run{run}
	return err
}

// finish lets go of the files.
func (s *search) finish() {
	*s.state = state{Outcome: s.Outcome, Probe: s.Probe, Stage: finished, Void: s.Void}
}
