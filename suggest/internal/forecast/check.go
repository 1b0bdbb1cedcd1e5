package forecast

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/pan"
)

// What pan does by default, and takes on a 64-bit machine.
const (
	defaultDepth    = 10_000
	defaultVector   = 1024
	defaultHashBits = 24
	frameBytes      = 56 // of a step on the stack
	stateOverhead   = 28
	collapsedBytes  = 48 // about the least that a state takes under -DCOLLAPSE
)

// The factors by which a figure may be off, and must therefore clear the memory to tell the outcome.
const (
	claimDoubt      = 8     // twice the states for deadlock, for a claim
	tooLow, tooHigh = 50, 4 // an estimate from samples, which miss rare states
)

// size is a search as Spin will make it.
type size struct {
	states, depth float64
	bytes         int // of a state
	processes     int
	counted       bool // to where Spin stops
}

func (s size) memory() float64 {
	return s.states*float64(s.bytes+stateOverhead) + s.depth*frameBytes + 8*math.Exp2(float64(s.hashBits()))
}

func (s size) hashBits() int { return max(bits.Len64(uint64(min(s.states, 1e12))), defaultHashBits) }

func sizeOf(r pan.Result) size {
	return size{states: float64(r.States), depth: float64(r.Depth), bytes: r.Bytes, processes: r.Processes, counted: true}
}

// grown is the size with more states, if the stack goes on growing as it has.
func (s size) grown(states float64) size {
	if s.counted = false; states > s.states && s.states > 0 {
		s.states, s.depth = states, s.depth*states/s.states
	}
	return s
}

// check goes by the property's own count if that has ended, and else by the search for deadlocks.
func (f *forecaster) check(p *model.Property, safety, own *search) result.Check {
	const most = 1e18
	c := result.Check{Property: p.Name}
	if !p.NeedsCycleSearch() {
		own = safety
	} else if own == nil {
		own = &search{}
	}
	s := sizeOf(own.Result)
	switch first := own.firstError(p); {
	case first.States > 0:
		s, c.Outlook = sizeOf(first), result.Errs
	case own.Complete:
		c.Outlook = result.Finishes
	default:
		var guess float64
		s, c.Outlook, guess = f.extrapolated(safety, own)
		c.Perhaps = int64(min(guess, most))
	}
	if p.NeedsCycleSearch() {
		s.depth *= 2 // the claim takes every other step
	}
	if s.counted && s.memory() > float64(f.memory) {
		c.Outlook = result.Open
	}
	if s.states > 0 {
		c.States, c.Memory, c.Depth = int64(min(s.states, most)), int64(min(s.memory(), most)), int64(min(s.depth, most))
	}
	c.Flags = f.flags(p, s, c.Outlook, f.Asked.Fairness == prove.FairOnly)
	if p.NeedsCycleSearch() && f.Asked.Fairness == prove.FairOrNot {
		c.FairFlags = f.flags(p, s, c.Outlook, true)
	}
	return c
}

// firstError returns the count at the first error that the flags for a property let pan report; zero if it met none.
func (s *search) firstError(p *model.Property) pan.Result {
	switch {
	case p.Kind == model.Assertions:
		return s.faulted
	case p.Kind == model.Trace:
		return pan.Result{}
	case (p.Kind == model.Formula || p.Kind == model.Claim) && s.Faulted && (!s.Erred || s.faulted.States < s.erred.States):
		return s.faulted
	}
	return s.erred
}

// extrapolated sizes a search that was not counted to its end. Where that tells nothing, it gives what was counted, and a guess or 0.
func (f *forecaster) extrapolated(safety, own *search) (s size, outlook result.Outlook, guess float64) {
	s = sizeOf(safety.Result)
	s.bytes, s.processes = max(s.bytes, own.Bytes), max(s.processes, own.Processes)
	states, doubt := safety.states, 1.0
	if !safety.Complete {
		doubt = tooLow
	}
	if own != safety {
		states, doubt, s.bytes = 2*states, doubt*claimDoubt, max(s.bytes, safety.Bytes+8)
	}
	// An estimate that a count has come near has been refuted, or else the count would have ended.
	if counted := float64(own.States); states > 2*counted || safety.Complete && states*doubt >= counted {
		guess = max(states, counted)
	}
	switch memory := float64(f.memory); {
	case guess > 0 && s.grown(doubt*guess).memory() < memory:
		return s.grown(guess), result.Likely, 0
	case guess*float64(collapsedBytes+s.bytes/4) > tooHigh*memory:
		return s.grown(guess), result.Unlikely, 0
	}
	if own.States > 0 {
		s.states, s.depth = float64(own.States), float64(own.Depth)
	}
	s.counted = false
	return s, result.Open, guess
}

