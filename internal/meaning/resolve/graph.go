package resolve

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// grapher turns the reachable nodes of a body into locations and edges. Both are numbered
// breadth first, so their numbers depend on the statements alone.
type grapher struct {
	flow
	states []*node // by Location.ID
	used   map[*node]bool
}

// buildGraph fills in the graph of the body's proctype.
func (b *body) buildGraph() {
	if b.stopped || !b.checkJumps() {
		return
	}
	g := grapher{
		flow: flow{b, map[*node][]*node{}, map[*node][]move{}, map[landing]*node{}},
		used: map[*node]bool{},
	}
	g.spreadMarks()
	b.proctype.Start = g.location(g.land(b.first, false))
	for i := 0; i < len(g.states) && !b.stopped; i++ {
		g.expand(g.states[i])
	}
	g.checkStates()
	g.checkDSteps()
	g.checkLast()
	b.proctype.Final = g.location(b.final)
	b.proctype.Final.End, b.proctype.Death = true, b.transition(b.final)
	g.recordText()
}

func (g *grapher) location(n *node) *model.Location {
	if l := g.locations[n]; l != nil {
		return l
	}
	l := &model.Location{ID: len(g.states), SpinState: n.number, Compound: n.isCompound() || n.kind == dstepNode}
	if n.dstep == nil {
		l.End, l.Accept, l.Progress = n.marks&endMark != 0, n.marks&acceptMark != 0, n.marks&progressMark != 0
	}
	g.locations[n] = l
	g.states = append(g.states, n)
	g.proctype.Locations = append(g.proctype.Locations, l)
	return l
}

// expand gives the location of n its edges.
func (g *grapher) expand(n *node) {
	from := g.locations[n]
	switch {
	case n.kind == finalNode:
	case n.dstep != nil:
		g.addOrdered(from, n, nil)
	default:
		g.addMoves(from, g.moves(n))
	}
}

// addMoves adds the moves of a state. Each yields to the escapes of higher priority, and an
// else to all that Spin tries before it: not to the later options of an enclosing choice.
func (g *grapher) addMoves(from *model.Location, moves []move) {
	outranking := 0
	for i, m := range moves {
		if g.stopped {
			return
		}
		before := len(from.Edges)
		if i > 0 && m.escape != moves[i-1].escape {
			outranking = before
		}
		yields := from.Edges[:outranking]
		if beginsWithElse(m.leaf) {
			yields = from.Edges
		}
		if m.leaf.kind == dstepNode {
			g.checkDStep(m.leaf)
			g.addOrdered(from, m.leaf.parts[0].opening(), yields)
		} else {
			g.addEdge(from, m.leaf, yields, nil)
		}
		for _, e := range from.Edges[before:] {
			e.Escape = m.escape != nil
		}
	}
}

func beginsWithElse(n *node) bool {
	for n.kind == dstepNode || n.kind == blockNode {
		n = n.parts[0].first
	}
	return n.edge.Action == model.Else
}

// addOrdered adds the first statements of n, which is inside a d_step: each yields to those before it.
func (g *grapher) addOrdered(from *model.Location, n *node, yields []*model.Edge) {
	yields = slices.Clone(yields)
	var add func(n, stuck *node)
	add = func(n, stuck *node) {
		if !n.isCompound() {
			if !g.stopped {
				yields = append(yields, g.addEdge(from, n, yields, stuck))
			}
			return
		}
		for _, part := range n.parts {
			first := part.opening()
			add(first, stuck)
			// Spin does not come back out of an option that begins with a block or a choice:
			// if that blocks, so does the d_step.
			if stuck == nil && first.isCompound() {
				stuck = g.deadEnd(first)
			}
		}
	}
	add(n, nil)
}

// deadEnd returns a state in which a d_step blocks at the first statement of n.
func (g *grapher) deadEnd(n *node) *node {
	for n.isCompound() {
		n = n.parts[0].opening()
	}
	end := newNode(stepNode, n.region, n.edge.Text, n.edge.Span)
	end.edge.Expr, end.next, end.number = constant(0, n.edge.Span), end, n.number
	return end
}

// addEdge adds the statement of a leaf. It leads to stuck, if that is given.
func (g *grapher) addEdge(from *model.Location, leaf *node, yields []*model.Edge, stuck *node) *model.Edge {
	g.spendParts(1, g.proctype.Span)
	g.spend(len(yields))
	e := g.statement(leaf)
	e.ID, e.From = len(g.proctype.Edges), from
	if len(yields) > 0 {
		e.Yields = slices.Clip(yields)
	}
	switch {
	case stuck != nil:
		e.To, e.Control = g.location(stuck), model.Deterministic
	case leaf.kind == finalNode:
		e.To = g.location(leaf)
		g.caveat(leaf.edge.Span, "an escape jumps straight to the end of the process, which Spin then lets die in the same step")
	default:
		to, control := g.after(leaf)
		e.To, e.Control = g.location(to), control
	}
	g.used[leaf] = true
	from.Edges = append(from.Edges, e)
	g.proctype.Edges = append(g.proctype.Edges, e)
	return e
}

// statement returns a new edge that does what the leaf does.
func (g *grapher) statement(leaf *node) *model.Edge {
	e := leaf.edge
	e.InAtomic, e.InDStep, e.Block = leaf.atomic, leaf.dstep != nil, leaf.block
	e.Transition = g.transition(cmp.Or(leaf.dstep, leaf))
	return &e
}

// recordText notes what became of the labels and of the statements without an edge.
func (g *grapher) recordText() {
	for _, l := range g.labels {
		at := g.locations[l.node]
		if at != nil {
			at.Labels = append(at.Labels, l.name)
		}
		g.proctype.Labels = append(g.proctype.Labels,
			&model.Label{Name: l.name, Location: at, OnGuard: l.node.guard, Span: l.span})
	}
	for _, n := range g.nodes {
		if n.kind == stepNode && !g.used[n] && n.next != nil {
			e := g.statement(n)
			e.ID = -1
			g.proctype.Unreachable = append(g.proctype.Unreachable, e)
		}
	}
}
