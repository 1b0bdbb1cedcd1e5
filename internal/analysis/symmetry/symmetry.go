// Package symmetry finds the permutations of processes, channels, variables and values that map a
// model onto itself (Ip and Dill 1996; Donaldson, Miller and Calder 2005), and picks a
// representative among the states that they map onto each other.
//
// A proof rests on the description of a scene as facts (scene.go, describe.go, sequences.go,
// statements.go, expressions.go, sorts.go), on table.isAutomorphism, and on cells.go, which applies
// a permutation to a state. The choice of a scene, of generators and of a representative is not trusted.
package symmetry

import (
	"context"
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Condition is one of Y1 to Y11, on which it rests that a state may stand for its images.
type Condition uint8

// The conditions.
const (
	Arithmetic  Condition = iota + 1 // order and arithmetic give the same for a value and its image
	SortedSend                       // so does the order of a sorted send
	Order                            // statements change places only where they commute, and nothing comes between
	Unblocked                        // a send that was hoped not to block never does
	Started                          // no run is still to come
	Covered                          // the state has the scene's constants, and keeps to its sorts
	Deaths                           // a process that may die stays in its place, unless no death can be seen
	Property                         // each condition of the property is its own image
	Unobserved                       // nothing sees who moves
	Unfair                           // fairness asks for the turns of stations, and not of pids
	Assumptions                      // what the stubborn sets assume of a statement, they assume of its image
)

// Setting is a model as a search runs it.
type Setting struct {
	Survey *flow.Survey
	// Machine must be Strict, and clear dead locals by the survey's Liveness.
	Machine machine.Options
	View    machine.View
	// Omitted are the slots of globals, in order, that are 0 in every stored state.
	Omitted []int

	// Properties are those that run beside the processes, and Conditions all that the search evaluates of them.
	Properties []*model.Property
	Conditions []*model.Expr
	Asserts    bool // a failed assertion counts
	Fair       bool // see Group.Stations
	// DeathsUnseen allows the search to leave out all deaths. See Group.Immortal.
	DeathsUnseen bool
	// Hopeful lets a buffered send inside an atomic sequence be taken not to block, which the search must watch. See Group.Disappoints.
	Hopeful bool
	// Assumed, if set, gives the channels that the search takes an expression of a process or of the
	// property to mean, with 0 for none. That may be true only of reachable states, and the image of one need not be reachable.
	Assumed func(l *machine.Layout, pid int, channel *model.Expr) []int

	// Waived is for the tests that show a condition to be needed.
	Waived Condition
	// blank is the statements that are taken to do nothing.
	blank func(*model.Edge) bool
}

// ForAssertions returns the setting of a search for deadlocks and failed assertions.
func ForAssertions(s *flow.Survey) *Setting {
	return &Setting{
		Survey: s, Machine: machine.Options{Strict: true}, Asserts: true, Hopeful: true, DeathsUnseen: facts.DeathsAreInvisible(s, nil),
		View: machine.View{Tracked: dataflow.DependencesOf(s.Program, s.Buffers(nil)).StrictSlice(&model.Property{Kind: model.Assertions})},
	}
}

func (s *Setting) tracks(v *model.Var) bool {
	return s.View.Tracked == nil || s.View.Tracked.Vars[v.ID]
}

// Find returns the symmetry of a model, or nil if it finds none in the time that it allows itself.
func Find(ctx context.Context, s *Setting) *Group {
	return newGroup(search(&effort{ctx, fullEffort}, s))
}

// Glance is Find for a few milliseconds, and reports whether those were enough.
func Glance(ctx context.Context, s *Setting) (g *Group, done bool) {
	work := &effort{ctx, slightEffort}
	if best := search(work, s); !work.isSpent() {
		return newGroup(best), true
	}
	return nil, false
}

// The full effort is enough for about a hundred processes.
const (
	slightEffort = 1 << 22
	fullEffort   = 1 << 28
)

// effort is the work that may yet be done, in parts of terms that are hashed. It gives the same
// answers on every machine.
type effort struct {
	ctx  context.Context
	left int
}

// What other things cost in those units.
const (
	termCost = 16
	stepCost = 32
)

func (e *effort) spend(units int) { e.left -= units }
func (e *effort) isSpent() bool   { return e.left < 0 || e.ctx.Err() != nil }

// search returns the best of the findings for each scene, or nil.
func search(work *effort, s *Setting) (best *finder) {
	if !s.allowsSymmetry() {
		return nil
	}
	for c := range scenes(work, s) {
		if c.lookalikes() == nil {
			break
		}
		for _, hopeful := range []bool{false, true} {
			d := describe(work, c, hopeful)
			if d == nil {
				return best
			}
			if f := findGenerators(d); best == nil || f.size() > best.size() {
				best = f
			}
			if best.isComplete() {
				return best
			}
			if !s.Hopeful || !d.mayHope {
				break
			}
		}
	}
	return best
}

func (s *Setting) allowsSymmetry() bool {
	p := s.Survey.Program
	shares := slices.ContainsFunc(p.Channels, s.sharesBuffer) ||
		slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return slices.ContainsFunc(t.Channels, s.sharesBuffer) })
	return HasAlikeProcesses(s.Survey) && !shares && len(p.EmbeddedC) == 0 &&
		(facts.OfOrder.In(p, s.Properties...) == nil || s.Waived == Unobserved)
}

