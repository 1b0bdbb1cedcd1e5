package survey

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// Role is what a statement does with a channel.
type Role uint8

// The roles.
const (
	Sends Role = iota
	Receives
	Tests // len, a probe or a poll; or any statement of a trace block
	Asks  // a send or receive whose being executable is asked
)

// Use is one use of a channel.
type Use struct {
	Role           Role
	By             *Instance   // nil for a property
	Edge           *model.Edge // nil outside statements
	Query, Channel *model.Expr
	Channels       bitset.Set // the numbers that it may mean, with 0 for none
	from           source
}

// Message returns the arguments of a send, a receive or a poll, and otherwise nil.
func (u *Use) Message() *model.Message {
	if u.Query != nil {
		return u.Query.Message
	}
	return u.Edge.Message
}

// Known returns the number of the channel if the node knows it, and else 0.
func (u *Use) Known() int { return u.from.number }

// Queried returns the channel whose contents an expression asks about, or nil.
func Queried(x *model.Expr) *model.Expr {
	if x.Op == model.OpPoll {
		return x.Message.Channel
	} else if model.Queries.Has(x) {
		return x.Args[0]
	}
	return nil
}

// source is where the number of a channel comes from. The zero source gives none.
type source struct {
	number     int
	slots      machine.Range
	any, stray bool // stray: it may also be no channel
}

// flow is a number on its way into a variable, or into a field or an argument if field is not negative.
type flow struct {
	from  source
	to    machine.Range
	field int
}

func (g *Graph) source(x *model.Expr) source {
	value, failure := g.runner.Eval(g.pid, x)
	if x.Op != model.OpVar || !x.IsChannel() {
		return source{any: value != 0, stray: true}
	} else if value != machine.Unknown && failure.Fault == machine.NoFault {
		return source{number: int(value), stray: value == 0}
	}
	slots, _ := g.runner.Slots(g.pid, x)
	return source{slots: slots, stray: failure.Fault != machine.NoFault}
}

// describe notes the message or the run of an arc, and where it takes channels.
func (g *Graph) describe(a *Arc) {
	e, stored := a.Edge, map[*model.Var]bool{} // what an earlier store of the statement has changed
	into := func(target, value *model.Expr, field int) {
		if target != nil && target.IsChannel() {
			f := flow{to: Static(g.process().FirstSlot(target.Var), target), field: field}
			if slots, ok := g.runner.Slots(g.pid, target); ok && len(stored) == 0 {
				f.to = slots
			}
			if f.from.any = model.Contains(value, func(x *model.Expr) bool { return stored[x.Var] }); value != nil && !f.from.any {
				f.from = g.source(value)
			}
			a.flows = append(a.flows, f)
		}
		if target != nil {
			stored[target.Var] = true
		}
	}
	pass := func(x *model.Expr) {
		value := int32(machine.Unknown)
		if x != nil {
			if value, _ = g.runner.Eval(g.pid, x); e.Action != model.Receive {
				a.flows = append(a.flows, flow{from: g.source(x), field: len(a.Values)})
			}
		}
		a.Values = append(a.Values, value)
	}
	for _, s := range e.Stores {
		into(s.Target, s.Value, -1)
	}
	if e.Message != nil {
		a.Uses = []*Use{{Role: Role(e.Action - model.Send), Edge: e, Channel: e.Message.Channel, from: g.source(e.Message.Channel)}}
		for i, f := range e.Message.Fields {
			pass(f.Value)
			into(f.Target, nil, i)
		}
	}
	for i := 0; e.Spawn != nil && i < len(e.Spawn.Args); i++ {
		pass(e.Spawn.Args[i])
	}
}

// opening describes the initialisers of a process that has just been made.
func (g *Graph) opening() *Arc {
	a := &Arc{}
	for _, v := range g.process().Type.Locals {
		for i, init := range v.Init {
			a.MayFail = g.evaluate(&a.Access, init) || a.MayFail
			for ; v.Type.Kind == model.Chan && i < v.Size; i += len(v.Init) {
				a.flows = append(a.flows, flow{g.source(init), machine.One(g.process().FirstSlot(v) + i), -1})
			}
		}
	}
	return a
}

