package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rules"
)

// action is an arc, a death, or all that a process not yet started may do, in the slots of one layout.
type action struct {
	arc           *flow.Arc
	owner         *process
	reads, writes []machine.Range
	// sends and receives are the buffers that it may put a message in, or take one from.
	sends, receives []*machine.Channel
	rendezvous      bool // every channel that it may use is one
	mayFail         bool // an assertion, an index or a division
	mayEnd          bool // a fatal error
	spawns          *model.Proctype

	marks actionMarks
}

func (s *scene) action(p *process, arc *flow.Arc) *action {
	if missing := arc.ID + 1 - len(p.actions); missing > 0 {
		p.actions = append(p.actions, make([]*action, missing)...)
	}
	if p.actions[arc.ID] == nil {
		p.actions[arc.ID] = s.resolve(p, arc)
	}
	return p.actions[arc.ID]
}

func (s *scene) resolve(p *process, arc *flow.Arc) *action {
	a := &action{arc: arc, owner: p, reads: slices.Clone(arc.Reads), writes: slices.Clone(arc.Writes), mayFail: arc.MayFail}
	if s.relevance.Ignores(arc.Edge) && len(arc.Edge.Yields) == 0 && p.Type.Provided == nil {
		a.reads = nil
	}
	channels := func(use *flow.Use) ([]*machine.Channel, bool) { return s.channelsOf(p, use) }
	s.addArc(a, arc, channels)
	if arc.Edge.Control != model.Anyone {
		// The move goes on, and whether it is cut depends on every edge that comes next.
		a.reads = append(a.reads, arc.To.Tests.Reads...)
	}
	a.reads = append(a.reads, s.waitingAt(p, arc.Edge.From)...)
	a.reads = append(a.reads, s.waitingAt(p, arc.Edge.To)...)
	a.rendezvous = arc.Edge.Message != nil && allRendezvous(slices.Concat(a.sends, a.receives)) && !s.mayMeanLaterChannel(p, &arc.Uses[0])
	a.reads, a.writes = s.relevant(s.clip(a.reads)), s.relevant(s.clip(a.writes))
	return a
}

// relevant drops the variables that bear on no verdict.
func (s *scene) relevant(ranges []machine.Range) []machine.Range {
	if s.relevance == nil {
		return ranges
	}
	var kept []machine.Range
	for _, r := range ranges {
		for slot := r.First; slot <= r.Last; slot++ {
			if v := s.layout.Slots[slot].Var; v == nil || s.relevance.Var(v) {
				kept = append(kept, machine.One(slot))
			}
		}
	}
	return flow.Merge(kept)
}

func allRendezvous(channels []*machine.Channel) bool {
	return len(channels) > 0 && !slices.ContainsFunc(channels, func(c *machine.Channel) bool { return c.Capacity > 0 })
}

func (s *scene) clip(ranges []machine.Range) []machine.Range {
	for i := range ranges {
		ranges[i].Last = min(ranges[i].Last, len(s.layout.Slots)-1)
	}
	return flow.Merge(ranges)
}

// resolver returns the live channels that a use may mean, and whether it may be a fatal error with another or with none.
type resolver func(*flow.Use) (channels []*machine.Channel, mayBeFatal bool)

// addArc adds what an arc does with channels and processes.
func (s *scene) addArc(a *action, arc *flow.Arc, channels resolver) {
	for i := range arc.Uses {
		s.addUse(a, &arc.Uses[i], channels)
	}
	e := arc.Edge
	if e == nil {
		return
	}
	if e.Control != model.Anyone {
		for i := range arc.To.Tests.Uses {
			s.addUse(a, &arc.To.Tests.Uses[i], channels)
		}
	}
	a.mayEnd = a.mayEnd || e.Control == model.Deterministic && arc.To.MayBlock || e.Action == model.EmbeddedC
	if e.Spawn != nil {
		a.spawns = e.Spawn.Proctype
		a.mayEnd = a.mayEnd || !s.survey.Bounded() || len(s.survey.Instances) >= machine.MaxProcesses-1
	}
	readsRemote := func(x *model.Expr) {
		if x.Op == model.OpRemoteVar || x.Op == model.OpRemoteLabel || x.Op == model.OpProcessCount {
			a.reads = append(a.reads, s.remoteSlots(x)...)
			a.mayFail = a.mayFail || len(x.Args) > 1
		}
	}
	e.Walk(readsRemote)
	for _, at := range []*model.Location{e.From, e.To} {
		for _, other := range at.Edges {
			if slices.Contains(e.Yields, other) || at == e.To && e.Control != model.Anyone {
				other.Walk(readsRemote)
			}
		}
	}
	if a.owner != nil {
		a.owner.Type.Provided.Walk(readsRemote)
	}
}

