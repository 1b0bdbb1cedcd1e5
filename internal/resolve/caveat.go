package resolve

import (
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

func (r *resolver) caveat(span source.Span, reason string) {
	if c := (model.Caveat{Reason: reason, Span: span}); !r.caveats[c] {
		r.caveats[c] = true
		r.program.Caveats = append(r.program.Caveats, c)
	}
}

// checkLocation notes what makes Spin's verifier refuse to start.
func (g *grapher) checkLocation(l *model.Location) {
	elses := 0
	for _, e := range l.Edges {
		if e.InDStep {
			continue
		}
		if e.Action == model.Else {
			if elses++; elses == 2 {
				g.caveat(e.Span, "Spin's verifier refuses a state with more than one `else`")
			}
		}
	}
	if g.role == claimRole {
		return
	}
	for _, m := range g.moves(g.states[l.ID]) {
		if !m.leaf.isConstant(1) {
			continue
		}
		if to, _ := g.after(m.leaf); g.locations[to] == l {
			g.caveat(m.leaf.edge.Span, "Spin's verifier refuses an option that is only `skip` or `true` and returns to its own state")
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

func (n *node) canBlock() bool {
	a := n.edge.Action
	return n.kind == stepNode && (a == model.Send || a == model.Receive || a == model.Guard && !n.isConstant(1))
}
