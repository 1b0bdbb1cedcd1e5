package hunt

import "math/rand/v2"

// Move is what an order knows of a move.
type Move struct {
	Pid        int
	Statements uint64 // a hash of those that it takes
}

// order decides which successor a search tries first. A fair coin keeps every buffer half full and
// every counter low, so an order favours some statements (Groce and others 2012), or some processes
// until it changes its mind (Burckhardt and others 2010).
type order struct {
	// What each of these weighs, against chance.
	statement, process, sameProcess, novelty float32

	salt    uint64 // decides the favourites
	lasting int    // for how many steps, on average; 0 for ever
	last    int    // the process that has just moved
}

func newOrder(r *rand.Rand) order {
	among := func(weights ...float32) float32 { return weights[r.IntN(len(weights))] }
	o := order{
		statement: among(0, 0.5, 2, 16), process: among(0, 0, 1, 8), sameProcess: among(0, 0, 0.75, -1), novelty: among(0, 64),
		salt: r.Uint64(),
	}
	if r.IntN(2) == 0 {
		o.lasting = 8 << r.IntN(8)
	}
	return o
}

func (o *order) moved(r *rand.Rand, pid int) {
	if o.last = pid; o.lasting > 0 && r.IntN(o.lasting) == 0 {
		o.salt = r.Uint64()
	}
}

// score is highest for the move to try first.
func (o *order) score(r *rand.Rand, m Move) float32 {
	favour := func(x uint64) float32 { return float32(mix(x^o.salt)>>40) / (1 << 24) }
	score := r.Float32() + o.statement*favour(m.Statements) + o.process*favour(uint64(m.Pid))
	if m.Pid == o.last {
		score += o.sameProcess
	}
	return score
}

// mix spreads every bit of a number over all the others.
func mix(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * odd
	x = (x ^ x>>29) * odd
	return x ^ x>>32
}
