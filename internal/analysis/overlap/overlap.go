// Package overlap says what one process may do while another stands at a node: "may happen in
// parallel". It knows of locks, of turn variables, and of processes that have not started or have all
// ended. Every answer errs towards "may".
package overlap

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Overlap is that relation for a complete survey, under the declared structure. It is immutable.
//
// A process stands at a node while it rests there. At a node that it passes in control, it stands
// for the state in which that move began.
type Overlap struct {
	locks []*lock
	// company are, by instance, the nodes at which there may be another process.
	company []nodeSet
	// started are, by instance, the nodes of its parent at which it may exist; nil for all.
	started []nodeSet
}

type nodeSet []bool // by ID

// New analyses a survey. With lossy, a send to a full channel does not wait. Once the context has ended, it finds no more locks.
func New(ctx context.Context, s *flow.Survey, lossy bool) *Overlap {
	o := &Overlap{locks: findLocks(ctx, s, lossy), started: make([]nodeSet, len(s.Instances))}
	adopted := map[*flow.Instance]bool{}
	for _, in := range s.Instances {
		spawned, withCompany := map[*flow.Instance][]*flow.Node{}, []*flow.Node{in.Start}
		for _, arc := range in.Graph.Arcs {
			if child := in.Child(arc); child != nil {
				spawned[child], withCompany = append(spawned[child], arc.To), append(withCompany, arc.To)
				adopted[child] = adopted[child] || child.Parent != in || in.Many
			}
		}
		o.company = append(o.company, reached(in, withCompany, func(arc *flow.Arc) bool { return !waitsForAll(arc.Edge) }))
		for child, nodes := range spawned {
			o.started[child.Index] = reached(in, nodes, func(*flow.Arc) bool { return true })
		}
	}
	for child, is := range adopted {
		if is {
			o.started[child.Index] = nil
		}
	}
	return o
}

// waitsForAll reports the guard _nr_pr == 1.
func waitsForAll(e *model.Edge) bool {
	return e.Action == model.Guard && e.Expr.Op == model.OpEq && slices.ContainsFunc(e.Expr.Args, func(x *model.Expr) bool { return x.Op == model.OpProcessCount }) &&
		slices.ContainsFunc(e.Expr.Args, func(x *model.Expr) bool { return x.Op == model.OpConst && x.Value == 1 })
}

func reached(in *flow.Instance, pending []*flow.Node, passes func(*flow.Arc) bool) nodeSet {
	set := make(nodeSet, len(in.Graph.Nodes))
	for ; len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !set[n.ID] {
			set[n.ID] = true
			for _, arc := range n.Arcs {
				if passes(arc) {
					pending = append(pending, arc.To)
				}
			}
		}
	}
	return set
}

// Takes reports whether another process, of the instance other, may take an arc while one stands at a node.
func (o *Overlap) Takes(in *flow.Instance, at *flow.Node, other *flow.Instance, arc *flow.Arc) bool {
	return o.coexist(in, at, other, arc.From) &&
		!slices.ContainsFunc(o.locks, func(l *lock) bool { return l.stands[in.Index][at.ID]&l.takes[other.Index][arc.ID] == 0 })
}

// Meets reports whether two processes may stand at two nodes at once.
func (o *Overlap) Meets(in *flow.Instance, at *flow.Node, other *flow.Instance, there *flow.Node) bool {
	return o.coexist(in, at, other, there) &&
		!slices.ContainsFunc(o.locks, func(l *lock) bool { return l.stands[in.Index][at.ID]&l.stands[other.Index][there.ID] == 0 })
}

// Locks names the locks: each by the ID of a global and an element, or by -1 and the ID of a channel.
func (o *Overlap) Locks() (names [][2]int) {
	for _, l := range o.locks {
		names = append(names, l.name)
	}
	return names
}

// RestsOn reports whether the answers may depend on the capacity of a channel.
func (o *Overlap) RestsOn(number int) bool {
	return slices.ContainsFunc(o.locks, func(l *lock) bool { return l.channel == number })
}

func (o *Overlap) coexist(in *flow.Instance, at *flow.Node, other *flow.Instance, there *flow.Node) bool {
	return (in != other || in.Many) && o.company[in.Index][at.ID] && o.company[other.Index][there.ID] &&
		o.mayExist(other, in, at) && o.mayExist(in, other, there)
}

// mayExist reports false if a process is sure to be started by another, or by its offspring, only after a node.
func (o *Overlap) mayExist(child, in *flow.Instance, at *flow.Node) bool {
	for ; o.started[child.Index] != nil; child = child.Parent {
		if child.Parent == in {
			return o.started[child.Index][at.ID]
		}
	}
	return true
}
