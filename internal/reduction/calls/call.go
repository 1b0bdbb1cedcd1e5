package calls

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// call is a run after which the caller does nothing but wait for a reply.
type call struct {
	caller, callee *model.Proctype
	run            *model.Edge
	waits          []*model.Edge // the caller's receives
	replies        []*model.Edge // the callee's sends
	body           []*model.Edge // the callee's edges that can come before a reply
	channel        *model.Channel
	instances      []instance
	passing
}

// instance is a call in the survey.
type instance struct {
	caller, callee *flow.Instance
	channel        int
	mayFail        bool // in evaluating the arguments
}

// findCalls examines every run.
func (p *proof) findCalls() {
	p.calls, p.refusals = map[*model.Edge]*call{}, map[*model.Edge]error{}
	starts := map[*flow.Instance][]*model.Edge{}
	for _, in := range p.survey.Instances {
		for _, arc := range in.Graph.Arcs {
			if child := in.Child(arc); child != nil {
				c := p.calls[arc.Edge]
				if c == nil {
					c = &call{caller: in.Type, callee: child.Type, run: arc.Edge, waits: arc.Edge.To.Edges}
				}
				p.calls[arc.Edge], c.instances = c, append(c.instances, instance{caller: in, callee: child, mayFail: arc.MayFail})
				if starts[child] = append(starts[child], arc.Edge); child.Parent != in {
					starts[child] = append(starts[child], nil)
				}
			}
		}
	}
	awaited := map[*model.Edge]*call{}
	for run, c := range p.calls {
		if p.refusals[run] = p.checkAwaited(c); p.refusals[run] == nil {
			awaited[run] = c
		}
	}
	// isReply reports whether every process of the site's instance is waited for, at the channel of this send.
	isReply := func(site *flow.Site) bool {
		return len(starts[site.By]) > 0 && all(starts[site.By], func(run *model.Edge) bool {
			return awaited[run] != nil && slices.Contains(awaited[run].replies, site.Edge)
		})
	}
	traffic := p.survey.Traffic(p.shared.Properties()...)
	for run, c := range awaited {
		p.refusals[run] = cmp.Or(p.checkPrivate(c, traffic, isReply), p.checkCallee(c), p.checkAccepted(c))
		c.passing = p.passingOf(c)
	}
	for run, err := range p.refusals {
		if err != nil {
			delete(p.calls, run)
		}
	}
	p.awaited = map[source.Span]bool{}
	for _, site := range traffic {
		if so, seen := p.awaited[site.Span()]; site.Does(model.Send) && (so || !seen) {
			p.awaited[site.Span()] = isReply(site) && all(starts[site.By], func(run *model.Edge) bool { return p.calls[run] != nil })
		}
	}
}

// checkAwaited finds the channel of a call, and the replies.
func (p *proof) checkAwaited(c *call) error {
	plain := func(e *model.Edge) bool {
		return e.Action == model.Receive && !e.Message.Copy && len(e.Yields) == 0 && !e.InDStep
	}
	if c.run.Action != model.Guard || c.caller == c.callee || len(c.waits) == 0 || !all(c.waits, plain) {
		return source.Errorf(c.run.Span, "`%s` is not followed by a plain wait for its reply", c.run.Text)
	}
	for i := range c.instances {
		in := &c.instances[i]
		in.channel = only(in.caller.At(c.waits[0].Message.Channel))
		if in.channel == 0 || !all(c.waits, func(e *model.Edge) bool { return only(in.caller.At(e.Message.Channel)) == in.channel }) {
			return source.Errorf(c.waits[0].Span, "this may wait at more than one channel")
		}
		decl := p.survey.Channel(in.channel).Decl
		if c.channel = cmp.Or(c.channel, decl); decl.Capacity != c.channel.Capacity || !slices.Equal(decl.Fields, c.channel.Fields) {
			return source.Errorf(c.waits[0].Span, "this may wait at channels of different types")
		}
	}
	return p.findReplies(c)
}

// only returns the member of a set that has just one, or 0.
func only(set flow.ChannelSet) int {
	if numbers := slices.Collect(set.All()); len(numbers) == 1 {
		return numbers[0]
	}
	return 0
}