func (m *Model) resolve(from source) bitset.Set {
	set := bitset.New(machine.MaxChannels + 1)
	switch {
	case from.any || !m.Complete:
		set.AddRange(0, len(m.Layout.Channels))
	case from.stray || from.number > len(m.Layout.Channels):
		set.Add(0)
	case from.number > 0:
		set.Add(from.number)
	}
	for slot := from.slots.First; slot <= from.slots.Last; slot++ {
		set.Union(m.holds[slot])
	}
	return set
}

// followChannels finds, as a least fixpoint, the channels that each variable and each field may hold.
func (m *Model) followChannels(first machine.State) {
	m.holds = map[int]bitset.Set{}
	for slot, s := range m.Layout.Slots {
		if v := s.Var; v != nil && v.Type.Kind == model.Chan && m.Complete {
			if m.holds[slot] = m.resolve(source{}); v.Owner == nil || len(v.Init) == 0 && (!slices.Contains(v.Owner.Params, v) || slot < len(m.Layout.Prefix(len(m.Program.Startup)).Slots)) {
				m.holds[slot] = m.resolve(source{number: int(first[slot]), stray: first[slot] == 0})
			}
		}
	}
	fields, changed := map[[2]int]bitset.Set{}, m.Complete
	store := func(to machine.Range, set bitset.Set) {
		for slot := to.First; slot <= to.Last; slot++ {
			changed = m.holds[slot] != nil && m.holds[slot].Union(set) || changed
		}
	}
	follow := func(a *Arc, f flow) {
		set := m.resolve(f.from)
		// Through a message or a global, the number of a local channel can outlive it, and come to mean another.
		if (f.field >= 0 && a.Edge.Message != nil || f.field < 0 && m.Layout.Slots[f.to.First].Var.Owner == nil) &&
			slices.ContainsFunc(Numbers(set), func(n int) bool { return m.Channel(n).Owner >= 0 && m.Instances[m.Channel(n).Owner].Mortal }) {
			if set.Add(0); !m.Exact {
				set.AddRange(len(m.Program.Channels)+1, len(m.Layout.Channels))
			}
		}
		switch {
		case f.field < 0:
			store(f.to, set)
		case a.Child != nil:
			store(machine.One(ParamSlots(&m.Layout.Processes[a.Child.Index])[f.field]), set)
		default:
			for _, n := range Numbers(m.resolve(a.Uses[0].from)) {
				key, types := [2]int{n, f.field}, m.Channel(n).Decl.Fields
				if fields[key] == nil {
					fields[key] = m.resolve(source{any: f.field < len(types) && types[f.field].Bits < 8})
				}
				changed = a.Edge.Action == model.Send && fields[key].Union(set) || changed
				store(f.to, fields[key])
			}
		}
	}
	for changed && m.ctx.Err() == nil {
		changed = false
		for _, in := range m.Instances {
			for _, a := range in.AllArcs() {
				for _, f := range a.flows {
					follow(a, f)
				}
			}
		}
	}
	m.indexUses()
}

// ParamSlots returns where each argument of a run goes.
func ParamSlots(p *machine.Process) (slots []int) {
	for _, v := range p.Type.Params {
		for i := range v.Size {
			slots = append(slots, p.FirstSlot(v)+i)
		}
	}
	return slots
}

// AllArcs returns the opening and the arcs.
func (in *Instance) AllArcs() []*Arc { return append([]*Arc{in.Opening}, in.Arcs...) }

func (m *Model) indexUses() {
	m.sites, m.uses, m.failing = map[*model.Expr]bitset.Set{}, make([][]*Use, len(m.Layout.Channels)+1), map[*model.Edge]bool{}
	m.Program.With().Walk(func(x *model.Expr) {
		if x.IsChannel() {
			m.sites[x] = m.resolve(source{})
		}
	})
	for _, in := range m.Instances {
		in.sites = map[*model.Expr]bitset.Set{}
		var all []*Use
		for _, a := range in.AllArcs() {
			all, m.failing[a.Edge] = append(all, a.Uses...), m.failing[a.Edge] || a.MayFail || a.Child != nil && a.Child.Opening.MayFail
		}
		for _, n := range in.Nodes {
			all = append(all, n.Tests.Uses...)
		}
		for _, u := range all {
			if u.By, u.Channels = in, m.resolve(u.from); in.sites[u.Channel] == nil {
				in.sites[u.Channel] = m.resolve(source{})
			}
			in.sites[u.Channel].Union(u.Channels)
			m.sites[u.Channel].Union(u.Channels)
		}
		for _, u := range all { // each place in the text once
			for _, n := range Numbers(u.Channels) {
				if u.Role != Asks && !slices.ContainsFunc(m.uses[n], func(o *Use) bool { return o.By == in && o.Channel == u.Channel && o.Edge == u.Edge }) {
					m.uses[n] = append(m.uses[n], &Use{u.Role, in, u.Edge, u.Query, u.Channel, in.sites[u.Channel], source{}})
				}
			}
		}
	}
}