// remoteSlots covers a read that a process running alone cannot place.
func (s *scene) remoteSlots(e *model.Expr) []machine.Range {
	var ranges []machine.Range
	for slot := range (&Observer{Survey: s.survey, Atoms: []*model.Expr{e}}).Slots(s.layout).All() {
		ranges = append(ranges, machine.One(slot))
	}
	return ranges
}

func (s *scene) addUse(a *action, use *flow.Use, resolve resolver) {
	channels, mayBeFatal := resolve(use)
	a.mayEnd = a.mayEnd || mayBeFatal
	for _, c := range channels {
		a.mayEnd = a.mayEnd || misuses(use, c)
		switch {
		case use.Role == flow.Sends:
			a.sends, a.writes = append(a.sends, c), append(a.writes, machine.One(c.Tail()))
			if use.Edge.Message.Sorted {
				a.writes = append(a.writes, machine.One(c.Head()))
			}
			if s.machine.Options.Lossy {
				a.reads = append(a.reads, machine.One(c.Head()))
			}
		case use.Role == flow.Receives:
			a.receives, a.writes = append(a.receives, c), append(a.writes, machine.One(c.Head()))
		case use.Role == flow.Asks && !s.ignored.Enforces(rules.AskingTests):
		case use.Role == flow.Asks && c.Capacity == 0:
			// A receive is never executable on its own, so only a send has anything to ask.
			if use.Edge.Action == model.Send {
				a.writes, a.reads = append(a.writes, machine.One(c.Readiness())), append(a.reads, s.patternGlobals...)
			}
		default:
			a.reads = append(a.reads, machine.Range{First: c.Head(), Last: c.Tail()})
		}
	}
}

// misuses reports whether a use of this channel is a fatal error.
func misuses(use *flow.Use, c *machine.Channel) bool {
	m := use.Message()
	switch {
	case m == nil:
		return false
	case use.Role == flow.Tests:
		return c.Capacity == 0 || len(m.Fields) > len(c.Decl.Fields)
	case c.Capacity == 0 && (m.Copy || use.Edge.Action == model.Send && use.Edge.InDStep):
		return true
	}
	return len(m.Fields) != len(c.Decl.Fields)
}

// mayBeFatal judges a use by all the channels of the survey that it may mean, live or not.
func (s *scene) mayBeFatal(use *flow.Use, set flow.ChannelSet) bool {
	return set.Has(0) || slices.ContainsFunc(flow.Numbers(set), func(number int) bool {
		c := *s.survey.Channel(number)
		c.Capacity = s.machine.Options.Structure.Capacity(c.Decl.ID) // the survey has the declared one
		return misuses(use, &c)
	})
}

func (s *scene) channelsOf(p *process, use *flow.Use) ([]*machine.Channel, bool) {
	if c := s.knownChannel(p, use); c != nil {
		return []*machine.Channel{c}, false
	}
	set := s.siteOf(p, use.Channel)
	return liveChannels(s.survey, s.layout, set), s.mayBeFatal(use, set)
}

// knownChannel returns the one channel that a use means, or nil. A channel of a younger process
// may be gone, or its number reused, by the time it is used.
func (s *scene) knownChannel(p *process, use *flow.Use) *machine.Channel {
	number, known := use.Source.Known()
	if known && number >= 1 && int(number) <= len(s.layout.Channels) && s.layout.Channels[number-1].Owner <= p.pid {
		return &s.layout.Channels[number-1]
	}
	return nil
}

// mayMeanLaterChannel reports whether a use may mean a channel for which no live one stands.
func (s *scene) mayMeanLaterChannel(p *process, use *flow.Use) bool {
	if s.knownChannel(p, use) != nil {
		return false
	}
	exact := s.survey.Exact()
	return slices.ContainsFunc(flow.Numbers(s.siteOf(p, use.Channel)), func(number int) bool {
		if exact {
			return number > len(s.layout.Channels)
		}
		return !slices.ContainsFunc(s.layout.Channels, func(c machine.Channel) bool { return c.Decl == s.survey.Channel(number).Decl })
	})
}

func (s *scene) siteOf(p *process, channel *model.Expr) flow.ChannelSet {
	if p.instance != nil {
		if set := p.instance.At(channel); set != nil {
			return set
		}
	}
	return s.survey.At(channel)
}

// waitingAt returns the readiness of each rendezvous channel that a process may wait on at a location.
func (s *scene) waitingAt(p *process, at *model.Location) []machine.Range {
	if p.waiting[at.ID] != nil || !s.ignored.Enforces(rules.Readiness) {
		return p.waiting[at.ID]
	}
	ranges := []machine.Range{}
	for _, e := range at.Edges {
		if e.Action != model.Receive {
			continue
		}
		for _, c := range liveChannels(s.survey, s.layout, s.siteOf(p, e.Message.Channel)) {
			if c.Capacity == 0 {
				ranges = append(ranges, machine.One(c.Readiness()))
			}
		}
	}
	p.waiting[at.ID] = ranges
	return ranges
}