func (p *proof) findReplies(c *call) error {
	seen := map[*model.Location]bool{c.callee.Start: true}
	for pending := []*model.Location{c.callee.Start}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == c.callee.Final {
			return source.Errorf(c.callee.Span.Last(), "`%s` may end without a reply", c.callee.Name)
		}
		for _, e := range pending[0].Edges {
			if is, err := c.isReply(e); err != nil {
				return err
			} else if is {
				c.replies = append(c.replies, e)
			} else if c.body = append(c.body, e); !seen[e.To] {
				seen[e.To], pending = true, append(pending, e.To)
			}
		}
	}
	for _, e := range c.replies {
		if rest, _ := passIdle(e.To); rest != c.callee.Final || isMarked(rest) {
			if err := p.refuse(repliesLast, e.Span, "`%s` goes on after this reply", c.callee.Name); err != nil {
				return err
			}
		}
	}
	if len(c.replies) == 0 {
		return source.Errorf(c.run.Span, "`%s` never replies", c.callee.Name)
	}
	return nil
}

// isReply fails for a send that is neither always a reply nor never.
func (c *call) isReply(e *model.Edge) (bool, error) {
	if e.Action != model.Send {
		return false, nil
	}
	var may, mayNot bool
	for _, in := range c.instances {
		if set := in.callee.At(e.Message.Channel); set != nil {
			may, mayNot = may || set.Has(in.channel), mayNot || only(set) != in.channel
		}
	}
	// A send that the survey never gets to stands for nothing that happens, and so goes by its name.
	sibling := func(other *model.Edge) bool {
		return other.Action == model.Send && model.Same(other.Message.Channel, e.Message.Channel) &&
			slices.ContainsFunc(c.instances, func(in instance) bool { return only(in.callee.At(other.Message.Channel)) == in.channel })
	}
	if may && mayNot {
		return false, source.Errorf(e.Span, "this may or may not be the reply")
	}
	return may || !mayNot && slices.ContainsFunc(c.callee.Edges, sibling), nil
}

// checkPrivate makes sure that the reply goes to the caller, and that nothing else does. The channel
// is then empty at each run.
func (p *proof) checkPrivate(c *call, traffic flow.Traffic, isReply func(*flow.Site) bool) error {
	for _, in := range c.instances {
		channel := p.survey.Channel(in.channel)
		many := in.caller.Many || channel.Owner >= 0 && p.survey.Instances[channel.Owner].Many
		foreign := traffic.Find(in.channel, func(site *flow.Site) bool {
			switch {
			case site.Looks(), many && (channel.Owner != in.caller.Index || !p.namesOwn(site, channel.Decl.Var)):
				return true
			case site.Does(model.Receive):
				return site.By != in.caller
			}
			return site.By.Parent != in.caller || !isReply(site)
		})
		if foreign != nil {
			return p.refuse(privateChannel, foreign.Span(), "`%s` may be used here by more than one caller and its callee", p.survey.ChannelName(in.channel))
		}
	}
	return nil
}

// namesOwn tells apart the processes that one instance stands for: the site names a local channel of
// the caller by the variable that created it, or by a parameter that was given that variable.
func (p *proof) namesOwn(site *flow.Site, own *model.Var) bool {
	v, parent := site.Channel.Var, site.By.Parent
	if !p.writers.Constant(own) || !p.writers.Constant(v) {
		return false
	}
	param := slices.Index(site.By.Type.Params, v)
	return v == own || param >= 0 && parent != nil && all(parent.Graph.Arcs, func(arc *flow.Arc) bool {
		return parent.Child(arc) != site.By || arc.Edge.Spawn.Args[param].Var == own
	})
}

