package flow

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// namesChannel reports whether the value of an expression comes from a variable of type chan, or is no channel.
func namesChannel(e *model.Expr) bool {
	if e.Op == model.OpCond {
		return namesChannel(e.Args[1]) && namesChannel(e.Args[2])
	}
	return e.IsChannel() || e.Op == model.OpConst && e.Value == 0
}

// MixesNumbers reports whether it may matter which numbers the channels have, apart from their order.
func (s *Survey) MixesNumbers() bool {
	m := mixing{harmless: map[*model.Expr]bool{}, found: !s.Complete || mixesNumbers(s.Program)}
	for _, property := range s.Program.Properties {
		if property.Kind != model.Trace {
			property.Walk(m.expr)
		}
	}
	return m.found || slices.ContainsFunc(s.Traffic(s.Program.Properties...), func(u *Site) bool {
		return u.Message() != nil && slices.ContainsFunc(s.Declared(u.Channels), func(c *model.Channel) bool { return mixesFields(u.Message(), c) })
	})
}

func mixesFields(m *model.Message, c *model.Channel) bool {
	for i, f := range m.Fields[:min(len(m.Fields), len(c.Fields))] {
		x := cmp.Or(f.Value, f.Target)
		if x != nil && (c.Fields[i].Kind == model.Chan && !namesChannel(x) || c.Fields[i].Kind != model.Chan && mayBeChannel(x)) {
			return true
		}
	}
	return false
}

func mayBeChannel(e *model.Expr) bool {
	return e.IsChannel() || e.Op == model.OpCond && slices.ContainsFunc(e.Args[1:], mayBeChannel)
}

// mixesNumbers reports whether a process may turn a channel into an integer, or an integer into a
// channel, other than through a message, whose contents a process that runs alone never knows.
func mixesNumbers(p *model.Program) bool {
	m := mixing{harmless: map[*model.Expr]bool{}}
	for _, v := range p.Vars {
		for _, init := range v.Init {
			m.store(v, init)
		}
	}
	for _, e := range p.Edges() {
		m.edge(e)
	}
	p.With().Walk(m.expr)
	return m.found
}

type mixing struct {
	harmless map[*model.Expr]bool
	found    bool
}

func (m *mixing) allow(exprs ...*model.Expr) {
	for _, e := range exprs {
		if m.harmless[e] = true; e != nil && e.Op == model.OpCond {
			m.allow(e.Args[1:]...)
		}
	}
}

func (m *mixing) store(v *model.Var, value *model.Expr) {
	if v.Type.Kind == model.Chan {
		m.found = m.found || !namesChannel(value)
		m.allow(value)
	}
}

func (m *mixing) message(message *model.Message) {
	if message == nil {
		return
	}
	m.allow(message.Channel)
	for _, f := range message.Fields {
		m.allow(f.Value, f.Target)
	}
}

func (m *mixing) edge(e *model.Edge) {
	m.allow(dataflow.Targets(e)...)
	dataflow.Assignments(e, m.store)
	if e.Action == model.Print {
		m.allow(e.Args...)
	}
	m.message(e.Message)
}

// expr is given each expression before its operands.
func (m *mixing) expr(e *model.Expr) {
	m.found = m.found || e.IsChannel() && !m.harmless[e]
	m.allow(Queried(e))
	m.message(e.Message)
	if (e.Op == model.OpEq || e.Op == model.OpNe) && namesChannel(e.Args[0]) && namesChannel(e.Args[1]) {
		m.allow(e.Args...)
	}
}
