package mpi

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Finding is the outcome of a search for a deadlock.
type Finding struct {
	Verdict  verify.Verdict // of freedom from deadlock
	Reason   string         // why it is unknown
	States   int64
	Deadlock *Deadlock // nil unless the verdict is Fails
}

// Deadlock is a run after which some ranks wait for ever.
type Deadlock struct {
	Waiting []Waiting // by rank; the other ranks have finished
	Matches []Match   // in the order of the run
	Events  []Event
	// Under any buffering, the run is possible if MPI buffers the standard sends of Buffered and
	// not those of Unbuffered, whatever it does with the others.
	Buffered, Unbuffered []*Call
}

// Waiting is a rank that cannot leave a call.
type Waiting struct {
	Call   *Call
	Reason string // such as "every message that fits it has gone to another receive"
}

// Match is a send with the receive that took its message.
type Match struct {
	Send, Receive *Call
	// Starves is a send or receive that is waited for in vain, and that one of the two would have
	// fitted. It is set only where the receive is a wildcard.
	Starves *Call
}

// Event is a call that a rank begins, or with a Send, the match of a receive.
type Event struct{ Call, Send *Call }

// Check searches the translation for a deadlock, within the context's budget. Jobs is 0 for every core.
func (t *Translation) Check(ctx context.Context, jobs int) Finding {
	_, program, err := load.Text("translation.pml", t.Promela, load.Options{Halt: ctx.Err})
	if err != nil && ctx.Err() != nil {
		return Finding{Verdict: verify.Unknown, Reason: budget.Reason(budget.Err(ctx))}
	} else if err != nil {
		return Finding{Verdict: verify.Unknown, Reason: fmt.Sprintf("the Promela cannot be searched: %v", err)}
	}
	deadlock := slices.IndexFunc(program.Properties, func(p *model.Property) bool { return p.Kind == model.Deadlock })
	result := verify.Check(ctx, program, program.Properties[deadlock], verify.Options{Jobs: jobs})
	finding := Finding{Verdict: result.Verdict, States: result.States}
	switch {
	case result.Verdict == verify.Fails && result.Trail.Omitted > 0:
		finding.Verdict, finding.Reason = verify.Unknown, "a deadlock was found, but is too long to explain; raise --max-memory"
	case result.Verdict == verify.Fails:
		finding.Deadlock = t.explain(result.Trail)
	case result.Verdict == verify.Unknown:
		finding.Reason = result.Reason
	}
	return finding
}

// retelling turns a run of the Promela into one of the path model.
type retelling struct {
	Deadlock
	model   *Model
	begun   []int // for each rank, how many of its calls
	matched map[*Call]bool
}

func (t *Translation) explain(run *trail.Trail) *Deadlock {
	m := t.plan.model
	r := &retelling{model: m, begun: make([]int, len(m.Ranks)), matched: map[*Call]bool{}}
	for _, step := range run.Steps {
		if step.Implicit {
			continue
		}
		o := t.origins[step.Span.Position().Line]
		if o.call != nil {
			r.begin(o.call)
		}
		if o.receive != nil && step.Message != nil && step.Message.Received {
			r.match(o.receive, o.from)
		}
	}
	for _, resting := range run.End {
		if c := t.origins[resting.Span.Position().Line].call; c != nil && !resting.ValidEnd {
			r.begin(c)
			r.Waiting = append(r.Waiting, Waiting{Call: c})
		}
	}
	for i, w := range r.Waiting {
		r.Waiting[i].Reason = r.reason(w.Call.operation())
	}
	for i, match := range r.Matches {
		r.Matches[i].Starves = r.starvedBy(match)
	}
	if t.plan.buffering == AnyBuffering {
		r.Buffered = r.bufferedSends(t.plan.sure)
		for _, w := range r.Waiting {
			if c := w.Call.operation(); c.standard() {
				r.Unbuffered = append(r.Unbuffered, c)
			}
		}
	}
	return &r.Deadlock
}

// begin records that a rank has reached a call, and so passed those before it that have no statement.
func (r *retelling) begin(c *Call) {
	for ; r.begun[c.Rank] < c.Number; r.begun[c.Rank]++ {
		r.Events = append(r.Events, Event{Call: r.model.Ranks[c.Rank][r.begun[c.Rank]]})
	}
}

// match records that a receive took the oldest message of a link that fits it.
func (r *retelling) match(receive *Call, from *link) {
	send := from.sends[slices.IndexFunc(from.sends, func(s *Call) bool { return !r.matched[s] && receive.fits(s) })]
	r.begin(send)
	r.matched[send], r.matched[receive] = true, true
	r.Matches = append(r.Matches, Match{Send: send, Receive: receive})
	r.Events = append(r.Events, Event{receive, send})
}

func (r *retelling) starvedBy(m Match) *Call {
	if m.Receive.Peer != Any {
		return nil
	}
	for _, w := range r.Waiting {
		c := w.Call.operation()
		if c.fits(m.Send) || m.Receive.fits(c) && c.Rank != m.Send.Rank {
			return c
		}
	}
	return nil
}

// reason says why an operation is not completed.
func (r *retelling) reason(c *Call) string {
	if c.Kind == Barrier {
		return r.absentFromBarrier()
	}
	partner, used := "send", "every message that fits it has gone to another receive"
	if c.Sends() {
		partner, used = "receive", "every receive that it fits has taken another message"
	}
	reason := "no " + partner + " in the model fits it"
	for _, other := range slices.Concat(r.model.Ranks...) {
		switch {
		case !c.fits(other) && !other.fits(c):
		case !r.matched[other] && other.Number > r.begun[other.Rank]:
			return fmt.Sprintf("rank %d never reaches %v, its call %d", other.Rank, other, other.Number)
		default:
			reason = used
		}
	}
	return reason
}

func (r *retelling) absentFromBarrier() string {
	absent, first := len(r.model.Ranks), 0
	for _, w := range r.Waiting {
		if w.Call.Kind == Barrier {
			if absent--; w.Call.Rank == first {
				first++
			}
		}
	}
	if absent == 1 {
		return fmt.Sprintf("rank %d never enters it", first)
	}
	return fmt.Sprintf("rank %d and %d more never enter it", first, absent-1)
}

// Choices returns the wildcard matches that led to the deadlock: those that starve a call if there
// are any, and otherwise all.
func (d *Deadlock) Choices() []Match {
	var all, starving []Match
	for _, m := range d.Matches {
		if m.Receive.Peer == Any {
			all = append(all, m)
		}
		if m.Starves != nil {
			starving = append(starving, m)
		}
	}
	if len(starving) > 0 {
		return starving
	}
	return all
}
