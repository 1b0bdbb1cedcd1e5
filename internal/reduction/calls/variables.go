package calls

import (
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// pairing is a one-to-one map from variables of the original to those of the edited model.
type pairing struct{ to, from map[*model.Var]*model.Var }

func newPairing() pairing { return pairing{map[*model.Var]*model.Var{}, map[*model.Var]*model.Var{}} }

// bind reports whether two variables hold the same values, and are paired with no others.
func (p pairing) bind(a, b *model.Var) bool {
	if known, is := p.to[a]; is {
		return known == b
	}
	alike := a.Type.Bits == b.Type.Bits && a.Type.Signed() == b.Type.Signed() && (a.Type.Kind == model.Chan) == (b.Type.Kind == model.Chan)
	if !alike || !slices.Equal(a.Dims(), b.Dims()) || p.from[b] != nil {
		return false
	}
	p.to[a], p.from[b] = b, a
	return true
}

// comparer compares the statements of a frame, or with nil those outside all calls. It pairs variables as it meets them.
func (m *matcher) comparer(f *frame) *model.Comparer {
	c := &model.Comparer{}
	c.Vars = func(a, b *model.Var) bool {
		if f != nil && a.Owner == f.callee {
			m.lent[b] = true
			return b.Owner != nil && m.own.from[b] == nil && f.locals.bind(a, b)
		}
		_, declared := m.own.to[a]
		return (declared || b.Owner != nil && startsAsZero(b)) && !m.lent[b] && m.own.bind(a, b)
	}
	c.Substitute = func(e *model.Expr) *model.Expr {
		if f != nil && f.byName[e.Var] != nil {
			return f.byName[e.Var]
		}
		return e
	}
	return c
}

// matchDeclarations pairs the globals, the proctypes, and the locals that have a value from the start.
func (m *matcher) matchDeclarations(after *model.Program) error {
	same := maps.EqualFunc(m.program.Mtypes, after.Mtypes, slices.Equal) && m.matchVariables(m.program.Globals, after.Globals, m.program.Channels, after.Channels)
	for _, b := range after.Proctypes {
		i := slices.IndexFunc(m.program.Proctypes, func(a *model.Proctype) bool { return a.Name == b.Name })
		if same = same && i >= 0; !same {
			break
		}
		a := m.program.Proctypes[i]
		hint := func(x, y *model.Hint) bool { return x.Send == y.Send && m.comparer(nil).Expr(x.Channel, y.Channel) }
		m.proctypes[a] = b
		same = slices.EqualFunc(a.Params, b.Params, m.own.bind) && m.matchVariables(opening(a), opening(b), a.Channels, b.Channels) &&
			slices.EqualFunc(a.Hints, b.Hints, hint) && b.Provided == nil
	}
	if !same || !slices.EqualFunc(m.program.Startup, after.Startup, func(a, b *model.Proctype) bool { return m.proctypes[a] == b }) {
		return m.refuse(onlyCalls, source.Span{}, "the two models differ in their declarations")
	}
	if after.ChannelCount() != m.program.ChannelCount() && !facts.OnlyHandsDown(m.program) {
		return m.refuse(unnumbered, source.Span{}, "the channels would get other numbers, which the model may see")
	}
	return nil
}

// opening returns the locals that create channels, or that start as other than 0 and were not lent by a callee.
func opening(t *model.Proctype) []*model.Var {
	return slices.DeleteFunc(slices.Clone(t.Locals), func(v *model.Var) bool { return startsAsZero(v) && created(v, t.Channels) == nil })
}

func created(v *model.Var, channels []*model.Channel) (own []*model.Channel) {
	for _, ch := range channels {
		if ch.Var == v {
			own = append(own, ch)
		}
	}
	return own
}

// matchVariables pairs two lists in order. The edited one may lack channels, which nothing can then name,
// and have more locals with constant values, which only calls can use.
func (m *matcher) matchVariables(old, edited []*model.Var, oldChannels, editedChannels []*model.Channel) bool {
	edited = slices.DeleteFunc(slices.Clone(edited), func(b *model.Var) bool {
		m.lent[b] = b.Owner != nil && created(b, editedChannels) == nil && all(b.Init, func(e *model.Expr) bool { return e.Op == model.OpConst }) &&
			!slices.ContainsFunc(old, func(a *model.Var) bool { return a.Name == b.Name })
		return m.lent[b]
	})
	sameChannel := func(x, y *model.Channel) bool {
		return x.Element == y.Element && x.Capacity == y.Capacity && slices.Equal(x.Fields, y.Fields)
	}
	for _, a := range old {
		if len(edited) == 0 || edited[0].Name != a.Name {
			if m.own.to[a] = nil; created(a, oldChannels) == nil {
				return false
			}
			continue
		}
		b := edited[0]
		if edited = edited[1:]; !m.own.bind(a, b) || a.Hidden != b.Hidden || a.Exclusive != b.Exclusive || !m.comparer(nil).Exprs(a.Init, b.Init) ||
			!slices.EqualFunc(created(a, oldChannels), created(b, editedChannels), sameChannel) {
			return false
		}
	}
	return len(edited) == 0
}

// checkFresh makes sure that a local which the callee may read before it writes it, and which the entry
// does not set, is 0 outside all calls: it starts so, and every call that uses it clears it.
func (m *matcher) checkFresh() error {
	needed := map[*model.Var]bool{}
	for _, f := range m.frames {
		for a, b := range f.locals.to {
			read := slices.Contains(f.callee.Locals, a) && m.survey.Liveness.Live(a, f.callee.Start)
			f.callee.Preamble(func(init *model.Expr) { read = read || dataflow.Mentions(init, a) })
			needed[b] = needed[b] || read && startsAsZero(a) && !slices.Contains(f.callee.Params, a)
		}
	}
	for _, f := range m.frames {
		for _, a := range f.callee.Locals {
			b := f.locals.to[a]
			cleared := all(f.exits, func(zeros map[string]*model.Var) bool {
				return len(slices.DeleteFunc(slices.Collect(maps.Values(zeros)), func(v *model.Var) bool { return v != b })) == a.Size
			})
			if needed[b] && (!cleared || !startsAsZero(b)) {
				return m.refuse(freshLocals, a.Span, "`%s` could keep its value from one call to the next", a.Name)
			}
		}
	}
	return nil
}
