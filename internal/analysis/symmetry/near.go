package symmetry

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

const (
	// nearEffort bounds the search for a flaw, which runs while the user types.
	nearEffort = 1 << 23
	// leastGain is the factor by which a flaw must lessen the permutations.
	leastGain = 3
)

// Flaw is a line that alone tells some processes apart.
type Flaw struct {
	At  source.Span
	Why string
	// Class is what the processes would be if that line did nothing.
	Class Class
}

// The ways in which a statement may tell ids apart, the likeliest first.
var suspicions = []struct {
	why string
	is  func(*model.Edge) bool
}{
	{"sorted send", func(e *model.Edge) bool { return e.Action == model.Send && e.Message.Sorted }},
	{"comparison of order", has(1<<model.OpLt | 1<<model.OpLe | 1<<model.OpGt | 1<<model.OpGe)},
	{"particular value", func(e *model.Edge) bool {
		return model.Contains(e, func(x *model.Expr) bool {
			return (x.Op == model.OpEq || x.Op == model.OpNe || x.Op == model.OpVar) && slices.ContainsFunc(x.Args, isNumber)
		})
	}},
	{"arithmetic", has(1<<(model.OpShiftRight+1) - 1<<model.OpAdd)},
	{"particular value", func(e *model.Edge) bool { return e.Action != model.Guard && model.Contains(e, isNumber) }},
}

func has(ops model.Ops) func(*model.Edge) bool {
	return func(e *model.Edge) bool { return ops.In(e) }
}

func isNumber(e *model.Expr) bool {
	return !model.Contains(e, func(x *model.Expr) bool { return x.Mtype != "" || x.Op != model.OpConst && !model.Calculations.Has(x) })
}

// suspect is the statements of one line that are under suspicion.
type suspect struct {
	rank  int
	at    source.Span
	edges []*model.Edge
}

// FindFlaw returns the line that costs a model the most symmetry, or nil if it finds none.
func FindFlaw(ctx context.Context, s *Setting) (found *Flaw) {
	work := &effort{ctx, nearEffort}
	plain := search(work, s)
	if plain == nil || plain.isComplete() || !plain.hasTriplets() {
		return nil
	}
	least := leastGain * plain.size()
	for _, line := range suspectsIn(plain.scene) {
		blanked := *s
		blanked.blank = func(e *model.Edge) bool { return slices.Contains(line.edges, e) }
		f := search(work, &blanked)
		if f != nil && f.size() >= least {
			classes := newGroup(f).Classes
			largest := slices.MaxFunc(classes, func(a, b Class) int { return cmp.Compare(len(a.Processes), len(b.Processes)) })
			found, least = &Flaw{line.at, suspicions[line.rank].why, largest}, f.size()+1
		}
		if work.isSpent() || found != nil && f != nil && f.isComplete() {
			break
		}
	}
	return found
}

// hasTriplets reports whether three processes have one proctype. Among two, little is to be gained.
func (c *scene) hasTriplets() bool {
	count := map[*model.Proctype]int{}
	return slices.ContainsFunc(c.layout.Processes, func(p machine.Process) bool {
		count[p.Type]++
		return count[p.Type] == leastGain
	})
}

func suspectsIn(c *scene) (lines []*suspect) {
	type line struct {
		file   string
		number int
	}
	byLine := map[line]*suspect{}
	for _, e := range c.Survey.Program.Edges() {
		for rank, s := range suspicions {
			if e.Spawn != nil || e.Span.IsZero() || !s.is(e) {
				continue
			}
			at := e.Span.Position()
			key := line{at.File, at.Line}
			if byLine[key] == nil {
				byLine[key] = &suspect{rank: rank, at: e.Span}
				lines = append(lines, byLine[key])
			}
			l := byLine[key]
			if l.edges = append(l.edges, e); rank < l.rank {
				l.rank, l.at = rank, e.Span
			}
			break
		}
	}
	slices.SortStableFunc(lines, func(a, b *suspect) int { return a.rank - b.rank })
	return lines
}
