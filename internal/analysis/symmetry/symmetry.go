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

// Condition is one of Y1 to Y10, on which it rests that a state may stand for its images.
type Condition uint8

// The conditions.
const (
	Arithmetic  Condition = iota + 1 // order and arithmetic give the same for a value and its image
	SortedSend                       // so does the order of a sorted send
	Order                            // statements change places only where they commute, and nothing comes between
	Started                          // no run is still to come
	Covered                          // the state has the scene's constants, and keeps to its sorts
	Deaths                           // a process that may die stays in its place, unless no death can be seen
	Property                         // each condition of the property is its own image
	Unobserved                       // nothing sees who moves
	Unfair                           // fairness does not count, for it would have to follow each process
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
	Fair       bool
	// DeathsUnseen allows the search to leave out all deaths. See Group.Immortal.
	DeathsUnseen bool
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
		Survey: s, Machine: machine.Options{Strict: true}, Asserts: true, DeathsUnseen: facts.DeathsAreInvisible(s, nil),
		View: machine.View{Tracked: dataflow.DependencesOf(s.Program, s.Buffers(nil)).StrictSlice(&model.Property{Kind: model.Assertions})},
	}
}

func (s *Setting) tracks(v *model.Var) bool {
	return s.View.Tracked == nil || s.View.Tracked.Vars[v.ID]
}

// Find returns the symmetry of a model, or nil if it finds none in the time that it allows itself.
func Find(ctx context.Context, s *Setting) *Group {
	if best := search(ctx, s); best != nil && best.size() > 1 {
		return newGroup(best)
	}
	return nil
}

// search returns the best of the findings for each scene, or nil.
func search(ctx context.Context, s *Setting) (best *finder) {
	if !s.allowsSymmetry() {
		return nil
	}
	for c := range scenes(ctx, s) {
		if d := describe(ctx, c); d != nil {
			if f := findGenerators(d); best == nil || f.size() > best.size() {
				best = f
			}
		}
		if best == nil || best.isComplete() {
			break
		}
	}
	return best
}

func (s *Setting) allowsSymmetry() bool {
	p := s.Survey.Program
	shares := slices.ContainsFunc(p.Channels, s.sharesBuffer) ||
		slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return slices.ContainsFunc(t.Channels, s.sharesBuffer) })
	return HasAlikeProcesses(s.Survey) && !shares && len(p.EmbeddedC) == 0 &&
		(!s.Fair || s.Waived == Unfair) && (facts.OfOrder.In(p, s.Properties...) == nil || s.Waived == Unobserved)
}

func (s *Setting) sharesBuffer(c *model.Channel) bool {
	under := s.Machine.Structure
	return under != nil && (under[c.ID].Carrier != c.ID || under[c.ID].Tagged)
}

// shape is the same for a proctype and a copy of it.
type shape struct{ locations, edges, locals int }

func shapeOf(t *model.Proctype) shape { return shape{len(t.Locations), len(t.Edges), t.LocalSize} }

// HasAlikeProcesses is the quick test without which nothing is looked for.
func HasAlikeProcesses(s *flow.Survey) bool {
	seen := map[shape]bool{}
	return slices.ContainsFunc(s.Instances, func(in *flow.Instance) bool {
		again := seen[shapeOf(in.Type)]
		seen[shapeOf(in.Type)] = true
		return again || in.Many
	})
}

// Class is some processes that are alike, and what moves with them.
type Class struct {
	// Full is set if they may be permuted in any way. Otherwise there are only Size permutations, as in a ring.
	Full      bool
	Size      float64
	Processes []string
	Channels  []string
	Variables []string // whose elements move, or whose values are renamed
}

func factorial(n int) float64 { return math.Round(math.Gamma(float64(min(n, 170) + 1))) }
