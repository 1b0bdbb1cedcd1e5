package levels

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/search/sorted"
)

// round is tasks that do not depend on each other, and what those that are done have made.
type round struct {
	Kind   kind
	Chores []chore
	Merges []merge `json:",omitempty"`

	Made, Later, Messages sorted.Run `json:",omitempty"`
	Onward                uint32     `json:",omitempty"`
	Found                 *sighting  `json:",omitempty"`
	Path                  []uint64   `json:",omitempty"`
}

// chore is a task, less what the state says.
type chore struct {
	Kind kind
	sorted.Span
	Merge  int   `json:",omitempty"`
	Narrow int64 `json:",omitempty"`
	Done   bool  `json:",omitempty"`
}

// merge makes one run of some layers of the table, or of some runs of messages.
type merge struct {
	From, To int
	Made     sorted.Run `json:",omitempty"`
}

const (
	mostTasks = 1000 // that a crew is given at once
	mostRuns  = 128  // of messages, that a task reads side by side
	// A visit takes about so many messages at most, and another task so many records.
	visitSize = 1 << 19
	scanSize  = 1 << 21
)

func total(runs []sorted.Run) (records int64) {
	for _, run := range runs {
		records += run.Count()
	}
	return records
}

func (s *search) plan(ctx context.Context) (*round, error) {
	hands, grain := s.crew.Size(ctx, s.job())
	r := &round{}
	var failure error
	// Tasks get smaller towards the end, so that all hands finish together (Polychronopoulos and Kuck 1987).
	// They start large, as only the messages within one task are merged before they are written.
	cut := func(k kind, runs []sorted.Run, least, most int64) {
		if hands == 1 {
			least = most
		}
		spans, err := s.folder.dir.Split(runs, func(left int64) int64 { return min(max(3*left/int64(4*hands), least), max(most, least)) })
		for _, span := range spans {
			r.Chores = append(r.Chores, chore{Kind: k, Span: span, Merge: len(r.Merges)})
		}
		failure = cmp.Or(failure, err)
	}
	switch {
	case s.Stage == traceCycle || s.Stage == tracePath:
		run, levels := s.layerBefore()
		if r.Kind = tracing; run.Count()/levels < grain {
			r.Chores = []chore{{Kind: tracing, Narrow: grain}}
			break
		}
		// A node is much like its parent, so the search starts near it.
		cut(tracing, []sorted.Run{run}, min(grain*levels, scanSize), min(visitSize*levels, scanSize))
		near := max(slices.IndexFunc(r.Chores, func(c chore) bool { return c.Has(s.Goal) }), 0)
		slices.Reverse(r.Chores[:min(near+1, len(r.Chores))])
	case s.Sowing:
		r.Kind = sowing
		cut(sowing, runsOf(s.Table), 16*grain, scanSize)
	case len(s.Messages) > mostRuns:
		r.Kind = gathering
		for from := 0; from < len(s.Messages); from += mostRuns / 4 {
			m := merge{From: from, To: min(from+mostRuns/4, len(s.Messages))}
			cut(gathering, s.Messages[m.From:m.To], scanSize, scanSize)
			r.Merges = append(r.Merges, m)
		}
	default:
		r.Kind = visiting
		if messages := total(s.Messages); messages > 2*grain {
			cut(visiting, s.Messages, grain, visitSize)
		} else {
			r.Chores = []chore{{Kind: visiting, Narrow: 2 * grain}}
		}
		if m, due := crowded(s.Table); due {
			visits := len(r.Chores)
			cut(compacts, runsOf(s.Table[m.From:m.To]), 16*grain, scanSize)
			// The long tasks first, then these, and the shortest visits last.
			r.Merges, r.Chores = []merge{m}, slices.Concat(r.Chores[:(visits+1)/2], r.Chores[visits:], r.Chores[(visits+1)/2:visits])
		}
	}
	if failure != nil {
		return nil, failure
	}
	return r, nil
}

// layerBefore returns the run that has the level before the goal's, and how many levels it has up to that one.
func (s *search) layerBefore() (sorted.Run, int64) {
	for _, l := range slices.Backward(s.Table) {
		if l.First < s.Level {
			return l.Run, int64(s.Level - l.First)
		}
	}
	return nil, 1
}

// crowded returns the longest row of layers that is worth merging. Each record's run grows to more than
// twice its size, so it is rewritten only a logarithmic number of times. Old and new lie on the disk
// together, so no row has more than half of a large table.
func crowded(table []layer) (best merge, due bool) {
	const least = 4
	sizes, all := make([]int64, len(table)), int64(0)
	for i, l := range table {
		sizes[i] = l.Run.Count()
		all += sizes[i]
	}
	for from := range sizes {
		var sum, largest int64
		for to := from + 1; to <= len(sizes); to++ {
			sum, largest = sum+sizes[to-1], max(largest, sizes[to-1])
			if to-from >= max(least, best.To-best.From) && 5*largest <= 2*sum && sum <= max(all/2, 1<<16) {
				best, due = merge{From: from, To: to}, true
			}
		}
	}
	return best, due
}

