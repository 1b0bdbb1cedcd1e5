package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

const (
	// maxSharedApart is the most channels among which groups are sought one by one.
	maxSharedApart = 12
	// maxFailedShares bounds the search where nothing can be shared, which is the usual case.
	maxFailedShares = 24
	// exhaustionWeight is how many failures a proof counts for that has used all its effort.
	exhaustionWeight = 3
)

// sharing is a search for groups of channels that can do with one buffer.
type sharing struct {
	*stage
	traffic map[*model.Channel]*traffic
	failed  int
}

// share looks among the global channels that are still buffered. The larger a group, the fewer
// combinations of messages are left, so it tries all of them, then all but one, before it builds
// groups up from pairs. Too many channels for that are shared by whole arrays.
func (st *stage) share() {
	sh := &sharing{stage: st, traffic: trafficOf(st.from.Model.Survey)}
	var members [][]*model.Channel
	count := 0
	for _, u := range st.units {
		if open := slices.DeleteFunc(slices.Clone(u.channels), sh.isUnfit); len(open) > 0 {
			members, count = append(members, open), count+len(open)
		}
	}
	if count < 2 {
		return
	}
	if count <= maxSharedApart {
		members = slices.Collect(slices.Chunk(slices.Concat(members...), 1))
	}
	if s := sh.group(st.chosen, members); st.shares(s) {
		st.offer(s)
	}
}

// isUnfit leaves out a channel that is tested, as the test would see the other traffic.
func (sh *sharing) isUnfit(ch *model.Channel) bool {
	t := sh.traffic[ch]
	return ch.Var.Owner != nil || sh.chosen.Capacity(ch.ID) == 0 || t.tested || len(t.senders) == 0
}

func (st *stage) shares(s structure.Structure) bool {
	return slices.ContainsFunc(st.channels, func(ch *model.Channel) bool { return s[ch.ID].Carrier != ch.ID })
}

func (sh *sharing) group(proved structure.Structure, members [][]*model.Channel) structure.Structure {
	if s, ok := sh.try(proved, slices.Concat(members...)); ok {
		return s
	}
	for out := 0; len(members) > 2 && out < len(members); out++ {
		if s, ok := sh.try(proved, slices.Concat(slices.Delete(slices.Clone(members), out, out+1)...)); ok {
			return s
		}
	}
	var groups [][]*model.Channel
	for _, member := range members {
		if s, ok := sh.try(proved, member); ok {
			proved = s
		}
		joined := false
		for i := len(groups) - 1; i >= 0 && !joined; i-- {
			var s structure.Structure
			if s, joined = sh.try(proved, slices.Concat(groups[i], member)); joined {
				proved, groups[i] = s, slices.Concat(groups[i], member)
			}
		}
		if !joined {
			groups = append(groups, member)
		}
	}
	return proved
}

// try shares one buffer, as large as the largest of theirs. It leaves the messages as they are if
// they seem to say whom they are for, and otherwise tags them.
func (sh *sharing) try(proved structure.Structure, channels []*model.Channel) (structure.Structure, bool) {
	if len(channels) < 2 || sh.failed >= maxFailedShares || sh.trying.Err() != nil {
		return nil, false
	}
	capacity, tagged := 0, false
	for _, ch := range channels {
		capacity = max(capacity, proved.Capacity(ch.ID))
		passesChannels := slices.ContainsFunc(ch.Fields, func(t model.Type) bool { return t.Kind == model.Chan })
		tagged = tagged || !sh.traffic[ch].addressed || passesChannels || !slices.Equal(ch.Fields, channels[0].Fields)
	}
	ids := idsOf(channels)
	// Tags make sharing no harder to prove, so a failure with them settles it.
	s := proved.Share(capacity, true, ids...)
	if f := sh.fails(s); f != nil {
		if sh.failed++; f.Promising {
			sh.failed += exhaustionWeight - 1
		}
		sh.noteUnshared(channels, f)
		return nil, false
	}
	if bare := proved.Share(capacity, false, ids...); !tagged && sh.fails(bare) == nil {
		return bare, true
	}
	return s, true
}
