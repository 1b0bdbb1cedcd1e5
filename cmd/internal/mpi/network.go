package mpi

import (
	"fmt"
	"slices"
)

// link is all that one rank sends to another. It becomes one channel, whose order keeps messages
// from overtaking.
type link struct {
	from, to int
	sends    []*Call
	lastWith map[int]int // for each tag, the index in sends of the last message that has it
	withTag  map[int][]*Call

	// Set by plan:
	awaited    bool // a sender waits until some message of it is matched
	background bool // an IRecv takes messages from it while its rank does other things
	rendezvous bool
	inOrder    bool // whatever a receive takes is the oldest message
}

func (l *link) name() string { return fmt.Sprintf("from%dto%d", l.from, l.to) }

// tagFor returns the tag that a message of the link needs in order to fit a receive, or Any.
func (l *link) tagFor(receive *Call) int {
	if l.sends[0].Tag == Any {
		return Any
	}
	return receive.Tag
}

// offers reports whether some message of the link fits a receive of the rank that it leads to.
func (l *link) offers(receive *Call) bool {
	if receive.Peer != Any && receive.Peer != l.from {
		return false
	}
	_, sent := l.lastWith[receive.Tag]
	return sent || l.tagFor(receive) == Any
}

// fitting returns the sends that fit a receive which the link offers a message.
func (l *link) fitting(receive *Call) []*Call {
	if tag := l.tagFor(receive); tag != Any {
		return l.withTag[tag]
	}
	return l.sends
}

// network holds, for each rank, the links that lead to it, in the order of their sources.
type network [][]*link

func newNetwork(m *Model) network {
	n := make(network, len(m.Ranks))
	for rank, calls := range m.Ranks {
		for _, c := range calls {
			if !c.Sends() {
				continue
			}
			if in := n[c.Peer]; len(in) == 0 || in[len(in)-1].from != rank {
				n[c.Peer] = append(in, &link{from: rank, to: c.Peer, lastWith: map[int]int{}, withTag: map[int][]*Call{}})
			}
			l := n[c.Peer][len(n[c.Peer])-1]
			l.lastWith[c.Tag] = len(l.sends)
			l.sends, l.withTag[c.Tag] = append(l.sends, c), append(l.withTag[c.Tag], c)
		}
	}
	return n
}

// all returns every link, by source and then by destination.
func (n network) all() []*link {
	links := slices.Concat(n...)
	slices.SortStableFunc(links, func(a, b *link) int { return a.from - b.from })
	return links
}

// carrying returns the link of a send.
func (n network) carrying(send *Call) *link {
	in := n[send.Peer]
	return in[slices.IndexFunc(in, func(l *link) bool { return l.from == send.Rank })]
}

// offering returns the links that have a message which fits the call; none unless it is a receive.
func (n network) offering(c *Call) []*link {
	if !c.receives() {
		return nil
	}
	var links []*link
	for _, l := range n[c.Rank] {
		if l.offers(c) {
			links = append(links, l)
		}
	}
	return links
}

// unspent is the sends that are left for the receives that are posted later.
type unspent struct {
	spent map[*Call]bool
	left  map[stream][]*Call // from the oldest that is not spent
}

// stream is the messages of a link that fit a tag.
type stream struct {
	link *link
	tag  int
}

func newUnspent() unspent { return unspent{map[*Call]bool{}, map[stream][]*Call{}} }

// oldest returns the first n of a link that fit a receive.
func (u unspent) oldest(receive *Call, l *link, n int) (sends []*Call) {
	s := stream{l, l.tagFor(receive)}
	rest, started := u.left[s]
	if !started {
		rest = l.fitting(receive)
	}
	for len(rest) > 0 && u.spent[rest[0]] {
		rest = rest[1:]
	}
	u.left[s] = rest
	for i := 0; i < len(rest) && len(sends) < n; i++ {
		if !u.spent[rest[i]] {
			sends = append(sends, rest[i])
		}
	}
	return sends
}
