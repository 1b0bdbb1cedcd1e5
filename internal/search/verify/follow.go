package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Follow looks for a violation near a run that violates the property in an edited form of the model.
// The run only narrows an unreduced search, so the verdict is Fails or Unknown, and trusts nothing of it.
// The search may stray from the run ever more often (limited discrepancy: Harvey and Ginsberg 1995).
func Follow(ctx context.Context, p *model.Program, property *model.Property, o Options, edited *model.Program, run *trail.Run) Result {
	g := newGuide(p, edited, run)
	o.NoReduce, o.Jobs, o.MaxStates, o.rider = true, 1, followStates+int64(16*len(run.Steps)), g
	if property.Kind != model.Assertions {
		g.failing = ""
	}
	for _, g.failing = range slices.Compact([]string{g.failing, ""}) { // if it can, the same statement is to fail
		ways := []bool{false, true}
		for g.slack = 0; g.slack <= mostSlack; g.slack = max(1, 2*g.slack) {
			for _, g.loose = range ways {
				switch r := Check(ctx, p, property, o); {
				case r.Verdict == Fails, r.Err != nil && !errors.Is(r.Err, ErrMaxStates):
					return r
				case r.Err != nil:
					ways = ways[:1] // a loose search would only be larger
				}
			}
		}
	}
	return Result{Verdict: Unknown, Reason: "no run of the model was found to match that of the edited one"}
}

const (
	followStates = 200_000
	mostSlack    = 8
)

// guide is a run, as the statements that both models have. Edits keep the order of each process's
// statements, but not always that of the processes, so each has its own place in the run.
type guide struct {
	names    map[source.Span]string // of the followed model's statements; the others are silent
	events   []event
	tracks   [][]int // by pid in the run: its events
	cycle    int     // the first event that repeats
	failing  string  // the name of the statement that fails last
	samePids bool
	slack    int
	loose    bool // any process may take silent steps, not only the one that is due
	leads    map[lead]bool
}

type event struct {
	name     string
	pid      int
	receives bool
}

type lead struct {
	from *model.Location
	to   string
}

// The counters of a key are these, and then the place in each track.
const (
	strayed   = iota
	preparing // 1 + the process that takes silent steps towards the next event, and the one for the event after it
	tracksAt  = preparing + 2
)

func newGuide(p, edited *model.Program, run *trail.Run) *guide {
	g := &guide{leads: map[lead]bool{}, samePids: slices.Equal(starts(p), starts(edited))}
	var theirs map[source.Span]string
	g.names, theirs = commonNames(p, edited)
	for i, s := range run.Steps {
		if s.Kind == machine.Statement && theirs[s.Edge.Span] != "" && !s.Edge.Implicit {
			for len(g.tracks) <= s.Pid {
				g.tracks = append(g.tracks, nil)
			}
			g.tracks[s.Pid] = append(g.tracks[s.Pid], len(g.events))
			g.events = append(g.events, event{theirs[s.Edge.Span], s.Pid, s.Edge.Action == model.Receive})
		}
		if run.Cycle == trail.NoCycle || i < run.Cycle {
			g.cycle = len(g.events)
		}
	}
	if e := lastFailure(run); e != nil {
		g.failing = theirs[e.Span]
	}
	return g
}

// lastFailure returns the last statement that fails in a finite run, or nil.
func lastFailure(run *trail.Run) (failing *model.Edge) {
	if run.Machine == nil || run.Cycle != trail.NoCycle {
		return nil
	}
	r := run.Machine.NewRunner(machine.View{})
	r.Start()
	for _, s := range run.Steps {
		if r.Forget(); r.Take(s).Fault != machine.NoFault {
			failing = s.Edge
		}
	}
	return failing
}

func (g *guide) excuses(_ *machine.Runner, f machine.Failure, steps []machine.Step) bool {
	return g.failing != "" && f.At != nil && !slices.ContainsFunc(steps, func(s machine.Step) bool { return s.Edge != nil && g.names[s.Edge.Span] == g.failing })
}

// starts lists the proctypes that are active or run.
func starts(p *model.Program) (names []string) {
	for _, t := range p.Startup {
		names = append(names, t.Name)
	}
	for _, e := range p.Edges() {
		if e.Spawn != nil {
			names = append(names, e.Spawn.Proctype.Name)
		}
	}
	return names
}

// commonNames names the statements that are in both models. Most edits keep the lines, but a written file does not.
func commonNames(a, b *model.Program) (ofA, ofB map[source.Span]string) {
	ofA, ofB = namesBy(a, b, func(e *model.Edge) int { return e.Span.Position().Line })
	places := placesInCommon(a, b)
	if byOrder, theirs := namesBy(a, b, func(e *model.Edge) int { return places[e.Span] }); len(theirs) > len(ofB) {
		return byOrder, theirs
	}
	return ofA, ofB
}

func isNamed(e *model.Edge) bool {
	return !e.Implicit && (e.Action != model.Guard || e.Expr.Op != model.OpConst)
}

func unsorted(e *model.Edge) string { return strings.ReplaceAll(e.Text, "!!", "!") }

// placesInCommon gives two statements one number if a diff of their proctypes pairs them.
func placesInCommon(a, b *model.Program) map[source.Span]int {
	places := map[source.Span]int{}
	listed := func(t *model.Proctype) (spans []source.Span, texts []string) {
		for _, e := range slices.SortedStableFunc(slices.Values(t.Edges), func(x, y *model.Edge) int { return x.Transition - y.Transition }) {
			if isNamed(e) && places[e.Span] == 0 {
				places[e.Span] = len(places) + 1
				spans, texts = append(spans, e.Span), append(texts, unsorted(e))
			}
		}
		return spans, texts
	}
	for _, t := range a.Proctypes {
		twin := slices.IndexFunc(b.Proctypes, func(other *model.Proctype) bool { return other.Name == t.Name })
		if twin < 0 {
			continue
		}
		ours, ourTexts := listed(t)
		theirs, theirTexts := listed(b.Proctypes[twin])
		i, j := 0, 0
		for _, d := range append(lcs.DiffLines(ourTexts, theirTexts), lcs.Diff{Start: len(ours)}) {
			for ; i < d.Start; i, j = i+1, j+1 {
				places[theirs[j]] = places[ours[i]]
			}
			i, j = d.End, d.ReplEnd
		}
	}
	return places
}

