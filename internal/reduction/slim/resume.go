package slim

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Resume has the receiver of a rendezvous hand control back, by a second rendezvous on a new channel,
// so that the sender does its private work in the same move, and Spin stores no state before it.
// That work is a left mover (Lipton 1975), which is brought forward to the end of the receiver's step.
var Resume = &Edit{
	kind: "resume", reason: "the sender's private work is only brought forward to its rendezvous",
	find: (*writer).proposeResumptions, handshakes: func(m *matcher) handshakes { return &resumeMatcher{matcher: m} },
}

// mostChannels keeps clear of Spin's limits of 255 channels, and of as many kinds of them.
const mostChannels = 250

// resumeMatcher reads the statements on the new channel.
type resumeMatcher struct {
	*matcher
	back *model.Var // holds that channel; nil if there is none
	// waiting are the sends of the edited model after which it waits to be resumed.
	waiting map[*model.Edge]bool
	joined  []*model.Edge // of the original: after these it rests, and the sender now goes on
	resets  []*gap
}

func (m *resumeMatcher) declared(after *model.Program) *model.Program {
	m.waiting = map[*model.Edge]bool{}
	i := slices.IndexFunc(after.Channels, func(c *model.Channel) bool {
		return !slices.ContainsFunc(m.program.Globals, func(v *model.Var) bool { return v.Name == c.Var.Name })
	})
	if i < 0 {
		return after
	}
	c := after.Channels[i]
	if c.Capacity != 0 || len(c.Fields) != 1 || c.Var.Hidden || c.Var.Exclusive || len(c.Var.Dims()) > 0 {
		return after
	}
	m.back = c.Var
	m.Vars = func(a, b *model.Var) bool { return a == m.originalOf(b) }
	rest := *after
	rest.Vars, rest.Channels = slices.Delete(slices.Clone(after.Vars), m.back.ID, m.back.ID+1), slices.Delete(slices.Clone(after.Channels), i, i+1)
	return &rest
}

// originalOf returns the variable of the original that one of the edited model stands for, or nil.
func (m *resumeMatcher) originalOf(v *model.Var) *model.Var {
	switch {
	case v == m.back || v.ID > len(m.program.Vars):
		return nil
	case v.ID > m.back.ID:
		return m.program.Vars[v.ID-1]
	}
	return m.program.Vars[v.ID]
}

// half returns the only edge of a location, if it is `back!0` or `back?_` as action says.
func (m *resumeMatcher) half(at *model.Location, action model.Action) *model.Edge {
	e := onlyEdge(at, m.namedAfter, nil)
	if e == nil || m.back == nil || e.Action != action || e.InDStep || e.Message.Channel.Var != m.back || e.Message.Copy || len(e.Message.Fields) != 1 {
		return nil
	}
	if f := e.Message.Fields[0]; f.Target != nil || f.Value != nil && !isZero(f.Value) {
		return nil
	}
	return e
}

func (m *resumeMatcher) follow(a, b *model.Edge) error {
	if err := m.matchEdges(a, b); err != nil {
		return err
	}
	if wait := m.half(b.To, model.Receive); wait != nil && a.Action == model.Send {
		m.waiting[b] = true
		m.followSender(a, wait)
		return m.checkMeets(a)
	}
	to, control := b.To, b.Control
	for at, seen := b.To, map[*model.Location]bool{}; b.Control == model.Atomic; {
		if back := m.half(at, model.Send); back != nil {
			to, control = back.To, model.Anyone
		}
		e := onlyEdge(at, m.namedAfter, seen)
		if e == nil || !doesNothing(e) || e.Control != model.Atomic {
			break
		}
		seen[at], at = true, e.To
	}
	m.bridge(a, locationPair{a.To, to}, a.Control, control)
	return nil
}

// followSender goes through the resets and assignments with which a sender goes on once it is resumed.
func (m *resumeMatcher) followSender(send, wait *model.Edge) {
	last, at, before, after := send, locationPair{send.To, wait.To}, model.Anyone, wait.Control
	for seen := map[*model.Location]bool{}; after == model.Atomic; {
		a, b := onlyEdge(at.before, m.visible.named, seen), onlyEdge(at.after, m.namedAfter, seen)
		if b == nil || b.Action != model.Assign || b.InDStep {
			break
		}
		if a != nil && !a.InDStep && m.Statement(a, b) {
			if before == model.Anyone {
				m.joined = append(m.joined, last)
			}
			m.next[m.way] = at
			m.way = way{at, 0}
			last, before, at.before = a, a.Control, a.To
		} else if reset := m.resetOf(b); reset != nil {
			m.resets = append(m.resets, &gap{owner: m.old, lead: last, resets: []*model.Edge{reset}})
		} else {
			break
		}
		seen[b.From], at.after, after = true, b.To, b.Control
	}
	if before == model.Anyone && after == model.Atomic {
		m.joined, before = append(m.joined, last), model.Atomic
	}
	m.bridge(last, at, before, after)
}

