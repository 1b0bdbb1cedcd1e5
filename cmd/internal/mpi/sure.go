package mpi

import "slices"

// sureSends returns the standard sends that are matched in every run, even if no send is buffered.
// Nobody waits for one of them for ever, so it makes no difference whether it is buffered.
func sureSends(links network, o *outlook) map[*Call]bool {
	f := &forcing{links: links, outlook: o, needs: map[*Call][]*Call{}, untaken: newUnspent()}
	for _, calls := range o.model.Ranks {
		f.pair(calls)
	}
	p := newPace(o.model)
	matched := func(c *Call) bool { return f.needs[c] != nil && p.begun(f.needs[c]...) }
	for p.advance(matched) {
	}
	sure := map[*Call]bool{}
	for c := range f.needs {
		sure[c] = c.standard() && matched(c)
	}
	return sure
}

// forcing finds the matches that no timing can change.
type forcing struct {
	links   network
	outlook *outlook
	needs   map[*Call][]*Call // a send or a receive is matched once these have begun
	untaken unspent           // the sends that no earlier receive takes
}

// pair goes through the receives of a rank in the order of posting, as far as the first race that is no gather.
func (f *forcing) pair(calls []*Call) {
	for len(calls) > 0 {
		c, links := calls[0], f.links.offering(calls[0])
		var first, second []*Call
		for _, l := range links {
			sends := f.untaken.oldest(c, l, 2)
			first, second = append(first, sends[:min(1, len(sends))]...), append(second, sends[min(1, len(sends)):]...)
		}
		receives := calls[:min(max(len(links), 1), len(calls))]
		if len(links) > 1 && (len(first) < len(links) || len(receives) < len(links) || !f.isGather(receives, second)) {
			return
		}
		if len(first) > 0 {
			needs := slices.Concat(first, receives[:1])
			for _, call := range slices.Concat(first, receives) {
				f.needs[call], f.untaken.spent[call] = needs, true
			}
		}
		calls = calls[len(receives):]
	}
}

// isGather reports whether a row of like Recvs, one for each source, takes one message from each:
// no source can get to its second send before the row has ended.
func (f *forcing) isGather(receives, second []*Call) bool {
	differs := func(c *Call) bool { return c.Kind != Recv || c.envelope() != receives[0].envelope() }
	return !slices.ContainsFunc(receives, differs) && !f.outlook.mayReach(receives[len(receives)-1], func() bool {
		return slices.ContainsFunc(second, func(send *Call) bool { return f.outlook.begun(send) })
	})
}
