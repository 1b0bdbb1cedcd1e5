package advise

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// stage searches the structures of one version. The alterations interact: a rendezvous or a shared
// channel loses xr and xs, and a shorter buffer can weaken Spin's reduction. So each structure that
// is proved is written out, given the hints that it can take, and weighed against the best so far.
type stage struct {
	*prover
	units []unit
	// chosen is the structure of search.best, and unhinted that version without the hints added here.
	chosen   structure.Structure
	unhinted *version
	weighed  map[string]bool
	// undecided are the offers that a glance could not settle. They wait until the best one is as
	// small as it gets, for that is what a count has to be compared with.
	undecided []*offer
}

func (s *search) restructure() {
	trying, cancel := budget.WithShare(s.ctx, 1, 2) // the rest is to weigh, write and prove what has been found
	defer cancel()
	trying, stop := s.metered(trying, s.meters.structures)
	defer stop()
	st := &stage{prover: s.newProver(trying, s.best), weighed: map[string]bool{}}
	st.chosen, st.units = st.declared, st.findUnits()
	fitted := st.fitted()
	st.offer(fitted)
	tightest := st.tighten(fitted, s.allows(Rendezvous))
	st.offer(tightest)
	shortest := tightest
	if !slices.Equal(st.withoutRendezvous(tightest, fitted), tightest) {
		shortest = st.tighten(fitted, false)
		st.offer(shortest)
	}
	st.vary(tightest, shortest, fitted)
	if s.allows(Share) {
		st.share()
	}
	s.curtailed = s.curtailed || notWorthMore(trying)
	s.hurried = s.hurried || trying.Err() != nil && !notWorthMore(trying)
	for _, o := range slices.Backward(st.undecided) {
		st.decide(o, st.judge.compare(o.hinted, st.best))
	}
	st.dropIdleHints()
}

// vary moves one unit at a time to what it is in another structure, as the best choice is per channel.
// Only a hint can make a looser channel the better one.
func (st *stage) vary(alternatives ...structure.Structure) {
	for _, u := range st.units {
		for _, other := range alternatives {
			varied, looser := st.chosen, false
			for _, ch := range u.channels {
				looser = looser || other.Capacity(ch.ID) > varied.Capacity(ch.ID)
				varied = varied.Resize(other.Capacity(ch.ID), ch.ID)
			}
			if st.trying.Err() == nil && (!looser || u.takesHints) && !st.weighed[fmt.Sprint(varied)] && st.fails(varied) == nil {
				st.offer(varied)
			}
		}
	}
}