// resetOf returns an assignment of a constant to a local, in the variables of the original; or nil.
func (m *resumeMatcher) resetOf(e *model.Edge) *model.Edge {
	if !storesConstant(e) {
		return nil
	}
	reset, target := *e, *e.Stores[0].Target
	if target.Var.Owner == nil || !all(target.Args, func(index *model.Expr) bool { return index.Op == model.OpConst }) {
		return nil
	}
	target.Var, reset.Stores = m.originalOf(target.Var), []model.Store{{Target: &target, Value: e.Stores[0].Value}}
	return &reset
}

func (m *resumeMatcher) check(ctx context.Context, edited *flow.Survey) error {
	if m.back == nil {
		return nil
	}
	return cmp.Or(m.checkNumbers(), m.checkPairs(edited), firstError(m.resets, m.checkResets), m.checkRest(ctx, m.joined...), m.checkMoves(edited))
}

// checkMoves is conditions 12 and 24 for all that Spin does in one move with a resumption. Their general
// tests go by the statements that both models have.
func (m *resumeMatcher) checkMoves(edited *flow.Survey) error {
	merged, locality, failing := mergedUpTo(m.watched(), edited.Program), localityOf(edited.Program), edited.Failing()
	return firstError(edited.Program.Edges(), func(send *model.Edge) error {
		if !m.waiting[send] {
			return nil
		}
		wait := send.To.Edges[0]
		if merged[wait] {
			return m.refuse(invisibleLabel, send.Span, "once `%s` is resumed, Spin merges all up to a place that is watched", send.Text)
		}
		move := following(wait, func(e *model.Edge) bool { return keepsControl(e) || locality.Merges(e) })
		if i := slices.IndexFunc(move, func(e *model.Edge) bool { return failing[e] }); i >= 0 && len(m.visible.dropping) > 0 {
			return m.refuse(sameLateFailures, move[i].Span, "`%s` could drop the run before `%s` fails in only one of the models", m.visible.dropping[0], move[i].Text)
		}
		return nil
	})
}

func (p *proof) checkNumbers() error {
	s := p.survey
	if s.MixesNumbers() || max(len(s.Layout.Channels), p.program.ChannelCount()) >= mostChannels ||
		slices.ContainsFunc(s.Instances, func(in *flow.Instance) bool { return in.Many && len(in.Type.Channels) > 0 }) {
		return p.refuse(unnumbered, startOf(p.program), "the model may use a channel as a number, or have as many as Spin allows")
	}
	return nil
}

// checkPairs proves that one sender waits on the new channel just while its receiver is on the way to
// resume it. The second rendezvous then never blocks, and has no other partner.
func (m *resumeMatcher) checkPairs(edited *flow.Survey) error {
	resumed, into := map[int]bool{}, entries(edited.Program)
	for send := range m.waiting {
		for _, number := range flow.Numbers(edited.At(send.Message.Channel)) {
			resumed[number] = true
		}
	}
	owing := map[*model.Edge]bool{} // after these, the process has a sender to resume
	for _, u := range edited.Traffic() {
		channels := flow.Numbers(u.Channels)
		if u.Looks() || !slices.ContainsFunc(channels, func(n int) bool { return resumed[n] }) {
			continue
		}
		var err error
		switch e := u.Edge; {
		case u.By.Type.Provided != nil:
			err = m.refuse(ungated, e.Span, "the `provided` clause of `%s` can stop it between any two statements", u.By.Type.Name)
		case e.Action == model.Send && !m.waiting[e], !all(channels, func(n int) bool { return resumed[n] }):
			err = m.refuse(paired, e.Span, "`%s` may meet a partner that does not agree on whether the sender is resumed", e.Text)
		case e.Action == model.Receive:
			err = m.checkPrompt(e, owing)
		}
		if err != nil {
			return err
		}
	}
	for _, in := range edited.Instances {
		for _, n := range in.Graph.Nodes {
			at := n.Location
			owes := m.half(at, model.Send) != nil || slices.ContainsFunc(into[at], func(e *model.Edge) bool { return owing[e] })
			if owes && (n == in.Start || !all(into[at], func(e *model.Edge) bool { return owing[e] })) {
				return m.refuse(paired, spanOf(in.Type, at), "the process may come here with no sender to resume")
			}
		}
	}
	return nil
}

// checkPrompt follows a receiver up to where it resumes the sender.
func (m *resumeMatcher) checkPrompt(e *model.Edge, owing map[*model.Edge]bool) error {
	if owing[e] {
		return nil
	}
	if owing[e] = true; !keepsControl(e) {
		return m.refuse(paired, e.Span, "the sender is not resumed after `%s`", e.Text)
	}
	if m.half(e.To, model.Send) != nil {
		return nil
	}
	if !goesOnAlone(e.To) {
		if err := m.refuse(promptly, e.Span, "after `%s`, the receiver may wait or look at other processes before it resumes the sender", e.Text); err != nil {
			return err
		}
	}
	return firstError(e.To.Edges, func(next *model.Edge) error { return m.checkPrompt(next, owing) })
}

// goesOnAlone reports whether a process can always take a step at a location, with no other involved.
func goesOnAlone(at *model.Location) bool {
	return machine.Exhaustive(at.Edges) && all(at.Edges, func(e *model.Edge) bool {
		return e.Message == nil && e.Spawn == nil && !model.OfProcesses.In(e)
	})
}
