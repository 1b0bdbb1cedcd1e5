package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// maxApart is the largest array whose elements are tried one by one.
const maxApart = 16

// fitted cuts each unit down to what it is ever asked to hold, which needs no search of the model.
func (st *stage) fitted() structure.Structure {
	s := st.declared
	if !st.allows(Shorten) {
		return s
	}
	var fits []unit
	all := s
	for _, u := range st.units {
		if demand := st.demand(u); demand < u.channels[0].Capacity {
			fits, all = append(fits, u), all.Resize(demand, u.ids()...)
		}
	}
	if st.fails(all) == nil {
		return all
	}
	// Something tests whether one of them is full.
	for _, u := range fits {
		if one := s.Resize(all.Capacity(u.channels[0].ID), u.ids()...); st.fails(one) == nil {
			s = one
		}
	}
	return s
}

// demand returns the slots that a unit needs. It stops at the first channel that needs all it has,
// as each answer can take a search.
func (st *stage) demand(u unit) int {
	most := 1
	for _, ch := range u.channels {
		if most >= ch.Capacity {
			break
		}
		const nodeWork = 10
		demand := st.from.Model.Demand(st.trying, ch, st.Lossy)
		if most = max(most, demand.Messages); budget.Spend(st.trying, nodeWork*demand.Nodes) != nil {
			return ch.Capacity
		}
	}
	return most
}

// tighten returns the smallest capacities that it can prove, starting from a proved structure.
// It tries every unit at its least, and relaxes the one that the failed proof blames.
func (st *stage) tighten(proved structure.Structure, rendezvous bool) structure.Structure {
	s := proved
	for _, u := range st.units {
		s = s.Resize(st.least(u, proved, rendezvous), u.ids()...)
	}
	st.insist(s)
	for st.trying.Err() == nil {
		f := st.fails(s)
		if f == nil {
			proved = s
			break
		}
		at := slices.IndexFunc(f.Channels, func(ch *model.Channel) bool { return s.Capacity(ch.ID) < proved.Capacity(ch.ID) })
		if at < 0 {
			break
		}
		u := st.unitOf(f.Channels[at])
		tried := s.Capacity(u.channels[0].ID)
		st.noteTooShort(u.channels, tried, f)
		s = s.Resize(st.relaxed(tried, proved.Capacity(u.channels[0].ID)), u.ids()...)
	}
	// Blame can fall on the wrong unit, so each is tried again with the others settled.
	for _, u := range st.units {
		proved = st.tightenAlone(proved, u.channels, st.least(u, proved, rendezvous))
	}
	for _, u := range st.units {
		proved = st.tightenApart(proved, u, st.least(u, proved, rendezvous))
	}
	return proved
}

func (st *stage) unitOf(ch *model.Channel) unit {
	return st.units[slices.IndexFunc(st.units, func(u unit) bool { return slices.Contains(u.channels, ch) })]
}

// least returns the smallest capacity to try for a unit.
func (st *stage) least(u unit, proved structure.Structure, rendezvous bool) int {
	if rendezvous && st.mayBeRendezvous(u) {
		return 0
	}
	if !st.allows(Shorten) {
		return proved.Capacity(u.channels[0].ID)
	}
	return min(1, proved.Capacity(u.channels[0].ID))
}

func (st *stage) relaxed(tried, most int) int {
	if !st.allows(Shorten) {
		return most
	}
	return min(max(1, 2*tried), most)
}

// tightenAlone finds the least capacity of some channels, by bisection after the two likeliest.
func (st *stage) tightenAlone(proved structure.Structure, channels []*model.Channel, least int) structure.Structure {
	ids, lastBelow := idsOf(channels), false
	for low, high := least, proved.Capacity(ids[0]); low < high && st.trying.Err() == nil; {
		try := (low + high) / 2
		switch {
		case low <= 1:
			try = low
		case !lastBelow:
			// Most buffers that cannot be cut to one slot cannot be cut at all.
			try, lastBelow = high-1, true
		}
		if try > 0 && !st.allows(Shorten) {
			break
		}
		s := proved.Resize(try, ids...)
		if f := st.fails(s); f != nil {
			st.noteTooShort(channels, try, f)
			if low = try + 1; try > 0 && f.Promising {
				break // it was the effort that ran out, and a longer buffer takes more
			}
		} else {
			proved, high = s, try
		}
	}
	return proved
}

// tightenApart gives the elements of an array their own capacities, where the text can say that.
// It stops after a few in a row that gain nothing, for arrays are symmetric as a rule.
func (st *stage) tightenApart(proved structure.Structure, u unit, least int) structure.Structure {
	first := u.channels[0]
	if len(u.channels) < 2 || len(u.channels) > maxApart || proved.Capacity(first.ID) <= least ||
		!rewrite.CanResizeApart(st.from.Draft, st.from.Model.Survey, first.Var) {
		return proved
	}
	const patience = 3
	idle := 0
	for _, ch := range u.channels {
		tighter := st.tightenAlone(proved, []*model.Channel{ch}, least)
		if idle++; !slices.Equal(tighter, proved) {
			proved, idle = tighter, 0
		}
		if idle == patience {
			break
		}
	}
	return proved
}
