package resolve

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

func (r *resolver) caveat(span source.Span, reason string) {
	r.addCaveat(model.Caveat{Reason: reason, Span: span})
}

func (r *resolver) refusal(span source.Span, reason string) {
	r.addCaveat(model.Caveat{Reason: reason, Span: span, Refused: true})
}

// ignore notes text that has no effect, though it looks as if it had.
func (r *resolver) ignore(span source.Span, reason string) {
	if key := (errorKey{span.Range(), reason}); !r.noted[key] {
		r.noted[key], r.program.Ignored = true, append(r.program.Ignored, model.Caveat{Reason: reason, Span: span})
	}
}

func (r *resolver) addCaveat(c model.Caveat) {
	if !r.caveats[c] {
		r.caveats[c] = true
		r.program.Caveats = append(r.program.Caveats, c)
	}
}

// checkStates looks, as Spin's verifier does, at unreachable states too.
func (g *grapher) checkStates() {
	for _, n := range g.nodes {
		if n.dstep == nil && n.kind != unlessNode && n.next != nil && !g.stopped {
			g.checkMoves(n, g.moves(n))
		}
	}
}

// checkMoves notes what makes Spin's verifier refuse to start, or lose the priority of an escape.
func (g *grapher) checkMoves(n *node, moves []move) {
	elses := 0
	for i, m := range moves {
		e := &m.leaf.edge
		switch {
		case e.Action == model.Else:
			if elses++; elses == 2 {
				g.refusal(e.Span, "Spin's verifier refuses a state with more than one `else`")
			}
		case e.Action == model.Send:
			if m.escape != nil && i > 0 && moves[i-1].escape == m.escape {
				g.addCaveat(model.Caveat{
					Reason: "if this send is a rendezvous that finds no receiver, Spin forgets that another option of the escape pre-empts the body",
					Span:   e.Span, WithRendezvous: true,
				})
			}
		case m.leaf.isConstant(1) && g.role != claimRole:
			if to, _ := g.after(m.leaf); to == n {
				g.refusal(e.Span, "Spin's verifier refuses an option that is only `skip` or `true` and returns to its own state")
			}
		}
	}
}

// checkLast notes a read of _last that Spin may merge into the statement before. pan sets _last only
// after the whole merged step, so the read sees whoever moved before that.
func (g *grapher) checkLast() {
	for _, from := range g.proctype.Locations {
		for _, before := range from.Edges {
			if before.Control != model.Atomic || len(before.To.Edges) != 1 || g.states[before.To.ID].kind == dstepNode {
				continue
			}
			e := before.To.Edges[0]
			if (e.Action == model.Assign || e.Action == model.Assert || e.Action == model.SetPriority) && model.OpLast.In(e) {
				g.caveat(e.Span, "Spin may merge this statement into the one before, and `_last` is then still the process that moved before that; put the statement in a d_step")
			}
		}
	}
}

// checkDStep notes a d_step whose first choice Spin misjudges: to see whether it can start,
// Spin looks only at the options that begin with a condition, a send or a receive.
func (g *grapher) checkDStep(n *node) {
	first := n.parts[0].opening()
	for first.kind == blockNode {
		first = first.parts[0].opening()
	}
	if first.edge.Action != model.Assign && !asksForOffer(first) && g.role == processRole {
		g.addCaveat(model.Caveat{
			Reason: "Spin may run this d_step between the two halves of a rendezvous; begin it with `skip`", Span: n.edge.Span, WithRendezvous: true,
		})
	}
	if first.kind != choiceNode {
		return
	}
	var seen, overlooked, certain bool
	for _, option := range first.parts {
		guard := option.opening()
		for _, leaf := range g.leaves(guard) {
			switch {
			case guard.kind == blockNode:
				overlooked = true
				seen = seen || leaf.canBlock()
			case leaf.edge.Action == model.Else || leaf.isConstant(1):
				certain = true
			case leaf.canBlock():
				seen = true
			default:
				overlooked = true
			}
		}
	}
	if seen && overlooked && !certain {
		g.caveat(first.edge.Span, "Spin decides whether this d_step can start from only those options that begin with a condition, a send or a receive")
	}
}

// asksForOffer reports whether Spin, before it enters a d_step by n, tests that no rendezvous is half
// done (dstep.c, CollectGuards).
func asksForOffer(n *node) bool {
	if n.kind != choiceNode {
		return n.canBlock() || n.isConstant(1) || n.edge.Action == model.Else
	}
	return slices.ContainsFunc(n.parts, func(option *sequence) bool {
		first := option.opening()
		if first.kind == blockNode && first.parts[0].first.kind == choiceNode {
			first = first.parts[0].first
		}
		return asksForOffer(first)
	})
}

func (n *node) canBlock() bool {
	a := n.edge.Action
	return n.kind == stepNode && (a == model.Send || a == model.Receive || a == model.Guard && !n.isConstant(1))
}