func (s *Setting) sharesBuffer(c *model.Channel) bool {
	under := s.Machine.Structure
	return under != nil && (under[c.ID].Carrier != c.ID || under[c.ID].Tagged)
}

// shapes returns a hash for each proctype that is the same for a copy of it, whatever its names and constants.
func shapes(p *model.Program) []uint64 {
	all := make([]uint64, len(p.Proctypes))
	for i, t := range p.Proctypes {
		for _, e := range t.Edges {
			hash := uint64(e.Action)
			e.Operands(func(x *model.Expr) {
				if x != nil && x.Op != model.OpConst && x.Op != model.OpVar {
					hash += mix(uint64(x.Op))
				}
			})
			all[i] += mix(hash)
		}
	}
	return all
}

// HasAlikeProcesses is the quick test without which nothing is looked for.
func HasAlikeProcesses(s *flow.Survey) bool {
	shape, seen := shapes(s.Program), map[uint64]bool{}
	return slices.ContainsFunc(s.Instances, func(in *flow.Instance) bool {
		again := seen[shape[in.Type.ID]]
		seen[shape[in.Type.ID]] = true
		return again || in.Many
	})
}

// lookalikes returns the processes that need not stay in their place, and have the shape of another
// such. It leaves out those that are near their end: they may be alike, but that saves nothing.
func (c *scene) lookalikes() (pids []int) {
	shape, count := shapes(c.Survey.Program), map[uint64]int{}
	for pid, p := range c.layout.Processes[:c.lasting] {
		if rest := ahead(c.locationIn(c.first, pid)); !slices.Contains(rest, p.Type.Final) || 2*len(rest) > len(ahead(p.Type.Start)) {
			count[shape[p.Type.ID]]++
			pids = append(pids, pid)
		}
	}
	return slices.DeleteFunc(pids, func(pid int) bool { return count[shape[c.layout.Processes[pid].Type.ID]] < 2 })
}

// Class is some processes that are alike, and what moves with them.
type Class struct {
	// Full is set if they may be permuted in any way. Otherwise there are only Size permutations, as in a ring.
	Full bool
	Size float64
	// Hopeful is set if they are alike only as long as some sends inside atomic sequences never block.
	Hopeful   bool
	Processes []string
	Channels  []string
	Variables []string // whose elements move, or whose values are renamed
}

func factorial(n int) float64 { return math.Round(math.Gamma(float64(min(n, 170) + 1))) }
