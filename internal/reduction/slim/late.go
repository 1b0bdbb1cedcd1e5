package slim

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Late moves a guard into the rendezvous that follows it, as a field that the other side matches with
// true. The process then chooses only as it meets its partner: external for internal choice (Hoare 1985).
//
// A run of the original becomes one of the edited model by putting each guard off until its rendezvous,
// and dropping it if there is none. The converse puts the guard back in front.
var Late = &Edit{
	kind: "late", reason: "a choice is only put off until the rendezvous that it leads to",
	find: (*writer).proposeLateChoices, handshakes: func(m *matcher) handshakes { return &lateMatcher{matcher: m} },
}

// lateMatcher reads the fields that were added to messages.
type lateMatcher struct {
	*matcher
	added   map[int]int // by Channel.ID: how many fields it has gained
	options []lateOption
	// extra are the fields that each send or receive of the edited model has gained.
	extra map[*model.Edge][]model.Field
	// guards are those of the original that each has taken in, or nil.
	guards map[*model.Edge]*model.Edge
}

// lateOption is a guard of the original, and the statement of the edited model that has taken it in.
type lateOption struct {
	owner         *model.Proctype
	guard, edited *model.Edge
}

// guarded returns the send or receive that alone follows a guard, or nil.
func guarded(guard *model.Edge) *model.Edge {
	if guard.Action != model.Guard || guard.Implicit || guard.Jump != model.NoJump || len(guard.To.Edges) != 1 || guard.To.Edges[0].Message == nil {
		return nil
	}
	return guard.To.Edges[0]
}

func (m *lateMatcher) declared(after *model.Program) *model.Program {
	m.added, m.extra, m.guards = map[int]int{}, map[*model.Edge][]model.Field{}, map[*model.Edge]*model.Edge{}
	m.fields = func(a, b *model.Channel) bool {
		m.added[b.ID] = len(b.Fields) - len(a.Fields)
		return m.added[b.ID] >= 0 && slices.EqualFunc(a.Fields, b.Fields[:len(a.Fields)], func(x, y model.Type) bool {
			return x == y || x.Kind <= model.Byte && y.Kind <= model.Byte && x.Bits == y.Bits // a lone bit is a byte
		})
	}
	return after
}

func (m *lateMatcher) follow(a, b *model.Edge) error {
	if b.Message == nil {
		return plainHandshakes{m.matcher}.follow(a, b)
	}
	var guard *model.Edge
	plain := *b
	if op := guarded(a); op != nil {
		if len(a.Yields)+len(op.Yields)+len(b.Yields) > 0 || a.InDStep || a.Escape {
			return m.refuse(onlyEdits, b.Span, "a guard beside an escape or in a d_step cannot move into `%s`", b.Text)
		}
		m.options, guard, a = append(m.options, lateOption{m.old, a, b}), a, op
	}
	if other, met := m.guards[b]; met && other != guard {
		if err := m.refuse(gateFields, b.Span, "the original comes to `%s` also without this guard", b.Text); err != nil {
			return err
		}
	}
	if m.guards[b] = guard; a.Message != nil && len(a.Message.Fields) <= len(b.Message.Fields) {
		message := *b.Message
		message.Fields, m.extra[b] = b.Message.Fields[:len(a.Message.Fields)], b.Message.Fields[len(a.Message.Fields):]
		plain.Message = &message
	}
	return plainHandshakes{m.matcher}.follow(a, &plain)
}