// Channel returns the channel with a number of the survey, from 1.
func (m *Model) Channel(number int) *machine.Channel { return &m.Layout.Channels[number-1] }

// Numbers returns the members of a set but for 0.
func Numbers(set bitset.Set) []int {
	return slices.DeleteFunc(slices.Collect(set.All()), func(n int) bool { return n == 0 })
}

// At returns the channels that a use may mean, in any instance or in a property.
func (m *Model) At(channel *model.Expr) bitset.Set {
	if set := m.sites[channel]; set != nil {
		return set
	}
	return m.Holding(nil, channel)
}

// At returns the channels that a use may mean in this instance; nil if it never gets there.
func (in *Instance) At(channel *model.Expr) bitset.Set { return in.sites[channel] }

// Holding returns all that a global, or a local of the instance, may ever hold.
func (m *Model) Holding(in *Instance, x *model.Expr) bitset.Set {
	if x.Op != model.OpVar || !x.IsChannel() || x.Var.Owner != nil && in == nil {
		return m.resolve(source{any: true})
	} else if in != nil {
		return m.resolve(source{slots: Static(in.process().FirstSlot(x.Var), x)})
	}
	return m.resolve(source{slots: Static(machine.GlobalSlot(x.Var), x)})
}

// Declared returns the declarations that a use may mean, even if the survey is not complete.
func (m *Model) Declared(channel *model.Expr) (all []*model.Channel) {
	if !m.Complete {
		return structure.Channels(m.Program)
	}
	for _, n := range Numbers(m.At(channel)) {
		all = append(all, m.Channel(n).Decl)
	}
	return all
}

// Uses returns who may do what with a channel: the instances, some properties, and the trace block.
func (m *Model) Uses(number int, properties ...*model.Property) []*Use {
	all := slices.Clone(m.uses[number])
	add := func(e *model.Edge, query, channel *model.Expr) {
		if channel != nil && m.At(channel).Has(number) {
			all = append(all, &Use{Role: Tests, Edge: e, Query: query, Channel: channel, Channels: m.At(channel)})
		}
	}
	for _, p := range m.Program.Properties {
		if p.Kind == model.Trace {
			for _, e := range slices.Concat(p.Body.Edges, p.Body.Unreachable) {
				if e.Message != nil {
					add(e, nil, e.Message.Channel)
				}
			}
		}
		if p.Kind == model.Trace || slices.Contains(properties, p) {
			p.Walk(func(x *model.Expr) { add(nil, x, Queried(x)) })
		}
	}
	return all
}

// Misuses reports whether a use may be a fatal error.
func (m *Model) Misuses(u *Use) bool {
	return u.Channels.Has(0) || slices.ContainsFunc(Numbers(u.Channels), func(n int) bool { return u.Misuses(m.Channel(n).Decl) })
}

// Misuses reports whether the use is a fatal error if it means this channel.
func (u *Use) Misuses(c *model.Channel) bool {
	if u.Query != nil {
		return machine.Misuse(u.Message(), nil, c, c.Capacity) != machine.NoFault
	}
	return machine.Misuse(u.Message(), u.Edge, c, c.Capacity) != machine.NoFault
}

// MayMeet reports whether a statement may be half of a rendezvous.
func (m *Model) MayMeet(e *model.Edge) bool {
	return m.Rendezvous && e.Message != nil && slices.ContainsFunc(m.Declared(e.Message.Channel), func(c *model.Channel) bool { return c.Capacity == 0 })
}