// trapAt returns the action of a node's impossible edges, or nil if none of them can be a fatal error.
// They have no arcs to say what decides that, so it depends on everything.
func (s *scene) trapAt(p *process, n *flow.Node) *action {
	for i := range n.Barred {
		use := &n.Barred[i]
		channels, fatal := s.channelsOf(p, use)
		if fatal || slices.ContainsFunc(channels, func(c *machine.Channel) bool { return misuses(use, c) }) {
			all := s.clip([]machine.Range{everything})
			return &action{owner: p, reads: all, writes: all, mayEnd: true}
		}
	}
	return nil
}

// deathOf returns the action that removes a process, with its channels.
func (s *scene) deathOf(p *process) *action {
	if p.death == nil {
		frame := machine.Range{First: p.Base, Last: len(s.layout.Prefix(p.pid+1).Slots) - 1}
		p.death = &action{owner: p, writes: []machine.Range{machine.One(machine.ProcessTable), frame}}
		if p.Type.Provided != nil {
			p.death.reads, p.death.mayFail, p.death.mayEnd = s.clip([]machine.Range{everything}), true, true
		}
	}
	return p.death
}

// future returns all that processes of a type, once started, and their descendants may do to
// what is there now: the globals and the live channels.
func (s *scene) future(t *model.Proctype) *action {
	if a := s.futures[t]; a != nil {
		return a
	}
	a := &action{writes: []machine.Range{machine.One(machine.ProcessTable)}}
	if !s.survey.Complete {
		a.writes, a.mayFail, a.mayEnd = []machine.Range{everything}, true, true
	}
	types := []*model.Proctype{t}
	for i := 0; i < len(types); i++ {
		for _, in := range s.survey.Instances {
			if in.Type == types[i] && in.Parent != nil {
				types = s.addInstance(a, in, types)
			}
		}
	}
	for i := range s.layout.Channels {
		c := &s.layout.Channels[i]
		if !s.survey.Complete {
			a.sends, a.receives = append(a.sends, c), append(a.receives, c)
		}
		if c.Capacity == 0 && slices.Contains(a.receives, c) {
			a.reads = append(a.reads, machine.One(c.Readiness()))
		}
	}
	a.sends, a.receives = distinct(a.sends), distinct(a.receives)
	a.reads, a.writes = s.clip(a.reads), s.clip(a.writes)
	s.futures[t] = a
	return a
}

func distinct(channels []*machine.Channel) []*machine.Channel {
	slices.SortFunc(channels, func(a, b *machine.Channel) int { return int(a.Number - b.Number) })
	return slices.Compact(channels)
}

// addInstance adds a surveyed instance to a future, and the types that it starts to the list.
func (s *scene) addInstance(a *action, in *flow.Instance, types []*model.Proctype) []*model.Proctype {
	channels := func(use *flow.Use) ([]*machine.Channel, bool) {
		set := s.survey.Resolve(&use.Source)
		return liveChannels(s.survey, s.layout, set), s.mayBeFatal(use, set)
	}
	machine.WalkProctype(in.Type, func(e *model.Expr) {
		if e.Op == model.OpRemoteVar || e.Op == model.OpRemoteLabel {
			a.reads = append(a.reads, s.remoteSlots(e)...)
		}
	})
	for _, n := range in.Graph.Nodes {
		for i := range n.Barred {
			if _, fatal := channels(&n.Barred[i]); fatal {
				a.writes, a.mayEnd = append(a.writes, everything), true
			}
		}
	}
	for arc := range in.AllArcs() {
		a.reads, a.writes = s.appendGlobals(a.reads, arc.Reads), s.appendGlobals(a.writes, arc.Writes)
		if arc.To != nil {
			a.reads = s.appendGlobals(a.reads, arc.To.Tests.Reads)
		}
		a.mayFail = a.mayFail || arc.MayFail
		s.addArc(a, arc, channels)
		if a.spawns != nil && !slices.Contains(types, a.spawns) {
			types = append(types, a.spawns)
		}
		a.spawns = nil
	}
	return types
}

// appendGlobals copies the part of a surveyed footprint that has the same slots in every layout.
func (s *scene) appendGlobals(to, from []machine.Range) []machine.Range {
	p := s.machine.Program
	if len(p.Globals) == 0 {
		return to
	}
	last := machine.GlobalSlot(p.Globals[0]) - p.Globals[0].Offset + p.GlobalSize - 1
	for _, r := range from {
		if r.First <= last {
			to = append(to, machine.Range{First: r.First, Last: min(r.Last, last)})
		}
	}
	return to
}