func (m *lateMatcher) check(ctx context.Context, edited *flow.Survey) error {
	j := m.newLateJudge(ctx)
	for _, o := range m.options {
		j.late[o.guard] = true
	}
	impatient, failing, mayFail := impatience(edited), edited.Failing(), ranges.Anywhere(edited).MayFail
	return cmp.Or(m.checkGates(edited), firstError(m.options, func(o lateOption) error {
		b := o.edited
		// The channel and the fields are now evaluated even if the guard is false.
		if model.Outside.In(guarded(o.guard)) || edited.At(b.Message.Channel).Has(0) || failing[b] && mayFailUnmatched(b.Message, mayFail) {
			if err := m.refuse(noFault, b.Span, "`%s` may be an error where the guard is false", b.Text); err != nil {
				return err
			}
		}
		return cmp.Or(j.checkGuard(o.owner, o.guard), j.checkWait(o.guard), firstError(b.From.Edges, func(e *model.Edge) error {
			if e.Action == model.Receive && slices.ContainsFunc(sendersOn(edited, e), impatient) {
				return m.refuse(unmissedChoice, e.Span, "a sender can tell whether `%s` is ready, and it would be so for longer", e.Text)
			}
			return nil
		}))
	}))
}

// mayFailUnmatched tests what is evaluated of a message before it is known to pass.
func mayFailUnmatched(m *model.Message, mayFail func(*model.Expr) bool) bool {
	return mayFail(m.Channel) || slices.ContainsFunc(m.Fields, func(f model.Field) bool { return mayFail(f.Value) })
}

// checkGates proves that two sides match in the added fields just if the guards of both are true.
func (m *lateMatcher) checkGates(edited *flow.Survey) error {
	type gate struct{ channel, field int }
	sides := map[gate]model.Action{}
	return firstError(edited.Traffic(edited.Program.Properties...), func(u *flow.Site) error {
		channels, extra, guard := edited.Declared(u.Channels), m.extra[u.Edge], m.guards[u.Edge]
		if u.Looks() {
			extra, guard = nil, nil
		}
		wanted := guard != nil && !doesNothing(guard)
		fits := all(channels, func(c *model.Channel) bool {
			if m.added[c.ID] == 0 && guard == nil {
				return len(extra) == 0
			}
			return c.Capacity == 0 && !u.Looks() && len(extra) == m.added[c.ID] && machine.Misuse(u.Edge.Message, u.Edge, c, 0) == machine.NoFault
		})
		for i, f := range extra {
			if f.Value != nil && f.Value.Op == model.OpConst && f.Value.Value == 1 {
				continue
			}
			fits, wanted = fits && guard != nil && m.isTruthOf(guard.Expr, f.Value), false
			for _, c := range channels {
				side, taken := sides[gate{c.ID, i}]
				sides[gate{c.ID, i}], fits = u.Edge.Action, fits && (!taken || side == u.Edge.Action)
			}
		}
		if !fits || wanted {
			return m.refuse(gateFields, u.Span(), "the fields that were added here do not say just that the guards of a rendezvous are true")
		}
		return nil
	})
}

// isTruthOf reports whether an expression of the edited model is 1 if a guard is true, and else 0.
func (m *lateMatcher) isTruthOf(guard, value *model.Expr) bool {
	if isBoolean(guard) {
		return m.Expr(guard, value)
	}
	return value != nil && value.Op == model.OpNe && m.Expr(guard, value.Args[0]) && isZero(value.Args[1])
}

func isBoolean(e *model.Expr) bool {
	return e.Op == model.OpNot || e.Op >= model.OpEq && e.Op <= model.OpOr
}

// lateJudge tests the conditions that are facts about the original.
type lateJudge struct {
	*proof
	late    map[*model.Edge]bool // the guards that move
	into    map[*model.Location][]*model.Edge
	written []bitset.Set
	mayFail func(*model.Expr) bool
	// timeouts is set if the model has a timeout, and endsCount if an end of a run may not be lost.
	timeouts, endsCount bool
}

