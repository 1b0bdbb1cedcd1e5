// Package edits checks the edits to statements, by the conditions of docs/edits.md and docs/processes.md.
// The certificate pairs locations of the two models. From a pair they take the same statements, and come to the
// next pair by steps that only one has. Those must be silent in their own model, so that both are stuttering
// versions of one core. Every fact is about the runs up to the first bad index or division, after which Spin's are undefined.
package edits

import (
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// Kinds has the check of each kind of edit. Most share one, which takes them in any mix.
var Kinds = map[string]step.Check{"call": checked((*walk).calls), "count": checked((*walk).count)}

func init() {
	for _, kind := range []string{"slice", "reset", "scrub", "blank", "mute", "fuse", "bag", "late", "resume", "cut"} {
		Kinds[kind] = checked((*walk).statements)
	}
}

func checked(check func(*walk)) step.Check {
	return func(s *step.Step) error {
		s.Fair = s.Fair && some(s.Of(s.Before), func(p *model.Property) bool { return s.Before.NeedsCycles(s.Ctx, p) })
		w := &walk{Step: s, old: newSide(s, s.Before), now: newSide(s, s.After)}
		if must(s.Evidence(&w.given)); w.given.Stopped {
			w.old.cannotFail()
			w.now.cannotFail()
			return nil
		}
		w.read()
		check(w)
		w.sameMerging()
		w.sameProperties()
		return nil
	}
}

var need, must, nowhere = step.Need, step.Must, step.Nowhere

// pick returns the item that a certificate names.
func pick[T any](items []T, i int) T {
	need(i >= 0 && i < len(items), "evidence", nowhere, "it names something that is not there")
	return items[i]
}

type (
	edge     = *model.Edge
	location = *model.Location
	expr     = *model.Expr
)

// arc is an arc of the survey, with its instance.
type arc struct {
	in *survey.Instance
	*survey.Arc
}

// side is one of the two models.
type side struct {
	*step.Step
	*survey.Model
	properties []*model.Property
	edges      []edge
	arcs       map[edge][]arc
	into       map[location][]edge
	owner      map[location]*model.Proctype
	asked      map[edge]machine.Askers
	seen       bitset.Set          // the slots that a property, a remote reference or a provided clause reads
	watched    map[location]bool   // a label there can be seen
	blocks     map[location]bool   // a process may have to wait there
	remote     map[*model.Var]bool // a remote reference reads this local
	pressed    func() bitset.Set   // see findPressed
	ranges     func() *ranges
	accesses   func() map[*model.Var][]access
	timeless   bool
	bags       map[int]bool
	dropping   *model.Program // has the claims that can drop a run

	// kept edges have a twin, and silent ones lack it in some gap. Those of passed locations lie within one.
	kept, silent, passed map[edge]bool
	blanks               map[edge][]int
	detours              map[edge]location // these edges only hand control over, and the process goes on there
}

func newSide(st *step.Step, m *survey.Model) *side {
	s := &side{
		Step: st, Model: m, properties: st.Of(m), edges: m.Program.Edges(), arcs: map[edge][]arc{}, into: map[location][]edge{},
		owner: map[location]*model.Proctype{}, asked: machine.Asked(m.Program), blocks: map[location]bool{}, bags: map[int]bool{},
		kept: map[edge]bool{}, silent: map[edge]bool{}, passed: map[edge]bool{}, blanks: map[edge][]int{}, detours: map[edge]location{},
	}
	need(m.Complete && len(m.Program.EmbeddedC) == 0 && !some(m.Program.Proctypes, func(t *model.Proctype) bool { return t.Deterministic }),
		"2", nowhere, "a model has embedded C, a D_proctype, or processes that cannot be followed")
	for _, in := range m.Instances {
		for _, n := range in.Nodes {
			s.blocks[n.Location] = s.blocks[n.Location] || n.MayBlock
		}
		for _, a := range in.Arcs {
			s.arcs[a.Edge] = append(s.arcs[a.Edge], arc{in, a})
		}
	}
	for _, e := range s.edges {
		s.into[e.To] = append(s.into[e.To], e)
	}
	s.findVisible()
	s.pressed, s.ranges, s.accesses = sync.OnceValue(s.findPressed), sync.OnceValue(s.findRanges), sync.OnceValue(s.findAccesses)
	return s
}

// channels returns the numbers of those that a statement may send to or receive from.
func (s *side) channels(e edge) []int {
	if e.Message == nil {
		return nil
	}
	return survey.Numbers(s.At(e.Message.Channel))
}

func (s *side) isRendezvous(n int) bool { return s.Channel(n).Capacity == 0 }

// handsOver reports whether a statement is never anything but a rendezvous send, which loses control whatever encloses it.
func (s *side) handsOver(e edge) bool {
	return e.Action == model.Send && all(s.channels(e), s.isRendezvous)
}

func (s *side) mayReceive(at location) bool {
	return some(at.Edges, func(e edge) bool { return e.Action == model.Receive && s.MayMeet(e) })
}

// misuses reports whether a statement may be a fatal error in the use of a channel.
func (s *side) misuses(e edge) bool {
	return some(s.arcs[e], func(a arc) bool { return some(a.Uses, s.Misuses) })
}

// search visits every move of a model. It has no claim, which _nr_pr would count.
func (s *side) search(m *survey.Model, visit func(*machine.Runner, *moves.Move)) {
	need(!model.OpProcessCount.In(m.Program.With()) || !s.has(model.Formula, model.Claim, model.Progress), "search", nowhere, "_nr_pr depends on the property")
	must(explore.Moves(s.Ctx, m, s.Lossy, func(r *machine.Runner, move *moves.Move) error {
		visit(r, move)
		return nil
	}))
}

func (s *side) first(in *survey.Instance, v *model.Var) int {
	return s.Layout.Processes[in.Index].FirstSlot(v)
}

func keeps(e edge) bool   { return e.Control != model.Anyone }
func isConst(x expr) bool { return x.Op == model.OpConst }
func isZero(x expr) bool  { return isConst(x) && x.Value == 0 }
func isSkip(e edge) bool  { return e.Action == model.Guard && isConst(e.Expr) && e.Expr.Value != 0 }
func isRun(e edge) bool   { return e.Action == model.Guard && e.Expr.Op == model.OpNextPid }
func number(n int32) expr { return &model.Expr{Op: model.OpConst, Value: n} }
func onlyPrints(e edge) bool {
	return e.Action == model.Print && e.Spawn == nil && !machine.MayFail(e.Args...)
}
func apply(op model.Op, args ...expr) expr { return &model.Expr{Op: op, Args: args} }

func some[T any](items []T, test func(T) bool) bool { return slices.ContainsFunc(items, test) }

func all[T any](items []T, test func(T) bool) bool {
	return !some(items, func(item T) bool { return !test(item) })
}

func filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// reach returns some items and all that follow from them, each once, as a list and as a set.
func reach[T comparable](pending []T, next func(T) []T) (found []T, set map[T]bool) {
	set = map[T]bool{}
	for pending = slices.Clone(pending); len(pending) > 0; pending = pending[1:] {
		if item := pending[0]; !set[item] {
			set[item], found, pending = true, append(found, item), append(pending, next(item)...)
		}
	}
	return found, set
}

// when returns some items if a condition holds, and else none.
func when[T any](holds bool, items ...T) []T {
	if !holds {
		return nil
	}
	return items
}

func one(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}