func (s *search) task(c chore) Task {
	t := Task{Kind: c.Kind, Span: c.Span, Stage: s.Stage, Level: s.Level, Goal: s.Goal, Narrow: c.Narrow, Most: visitSize}
	within := func(runs []sorted.Run) (some []sorted.Run) {
		for _, run := range runs {
			if run = run.Within(c.Span); len(run) > 0 {
				some = append(some, run)
			}
		}
		return some
	}
	switch c.Kind {
	case visiting:
		if t.Inputs, t.Table = within(s.Messages), within(runsOf(s.Table)); s.Stage == reach {
			t.Most = min(t.Most, s.most-s.States)
		}
	case compacts:
		m := s.Round.Merges[c.Merge]
		t.Inputs = within(runsOf(s.Table[m.From:m.To]))
	case gathering:
		m := s.Round.Merges[c.Merge]
		t.Inputs = within(s.Messages[m.From:m.To])
	case sowing:
		t.Inputs = within(runsOf(s.Table))
	case tracing:
		run, levels := s.layerBefore()
		t.Inputs, t.Most = within([]sorted.Run{run}), levels
	}
	return t
}

// settled reports whether the round needs no more tasks.
func (s *search) settled() bool {
	r := s.Round
	return s.Void || r.Found != nil && !r.Found.Late || !slices.ContainsFunc(r.Chores, func(c chore) bool { return !c.Done })
}

// work hands the crew some chores.
func (s *search) work(ctx context.Context) error {
	if s.settled() {
		return nil
	}
	r := s.Round
	r.Chores = slices.DeleteFunc(r.Chores, func(c chore) bool { return c.Done })
	var tasks []Task
	for _, c := range r.Chores[:min(len(r.Chores), mostTasks)] {
		tasks = append(tasks, s.task(c))
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	left := len(tasks)
	err := s.crew.Do(working, s.job(), tasks, func(i int, result Result) {
		s.take(&r.Chores[i], result)
		// Between rounds the crew would wait for the disk.
		if left--; left > 0 || len(tasks) == 1 {
			s.folder.checkpoint()
		}
		if left > 0 && s.settled() || s.folder.err != nil {
			stop()
		}
	})
	if s.settled() && working.Err() != nil {
		return nil
	}
	return err
}

// take enters a result. The state is whole again afterwards, and may be saved.
func (s *search) take(c *chore, result Result) {
	r := s.Round
	if c.Done = result.Rest == nil; !c.Done {
		c.From, c.Narrow = result.Rest, 0
	}
	if c.Kind == compacts || c.Kind == gathering {
		r.Merges[c.Merge].Made = r.Merges[c.Merge].Made.With(result.Made)
	} else {
		r.Made, r.Later, r.Messages = r.Made.With(result.Made), r.Later.With(result.Later), append(r.Messages, result.Messages...)
	}
	if found := result.Found; found != nil && (r.Found == nil || r.Found.Late && !found.Late) {
		r.Found, r.Path = found, result.Path
	}
	r.Onward, s.Fresh, s.Void, s.Doubt = r.Onward+result.Onward, s.Fresh+result.Fresh, s.Void || result.Void, cmp.Or(s.Doubt, result.Doubt)
	if s.Stage == reach && result.Fresh > 0 {
		s.States, s.Levels = s.States+result.Fresh, s.Level+r.Onward
	}
	if s.Stage == reach {
		s.Transitions += result.Transitions
	}
	s.folder.adopt(result.Files())
	if s.Disk = max(s.Disk, s.folder.bytes); s.folder.Progress != nil {
		s.folder.Progress(Progress{string(s.Stage), s.Level + r.Onward, s.Fresh, s.folder.bytes})
	}
}

// endRound puts what the round has made in the place of what it has read.
func (s *search) endRound() error {
	r := s.Round
	if s.Round = nil; s.Void {
		s.finish()
		return nil
	}
	switch r.Kind {
	case tracing:
		if r.Found == nil {
			return errUnsteady
		}
		return s.found(r.Found, r.Path)
	case gathering:
		s.Messages = nil
		for _, m := range r.Merges {
			s.Messages = append(s.Messages, m.Made)
		}
	case sowing:
		if s.Messages, s.Sowing = []sorted.Run{r.Made}, false; s.Stage != eliminate {
			s.Table = nil
		}
	case visiting:
		s.Table = slices.Clone(s.Table)
		if r.Found == nil { // or else the merge may not be complete
			for _, m := range r.Merges {
				s.Table = slices.Replace(s.Table, m.From, m.To, layer{m.Made, s.Table[m.From].First})
			}
		}
		s.Table = slices.DeleteFunc(append(s.Table, layer{r.Made, s.Level}, layer{r.Later, s.Level + 1}), func(l layer) bool { return len(l.Run) == 0 })
		if r.Found != nil {
			return s.found(r.Found, nil)
		}
		s.Level, s.Messages = s.Level+r.Onward+1, slices.Collect(slices.Chunk(r.Messages, 1))
	}
	if total(s.Messages) == 0 {
		return s.exhausted()
	}
	return nil
}
