package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// meaning is what a use of a channel may mean in a scene.
type meaning struct {
	live []*machine.Channel
	// fatal is set if it may be a fatal error with a channel that is not live, or with none.
	fatal bool
	// vacant is set if it may be a number that means no channel until a run creates one.
	vacant bool
}

// resolver finds the meaning of a use.
type resolver func(*flow.Use) meaning

// meaningIn resolves a use by a live process.
func (s *scene) meaningIn(p *process, use *flow.Use) meaning {
	if c := s.knownChannel(p, use); c != nil {
		return meaning{live: []*machine.Channel{c}}
	}
	return s.meaningAmong(s.siteOf(p, use.Channel), use)
}

func (s *scene) meaningAmong(set flow.ChannelSet, use *flow.Use) meaning {
	local := set.HasAnyOf(len(s.machine.Program.Channels)+1, machine.MaxChannels)
	later := set.HasAnyOf(len(s.layout.Channels)+1, machine.MaxChannels) && s.survey.Exact()
	return meaning{
		live:   liveChannels(s.survey, s.layout, set),
		fatal:  s.mayBeFatal(use, set),
		vacant: !s.survey.Complete || local && set.Has(0) || later,
	}
}

func (s *scene) addUse(a *action, use *flow.Use, m meaning) {
	a.mayEnd = a.mayEnd || m.fatal
	if m.vacant {
		a.reads = append(a.reads, machine.One(machine.ChannelTable))
	}
	for _, c := range m.live {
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
	return machine.Misuse(use.Message(), use.Edge, c.Decl, c.Capacity) != machine.NoFault
}

// mayBeFatal judges a use by all the channels of the survey that it may mean, live or not.
func (s *scene) mayBeFatal(use *flow.Use, set flow.ChannelSet) bool {
	return set.Has(0) || slices.ContainsFunc(flow.Numbers(set), func(number int) bool {
		c := *s.survey.Channel(number)
		c.Capacity = s.machine.Options.Structure.Capacity(c.Decl.ID) // the survey has the declared one
		return misuses(use, &c)
	})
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
	return siteOf(s.survey, p.pid, channel)
}

func siteOf(survey *flow.Survey, pid int, channel *model.Expr) flow.ChannelSet {
	if survey.Exact() && pid >= 0 && pid < len(survey.Instances) {
		if set := survey.Instances[pid].At(channel); set != nil {
			return set
		}
	}
	return survey.At(channel)
}

// Assumed returns the numbers of the channels that the sets take an expression to mean, with 0 for
// none. The pid is -1 for a property. It is all that they assume of the states that can be reached.
func Assumed(survey *flow.Survey, l *machine.Layout, pid int, channel *model.Expr) (numbers []int) {
	set := siteOf(survey, pid, channel)
	if set.Has(0) {
		numbers = append(numbers, 0)
	}
	for _, c := range liveChannels(survey, l, set) {
		numbers = append(numbers, int(c.Number))
	}
	return numbers
}

// waitingAt returns the readiness of each rendezvous channel that a process may wait on at a location.
func (s *scene) waitingAt(p *process, at *model.Location) []machine.Range {
	ranges, known := p.waiting[at]
	if known || !s.hasRendezvous || !s.ignored.Enforces(rules.Readiness) {
		return ranges
	}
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
	if p.waiting == nil {
		p.waiting = map[*model.Location][]machine.Range{}
	}
	p.waiting[at] = slices.Clone(flow.Merge(ranges))
	return p.waiting[at]
}

// liveChannels returns the channels of a layout that a set of the survey's numbers stands for.
func liveChannels(survey *flow.Survey, l *machine.Layout, set flow.ChannelSet) []*machine.Channel {
	var live []*machine.Channel
	declared, exact := map[*model.Channel]bool{}, survey.Exact()
	for _, number := range flow.Numbers(set) {
		declared[survey.Channel(number).Decl] = true
	}
	for i := range l.Channels {
		c := &l.Channels[i]
		if exact && set.Has(i+1) || !exact && declared[c.Decl] || !survey.Complete {
			live = append(live, c)
		}
	}
	return live
}