// checkCallee refuses what means something else in the caller's process.
func (p *proof) checkCallee(c *call) error {
	identifies := func(e *model.Expr) bool { return e.Op == model.OpPid || e.Op == model.OpProcessCount }
	var found *model.Expr
	c.callee.Preamble(func(e *model.Expr) { found = cmp.Or(found, model.Find(e, identifies)) })
	for _, e := range c.callee.Edges {
		if !onlyPrints(e) {
			found = cmp.Or(found, model.Find(e, identifies))
		}
	}
	if found != nil {
		return p.refuse(uncounted, found.Span, "`%s` would be that of the caller", found.Span.Expanded())
	}
	used := func(ch *model.Channel) bool { return dataflow.Mentions(c.callee, ch.Var) }
	if len(c.callee.Hints) > 0 || slices.ContainsFunc(c.callee.Channels, used) {
		return source.Errorf(c.callee.Span.First(), "`%s` has channels or hints of its own", c.callee.Name)
	}
	// The two are at a valid end only if both are, so never during a call.
	if wait := c.run.To; wait.End || isMarked(wait) || slices.ContainsFunc(c.replies, func(e *model.Edge) bool { return isMarked(e.From) }) {
		return p.refuse(sameLabels, c.waits[0].Span, "a label marks this wait, or the reply to it")
	}
	return nil
}

// checkAccepted makes sure that a reply is as executable as the assignment in its place. If it may not
// be, the callee must be blocked for good, as the edited caller then is at its test of the reply.
func (p *proof) checkAccepted(c *call) error {
	for _, e := range slices.Concat(c.waits, c.replies) {
		risky := func(f model.Field) bool {
			return model.OfProcesses.In(f.Value) || e.Action == model.Receive && f.Value != nil && machine.MayFail(f.Value)
		}
		rivalled := slices.ContainsFunc(e.From.Edges, func(rival *model.Edge) bool { return len(rival.Yields) > 0 })
		stray := model.Contains(e.Message.Channel, machine.MayBeUndefined) && p.survey.Failing()[e]
		if e.InDStep || rivalled || stray || len(e.Message.Fields) != len(c.channel.Fields) || slices.ContainsFunc(e.Message.Fields, risky) {
			return source.Errorf(e.Span, "`%s` is not a plain reply, or a plain wait for one", e.Text)
		}
	}
	for _, e := range c.replies {
		sure := c.channel.Capacity > 0 || slices.ContainsFunc(c.waits, func(wait *model.Edge) bool { return c.accepts(wait, e) })
		settled := len(e.From.Edges) == 1 && hasPrivateFields(e) && all(c.waits, func(wait *model.Edge) bool {
			return all(wait.Message.Fields, func(f model.Field) bool { return isPrivate(f.Value) })
		})
		if !sure && !settled {
			return p.refuse(accepted, e.Span, "the caller may not accept this reply at once")
		}
	}
	return nil
}

func (c *call) accepts(wait, reply *model.Edge) bool {
	for i, f := range wait.Message.Fields {
		sent, known := constantOf(reply.Message.Fields[i].Value)
		if wanted, fixed := constantOf(f.Value); f.Value != nil && (!known || !fixed || c.channel.Fields[i].Truncate(sent) != wanted) {
			return false
		}
	}
	return true
}

func constantOf(e *model.Expr) (int32, bool) {
	if e != nil && e.Op == model.OpNeg && e.Args[0].Op == model.OpConst {
		return -e.Args[0].Value, true
	}
	if e != nil && e.Op == model.OpConst {
		return e.Value, true
	}
	return 0, false
}

// isPrivate reports whether an expression, which may be nil, has only locals, and cannot fail.
func isPrivate(e *model.Expr) bool {
	return !model.Contains(e, func(x *model.Expr) bool {
		return model.Outside.Has(x) || machine.MayBeUndefined(x) || x.Op == model.OpVar && x.Var.Owner == nil
	})
}

func hasPrivateFields(e *model.Edge) bool {
	return all(e.Message.Fields, func(f model.Field) bool { return isPrivate(f.Value) && isPrivate(f.Target) })
}

func isMarked(at *model.Location) bool { return at.Accept || at.Progress }

func onlyPrints(e *model.Edge) bool {
	return e.Action == model.Print && e.Spawn == nil && !machine.MayFail(e.Args...)
}

// passIdle goes on from a location for as long as the only step changes nothing. It returns those steps too.
func passIdle(at *model.Location) (*model.Location, []*model.Edge) {
	var passed []*model.Edge
	for len(at.Edges) == 1 && !isMarked(at) && !slices.Contains(passed, at.Edges[0]) && (slim.DoesNothing(at.Edges[0]) || onlyPrints(at.Edges[0])) {
		at, passed = at.Edges[0].To, append(passed, at.Edges[0])
	}
	return at, passed
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