func (p *proof) newLateJudge(ctx context.Context) *lateJudge {
	j := &lateJudge{
		proof: p, late: map[*model.Edge]bool{}, into: entries(p.program), mayFail: ranges.Anywhere(p.survey).MayFail,
		written: p.touchedByOthers(func(arc *flow.Arc) []machine.Range { return arc.Writes }), timeouts: model.OpTimeout.In(p.program),
	}
	labelled := slices.ContainsFunc(p.program.Edges(), func(e *model.Edge) bool { return e.From.Accept || e.To.Accept })
	j.endsCount = j.timeouts || !p.setting.OnlyGains && slices.ContainsFunc(p.visible.properties, func(property *model.Property) bool {
		if claim, _ := p.model.Claim(ctx, property); claim != nil {
			return !claim.Safety || labelled
		}
		return property.Kind != model.Assertions && (property.Kind != model.Deadlock || !p.setting.LosesDeadlocks)
	})
	return j
}

// checkGuard proves that a guard may be put off, unseen.
func (j *lateJudge) checkGuard(owner *model.Proctype, guard *model.Edge) error {
	switch {
	case owner.Provided != nil:
		return j.refuse(ungated, guard.Span, "the `provided` clause of `%s` can stop it between any two statements", owner.Name)
	case j.visible.hasLabel(guard.From) || j.visible.hasLabel(guard.To):
		return j.refuse(invisibleLabel, guard.Span, "a label is watched here, and would be left at another time")
	case slices.ContainsFunc(j.into[guard.From], keepsControl) || j.asked[guard] != 0:
		return j.refuse(freeChoice, guard.Span, "whether `%s` is executable decides more than whether it is taken", guard.Text)
	case guard.Spawn != nil || model.Outside.In(guard):
		return j.refuse(stableGuard, guard.Span, "`%s` looks at a channel or at other processes, or starts one", guard.Text)
	}
	return firstError(j.arcs[guard], func(s step) error {
		if slot, shared := firstIn(j.written[s.in.Index], s.Reads); shared {
			return j.refuse(stableGuard, guard.Span, "another process writes `%s`", j.survey.Layout.Slots[slot].Var.Name)
		}
		if s.MayFail && j.mayFail(guard.Expr) {
			return j.refuse(noFault, guard.Span, "`%s` may be an error", guard.Text)
		}
		return nil
	})
}

// checkWait proves that where the original waits behind a guard, the edited model waits at the choice.
// If an end may be lost, it is enough that a wait at the choice is no worse.
func (j *lateJudge) checkWait(guard *model.Edge) error {
	if guard.From.End != guard.To.End && (j.endsCount || guard.To.End) {
		return j.refuse(sameLabels, guard.Span, "it is a valid end to wait either before or after `%s`, and not both", guard.Text)
	}
	if !j.endsCount {
		return nil
	}
	return firstError(j.arcs[guard], func(s step) error {
		return firstError(s.From.Arcs, func(arc *flow.Arc) error {
			other := arc.Edge
			switch {
			case other == guard, other.Action == model.Guard && machine.Disjoint(guard.Expr, other.Expr):
			case j.late[other] && j.blockTogether(guarded(guard), guarded(other)):
			// Before a timeout the original must take a guard that is true, and so loses a bare option.
			case other.Message != nil && !j.timeouts && j.blockTogether(guarded(guard), other):
			default:
				return j.refuse(waitsAlike, guard.Span, "the process may wait for ever after `%s`, while `%s` would be executable", guard.Text, other.Text)
			}
			return nil
		})
	})
}

// blockTogether reports whether two sends, or two receives, of one process have the same partners.
func (j *lateJudge) blockTogether(a, b *model.Edge) bool {
	x, y := a.Message, b.Message
	if a.Action != b.Action || !model.Same(x.Channel, y.Channel) || len(x.Fields) != len(y.Fields) {
		return false
	}
	for i := range x.Fields {
		matches := func(u *flow.Site) bool {
			return u.Does(model.Receive) && (i >= len(u.Message().Fields) || u.Message().Fields[i].Value != nil)
		}
		if !model.Same(x.Fields[i].Value, y.Fields[i].Value) &&
			(a.Action == model.Receive || slices.ContainsFunc(j.channelsAt(a), func(n int) bool { return j.traffic.Find(n, matches) != nil })) {
			return false
		}
	}
	return true
}