// namesBy names statements by proctype, place and text; or else by text alone, if their proctype is in only one model.
func namesBy(a, b *model.Program, place func(*model.Edge) int) (ofA, ofB map[source.Span]string) {
	var names [2]map[source.Span]string
	used := [2]map[string]bool{{}, {}}
	for side, p := range []*model.Program{a, b} {
		names[side] = map[source.Span]string{}
		for _, t := range p.Proctypes {
			for _, e := range t.Edges {
				if isNamed(e) {
					name := fmt.Sprint(t.Name, " ", place(e), "\n", unsorted(e))
					names[side][e.Span], used[side][name] = name, true
				}
			}
		}
	}
	moved := !slices.Equal(starts(a), starts(b))
	texts := [2]map[string]bool{{}, {}}
	for side := range names {
		for at, name := range names[side] {
			if _, text, _ := strings.Cut(name, "\n"); !used[1-side][name] {
				names[side][at], texts[side][text] = text, moved && text != "else"
			}
		}
	}
	for side := range names {
		for at, name := range names[side] {
			if !used[1-side][name] && !texts[1-side][name] {
				delete(names[side], at)
			}
		}
	}
	return names[0], names[1]
}

func (g *guide) counters() int { return tracksAt + len(g.tracks) }

// head returns the next event of a track, or len(g.events).
func (g *guide) head(at []int, pid int) int {
	if pid >= len(g.tracks) || at[tracksAt+pid] == len(g.tracks[pid]) {
		return len(g.events)
	}
	return g.tracks[pid][at[tracksAt+pid]]
}

// earliest returns the first event that is next in its track and has a name, or any name for "".
func (g *guide) earliest(at []int, name string) int {
	first := len(g.events)
	for pid := range g.tracks {
		if i := g.head(at, pid); i < first && (name == "" || g.events[i].name == name) {
			first = i
		}
	}
	return first
}

// ride admits any move once a finite run is over, as the edited model may have had less left to do.
func (g *guide) ride(_ *expander, m *moves.Move, at []int) bool {
	due := g.earliest(at, "")
	if due == len(g.events) || len(m.Steps) == 0 || m.Steps[0].Kind == machine.Death {
		return true
	}
	named, strays := false, false
	for _, s := range m.Steps {
		if s.Kind != machine.Statement || s.Edge.Implicit || g.names[s.Edge.Span] == "" {
			continue
		}
		name, i := g.names[s.Edge.Span], g.head(at, s.Pid)
		if named = true; !g.samePids {
			i = g.earliest(at, name)
		}
		if i < len(g.events) && g.events[i].name == name {
			at[tracksAt+g.events[i].pid]++
			g.wrap(at)
		} else {
			strays = strays || g.earliest(at, "") < len(g.events)
		}
		strays = strays || i != due && due >= 0
		due = -1
	}
	switch {
	case named:
		at[preparing], at[preparing+1] = 0, 0
	case g.loose:
		first := m.Steps[0]
		own := g.head(at, first.Pid)
		strays = g.samePids && own < len(g.events) && first.Edge != nil && !g.leadsTo(first.Edge, g.events[own].name)
	default:
		strays = !g.prepares(m.Steps, due, at)
	}
	if strays {
		at[strayed]++
	}
	return at[strayed] <= g.slack
}

// wrap goes back to the start of the cycle, at the end of a run that has one.
func (g *guide) wrap(at []int) {
	if g.earliest(at, "") == len(g.events) {
		for pid, track := range g.tracks {
			at[tracksAt+pid], _ = slices.BinarySearch(track, g.cycle)
		}
	}
}

// prepares reports whether a silent move brings one process nearer to the event that is due, or to a receive after it.
func (g *guide) prepares(steps []machine.Step, due int, at []int) bool {
	for i, e := range g.events[due:min(due+2, len(g.events))] {
		for _, s := range steps {
			own := at[preparing+i] == s.Pid+1 || at[preparing+i] == 0 && (!g.samePids || s.Pid == e.pid)
			if own && s.Edge != nil && (i == 0 || e.receives) && g.leadsTo(s.Edge, e.name) {
				at[preparing+i] = s.Pid + 1
				return true
			}
		}
	}
	// A call that was inlined starts and ends a process.
	return !g.samePids && slices.ContainsFunc(steps, func(s machine.Step) bool { return s.Edge != nil && (s.Edge.Spawn != nil || s.Edge.Message != nil) })
}

// leadsTo reports whether silent statements lead from the end of an edge to a named one.
func (g *guide) leadsTo(e *model.Edge, name string) bool {
	found, known := g.leads[lead{e.To, name}]
	if known {
		return found
	}
	seen := map[*model.Location]bool{e.To: true}
	for queue := []*model.Location{e.To}; len(queue) > 0 && !found; queue = queue[1:] {
		for _, next := range queue[0].Edges {
			own := g.names[next.Span]
			if found = found || own == name; (own == "" || next.Implicit) && !seen[next.To] {
				seen[next.To], queue = true, append(queue, next.To)
			}
		}
	}
	g.leads[lead{e.To, name}] = found
	return found
}
