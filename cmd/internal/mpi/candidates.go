package mpi

import (
	"iter"
	"slices"
	"sort"
)

// candidates bounds which sends each receive of a rank can take. It is asked in the order of posting.
//
// A receive with one source leaves no later receive its oldest candidate: that send is matched by
// the time the receive is, and no later receive may take it before. So the send is spent. Any other
// send that goes to an earlier receive needs one that had several sources.
type candidates struct {
	unspent
	races map[*link]int // how many receives so far had the link among several sources
}

func newCandidates() *candidates { return &candidates{newUnspent(), map[*link]int{}} }

// take returns the sends that the receive of a step may take from each source, oldest first.
func (c *candidates) take(s step) iter.Seq2[offer, []*Call] {
	sources := slices.DeleteFunc(slices.Clone(s.sources), func(o offer) bool { return len(c.oldest(s.receive, o.link, 1)) == 0 })
	return func(yield func(offer, []*Call) bool) {
		for _, o := range sources {
			sends := c.oldest(s.receive, o.link, 1+c.races[o.link])
			if len(sources) == 1 {
				c.spent[sends[0]] = true
			} else {
				c.races[o.link]++
			}
			if !yield(o, sends) {
				return
			}
		}
	}
}

// olderOfOtherTags returns, for each other tag that fits the receive, the last send of the link before this one.
func (l *link) olderOfOtherTags(receive, send *Call) (older []*Call) {
	if l.tagFor(receive) != Any {
		return nil
	}
	for tag, sends := range l.withTag {
		if n := sort.Search(len(sends), func(i int) bool { return sends[i].Number > send.Number }); n > 0 && tag != send.Tag {
			older = append(older, sends[n-1])
		}
	}
	slices.SortFunc(older, func(a, b *Call) int { return a.Number - b.Number })
	return older
}
