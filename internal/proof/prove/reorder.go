package prove

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/lockstep"
	"github.com/chanopt/chanopt/internal/proof/reorder"
)

// reorderAttempt is one obligation: that the other side emulates the leader.
type reorderAttempt struct {
	standing
	*comparison
	goal       goal
	leader     int
	refinement *refinement
	// joint is the plan that covers this attempt and others; members are those that this one covers.
	joint   *plan
	members []*reorderAttempt
	// lagging and futile are decided between turns, as other attempts may run beside this one.
	lagging, futile bool
	// unfinished are the searches that more nodes may finish.
	unfinished map[*precision]*reorder.Search
	probes     uint64
}

// follow puts the attempt behind the i-th of a joint plan.
func (a *reorderAttempt) follow(joint *plan, i int) {
	if leader := joint.attempts[i].(*reorderAttempt); leader != a {
		a.joint, leader.members = joint, append(leader.members, a)
	}
}

// prepare holds an attempt back by a round while the joint plan may still do its work, and gives
// a joint attempt up once a part of it has failed.
func (a *reorderAttempt) prepare() {
	a.lagging = a.joint != nil && a.joint.hasHope()
	a.futile = slices.ContainsFunc(a.members, func(member *reorderAttempt) bool { return member.hopeless })
}

func (a *reorderAttempt) try(ctx context.Context, round int) error {
	defer func() {
		if !a.isOpen() {
			a.release()
		}
	}()
	if a.hopeless = a.futile; a.futile {
		return nil
	}
	maxNodes := effort(2500, 5, round)
	if a.lagging {
		maxNodes /= 5
	}
	if a.refinement == nil {
		a.refinement = a.newRefinement(a.goal.compared)
	}
	l := a.refinement
	a.promising = false
	for i := 0; i < len(l.precisions); i++ {
		r := l.precisions[i]
		if r.spent {
			continue
		}
		result, err := a.explore(ctx, r, maxNodes)
		switch {
		case err != nil:
			return err
		case result.Proved:
			a.proved, a.nodes, a.reason = true, result.Nodes, "every run that is lost or gained is a reordering of one that both structures have"
			if a.OnlyGains {
				a.reason = "every run of the candidate is a reordering of one of the initial model"
			}
			return nil
		case result.Obstacle == nil:
			a.promising = true
			l.refine(i, a.models[a.leader].Program, result.Unsure)
			if len(result.Unsure) == 0 {
				maxNodes /= 2 // a finer precision is seldom smaller
			}
			continue
		}
		o := result.Obstacle
		r.spent, a.stop = !result.GaveUp, a.stopAtObstacle(a.leader, o)
		if isRealEnd(o) {
			a.hopeless = true
			return nil
		}
		l.refine(i, a.models[a.leader].Program, o.Unsure)
	}
	a.hopeless = l.isSpent()
	return nil
}

// probeAfter is how many nodes a search gets before random walks try to refute it. Most proofs need fewer.
const probeAfter = 250

// explore goes on at one precision. It keeps an unfinished search for the next round, if that is small.
func (a *reorderAttempt) explore(ctx context.Context, r *precision, maxNodes int) (result reorder.Result, err error) {
	s := a.unfinished[r]
	if delete(a.unfinished, r); s == nil {
		s = reorder.Start(ctx, a.problem(r))
	}
	isOpen := func() bool { return err == nil && !result.Proved && (result.Obstacle == nil || result.GaveUp) }
	if result, err = s.Run(ctx, min(maxNodes, probeAfter)); isOpen() {
		if end := a.probe(ctx, maxNodes); end != nil {
			result = reorder.Result{Obstacle: &reorder.Obstacle{Differences: []*lockstep.Difference{end}}}
		} else {
			result, err = s.Run(ctx, maxNodes)
		}
	}
	if result.Proved && a.Structure == nil {
		a.rows = s.Rows()
		a.search = a.searchAt(r.tracked, s.Leader.Machine.Options.Immortal, len(a.rows))
	}
	switch {
	case !isOpen() || s.Bytes() > min(budget.Limit(ctx)/64, 16<<20):
		s.Close()
	case a.unfinished == nil:
		a.unfinished = map[*precision]*reorder.Search{r: s}
	default:
		a.unfinished[r] = s
	}
	return result, err
}

// probe looks for an end that only the leader has, with a part of the effort that the search is about to spend.
func (a *reorderAttempt) probe(ctx context.Context, maxNodes int) *lockstep.Difference {
	if !a.goal.Ends || !a.Ignored.Enforces(rules.SameEnds) {
		return nil
	}
	side := func(side int) lockstep.Side { return lockstep.Side{Machine: a.machineOf(side, a.goal.counted, false)} }
	a.probes++
	return lockstep.New(side(a.leader), side(1-a.leader), lockstep.Options{}).Probe(ctx, rand.New(rand.NewPCG(a.probes, 0)), maxNodes/2)
}

func (a *reorderAttempt) release() {
	for _, s := range a.unfinished {
		s.Close()
	}
	clear(a.unfinished)
}

// isRealEnd reports whether the leader is sure to reach an end that the follower does not have.
func isRealEnd(o *reorder.Obstacle) bool {
	return len(o.Unsure) == 0 && len(o.Differences) > 0 && o.Differences[0].Kind == lockstep.LeaderEnds && !o.Differences[0].Unsure
}

func (a *reorderAttempt) problem(r *precision) reorder.Problem {
	immortal := a.Initial.deathsAreInvisible() && a.Candidate.deathsAreInvisible() && a.sameChannelsDie() || !a.Ignored.Enforces(rules.UnseenDeaths)
	side := func(side int) lockstep.Side {
		s := a.refinement.sideOf(side, a.machineOf(side, a.goal.counted, immortal), r)
		s.Visibility = a.goal.visibility(a.comparison, side)
		if side == a.leader {
			s.Relevance = a.dependences[side].RelevanceTo(a.goal.atoms[side], a.goal.Assertions)
		}
		return s
	}
	return reorder.Problem{
		Leader: side(a.leader), Follower: side(1 - a.leader), Survey: a.models[a.leader].Survey,
		Goal: a.goal.Goal, Altered: a.altered(a.leader), Ignored: a.Ignored,
	}
}

// sameChannelsDie is what rule Q1 asks before deaths are left out: a message that one model leaves in
// a local channel, which dies with its process, is in the same channel in the other. Where deaths are
// invisible, such channels reach a send through locals alone.
func (c *comparison) sameChannelsDie() bool {
	var uses [2][]string
	for side, m := range c.models {
		if m.Program.ChannelCount() == len(m.Program.Channels) {
			continue
		}
		for _, ch := range structure.Channels(m.Program)[len(m.Program.Channels):] {
			uses[side] = append(uses[side], ch.Var.Owner.Name, ch.Name())
		}
		m.Program.Walk(func(e *model.Expr) {
			if e.IsChannel() && e.Var.Owner == nil {
				uses[side] = append(uses[side], "")
			} else if e.IsChannel() {
				uses[side] = append(uses[side], e.Span.Expanded())
			}
		})
	}
	return c.wiring != nil || slices.Equal(uses[0], uses[1])
}