// flags returns all that stands between spin and the file. They check the one property, and a claim with
// the assertions, as a file may be proved for no more than that.
func (f *forecaster) flags(p *model.Property, s size, outlook result.Outlook, fair bool) []string {
	var flags []string
	add := func(needed bool, format string, args ...any) {
		if needed {
			flags = append(flags, fmt.Sprintf(format, args...))
		}
	}
	cycles, roomy := p.NeedsCycleSearch(), s.counted || outlook == result.Likely && s.memory() < float64(f.memory)/claimDoubt
	fair = fair && cycles
	bytes, processes := f.widest(s)
	add(f.Asked.Lossy, "-m")
	add(true, "-run")
	add(!s.counted && (!roomy || s.states > mostStates), "-O2")
	add(!cycles, "-DSAFETY")
	add(p.Kind == model.Progress, "-DNP")
	add(p.Kind != model.Progress && p.Kind != model.Formula && p.Kind != model.Claim && f.hasClaims(), "-DNOCLAIM")
	add(fair && imitate.HasRendezvous(f.program, nil), "-DNOREDUCE")
	add(fair && processes+2 >= 8, "-DNFAIR=%d", (processes+2)/4+1) // pan.c, addproc
	add(bytes >= defaultVector, "-DVECTORSZ=%d", 1<<bits.Len(uint(bytes)))
	add(!roomy && s.bytes > collapsedBytes, "-DCOLLAPSE")
	add(!roomy, "-DMEMLIM=%d", f.memory>>20)
	if depth := f.depthLimit(s, outlook, cycles, fair); depth > defaultDepth {
		add(true, "-m%d", depth)
	}
	// A table that is too small grows, but slowly. It may take an eighth of the memory.
	w := min(s.hashBits(), bits.Len64(uint64(f.memory/64))-1)
	add(w > defaultHashBits, "-w%d", w)
	add(fair, "-f")
	switch p.Kind {
	case model.Deadlock:
		return append(flags, "-A")
	case model.Assertions:
		return append(flags, "-E")
	case model.Progress:
		return append(flags, "-l", "-A", "-E")
	case model.Acceptance:
		return append(flags, "-a", "-A", "-E")
	case model.Trace:
		return append(flags, "-A", "-E")
	}
	return append(flags, "-a", "-ltl", p.ClaimName())
}

func (f *forecaster) hasClaims() bool {
	return slices.ContainsFunc(f.program.Properties, func(p *model.Property) bool { return p.Kind == model.Formula || p.Kind == model.Claim })
}

// widest bounds the bytes and the processes of a state, also of one that was not counted.
func (f *forecaster) widest(s size) (bytes, processes int) {
	bytes, processes = s.bytes, max(s.processes, len(f.program.Startup))
	if f.Final != nil && slices.ContainsFunc(f.program.Edges(), func(e *model.Edge) bool { return e.Spawn != nil }) {
		survey := f.Final.Survey
		switch {
		case survey.Complete && survey.Bounded():
			processes = max(processes, len(survey.Instances))
		case !s.counted:
			processes = min(4*processes, machine.MaxProcesses)
		}
		bytes = bytes * processes / max(s.processes, 1)
	}
	return bytes + bytes/8 + processes/4 + 16, processes // room for a claim, and for the counters of fairness
}

// depthLimit leaves room for another order of search. The stack is set aside at the start, so it gets at most a quarter of the memory.
func (f *forecaster) depthLimit(s size, outlook result.Outlook, cycles, fair bool) int64 {
	if outlook == result.Open {
		s = s.grown(float64(f.memory) / collapsedBytes)
	}
	depth := 3 * s.depth
	if cycles {
		depth *= 4 // the nested search, and Spin's own automaton
	}
	if fair {
		depth *= float64(s.processes + 2)
	}
	if !s.counted || fair {
		depth = max(depth, 1e6)
	}
	if depth < 1e6 {
		return int64(math.Pow(10, math.Ceil(math.Log10(max(depth, 1)))))
	}
	return 1e6 * int64(min(math.Ceil(depth/1e6), float64(f.memory)/4/frameBytes/1e6, 2000))
}
