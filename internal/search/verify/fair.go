package verify

import (
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
)

// checkAnyCycle is tried first under fairness. It lets every cycle count, and so has every reduction.
// What holds of all runs holds of the fair ones, and the replay lets only a fair cycle pass.
func (p *problem) checkAnyCycle(ctx context.Context) (_ Result, settles bool) {
	if o := p.options; !p.asksForTurns() || o.NoReduce || o.Compact || o.fairOnly || p.wantsShortest() || p.monitor.countsSteps {
		return Result{}, false
	}
	lenient, m := *p, *p.monitor
	lenient.monitor, m.anyCycle = &m, true
	r := lenient.check(ctx)
	return r, r.Verdict != Unknown || ctx.Err() != nil || errors.Is(r.Err, ErrMaxStates)
}

// asksForTurns reports whether the search passes over a cycle that neglects a process.
func (p *problem) asksForTurns() bool { return p.options.Fair && !p.monitor.anyCycle }

// Stubborn sets keep a weakly fair violation, given F1 to F6.
//
// A set is all the moves of one process, which stays enabled until it makes one (F1). So a fair run has
// that move, and the reduced run is the same moves in another order: whoever moves for ever still does.
// Any other process comes to rest at a location, and is blocked there again and again. A move that is
// brought forward never wakes it (F2 to F5), or does so only finitely often: a process starts only
// so often, and a buffer is served only so often once the one user of its other end rests. So it is
// blocked again and again in the reduced run too, and stays so up to the next state that makes all its
// moves. The cycle proviso puts such a state on every cycle, and only there is it counted as blocked (F6).

// allowsFairSets is F4 and F5. A move wakes the processes that wait for timeout if it is the last, and
// the senders of a rendezvous if it starts a receiver.
func (p *problem) allowsFairSets(survey *flow.Survey) bool {
	return (!p.machine.Uses.Timeout || !p.demands(noTimeout)) &&
		(survey.Bounded() || !imitate.HasRendezvous(survey.Program, p.options.Structure) || !p.demands(fewReceivers))
}

// keepsFairRuns is F2 and F3, for a process whose moves are a stubborn set.
func (r *reducer) keepsFairRuns(pid int) bool {
	return !r.plan.fair ||
		(!r.demands(noContender) || !r.analysis.MayWakeContender(r.Runner, pid)) &&
			(!r.demands(noNewReceiver) || !r.analysis.MayWakeSender(r.Runner, pid))
}

// neglectOthers is F6, for a state in which only some moves were tried.
func (r *reducer) neglectOthers() {
	if r.plan.fair && r.demands(othersNeglected) {
		r.Enabled = everyone
	}
}
