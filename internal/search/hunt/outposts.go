package hunt

import (
	"math/rand/v2"
	"slices"
)

// outpost is a node from which a search may start.
type outpost struct {
	key   []byte
	way   *trace
	depth int
	luck
}

// luck is how a search came upon an outpost: in which order, and how many visits after its start or its last find.
type luck struct {
	order  order
	visits int
}

// outposts has, for each value that a byte of a key has taken, a shallow node with it. Searches
// that start at the rarest values get further than the last did: a counter that has once reached 9
// is next tried from there (novelty: Lipovetzky and Geffner 2012; Ecoffet and others 2021).
type outposts struct {
	places   []int32 // by a hash of the feature: 1 + its place in features
	features []feature
	luck     luck // of the search that is under way
	bytes    int64
}

// feature is a value at a place in a key, or a number of processes that can move.
type feature struct {
	*outpost
	met, chosen float32
}

const (
	featureBits = 16
	// What a node of a way takes, and an outpost besides its key.
	traceBytes, outpostBytes = 32, 96
)

func newOutposts() *outposts {
	return &outposts{places: make([]int32, 1<<featureBits)}
}

// note is shown a step from a key to the next, and reports whether that has a value that none had before.
func (o *outposts) note(from, to []byte, s Step, before *trace, depth int) (novel bool) {
	var own *outpost
	for i, value := range to {
		if i < len(from) && from[i] == value {
			continue
		}
		if f := o.meet(uint64(len(to))<<40|uint64(i)<<8|uint64(value), depth); f != nil {
			if novel = novel || f.outpost == nil; own == nil {
				own = o.found(to, &trace{Step: s, before: before}, depth)
			}
			f.outpost = own
		}
	}
	if novel {
		o.luck.visits = 0
	}
	return novel
}

// noteMovers is shown how many processes can move at a node. Few are on the way to a deadlock.
func (o *outposts) noteMovers(movers int, key []byte, way *trace, depth int) {
	if f := o.meet(uint64(movers), depth); f != nil {
		f.outpost = o.found(key, way, depth)
	}
}

// meet returns a feature if it wants an outpost at this depth: it has none, or one much deeper.
func (o *outposts) meet(name uint64, depth int) *feature {
	place := &o.places[mix(name)>>(64-featureBits)]
	if *place == 0 {
		o.features = append(o.features, feature{})
		*place = int32(len(o.features))
	}
	f := &o.features[*place-1]
	if f.met++; f.outpost != nil && depth >= f.depth-f.depth/4 {
		return nil
	}
	return f
}

func (o *outposts) found(key []byte, way *trace, depth int) *outpost {
	o.bytes += int64(outpostBytes + len(key))
	for t := way; t != nil && !t.kept; t = t.before {
		t.kept, o.bytes = true, o.bytes+traceBytes
	}
	return &outpost{slices.Clone(key), way, depth, o.luck}
}

// choose prefers what is rare and seldom tried. It returns nil if there is no outpost yet.
func (o *outposts) choose(r *rand.Rand) *outpost {
	var best *feature
	least := float32(0)
	for i := range o.features {
		f := &o.features[i]
		if cost := (f.met + 4*f.chosen) * (0.25 + r.Float32()); best == nil || cost < least {
			best, least = f, cost
		}
	}
	if best == nil {
		return nil
	}
	best.chosen += 1 + best.met/16
	return best.outpost
}
