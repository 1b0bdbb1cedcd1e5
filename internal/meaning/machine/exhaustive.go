package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// The ways in which two integers can compare, as a set.
const (
	less = 1 << iota
	equal
	greater
	anyOrder = less | equal | greater
)

type comparison struct {
	left, right *model.Expr
	orders      int
}

var zero = &model.Expr{Op: model.OpConst}

// Exhaustive reports whether, whatever the values are, one of these edges of a location is
// executable, or one that they yield to: there is an else or a statement that cannot block,
// or the guards cover every order of the same two operands.
func Exhaustive(edges []*model.Edge) bool {
	var seen []comparison
next:
	for _, e := range edges {
		if e.Action == model.Send || e.Action == model.Receive {
			continue
		}
		if e.Action != model.Guard || e.Expr.Op == model.OpNextPid || e.Expr.Op == model.OpConst && e.Expr.Value != 0 {
			return true
		}
		left, right, orders := asComparison(e.Expr)
		for i := range seen {
			if c := &seen[i]; model.Same(c.left, left) && model.Same(c.right, right) {
				if c.orders |= orders; c.orders == anyOrder {
					return true
				}
				continue next
			}
		}
		seen = append(seen, comparison{left, right, orders})
	}
	return false
}

func asComparison(e *model.Expr) (left, right *model.Expr, orders int) {
	switch e.Op {
	case model.OpNot:
		left, right, orders = asComparison(e.Args[0])
		return left, right, anyOrder &^ orders
	case model.OpEq:
		orders = equal
	case model.OpNe:
		orders = less | greater
	case model.OpLt:
		orders = less
	case model.OpLe:
		orders = less | equal
	case model.OpGt:
		orders = greater
	case model.OpGe:
		orders = greater | equal
	default:
		return e, zero, less | greater
	}
	return e.Args[0], e.Args[1], orders
}

// MayBlock reports whether a process may be unable to move at a location. It errs towards true.
func (m *Machine) MayBlock(t *model.Proctype, at *model.Location) bool {
	return t.Provided != nil || m.Uses.Priorities || !Exhaustive(at.Edges)
}

// MayRest reports whether another process may move after an edge, given whether its process may block
// there and whether its channel may be a rendezvous. It errs towards true if those do. In a d_step
// either is a fatal error, after which nothing moves.
func MayRest(e *model.Edge, mayBlock, rendezvous bool) bool {
	return e.Control == model.Anyone || e.Control == model.Atomic && mayBlock || rendezvous && e.Action == model.Send && !e.InDStep
}

// Askers are what may ask whether a statement is executable, and act on the answer.
type Askers uint8

// The askers.
const (
	ByRival     Askers = 1 << iota // an else, the body of an unless, or a later option of a d_step
	ByAtomic                       // which loses control if it blocks
	ByDStep                        // for which that is an error
	ByScheduler                    // priorities, enabled or a D_proctype
)

// Asked returns the statements whose being blocked may decide something else (rule R3). It errs by
// having too many.
func Asked(p *model.Program) map[*model.Edge]Askers {
	asked, scheduled := map[*model.Edge]Askers{}, FeaturesOf(p).Priorities || model.OpEnabled.In(p)
	for _, t := range p.Proctypes {
		within := make([]Askers, len(t.Locations))
		for _, e := range t.Edges {
			within[e.To.ID] |= [...]Askers{model.Atomic: ByAtomic, model.Deterministic: ByDStep}[e.Control]
			for _, rival := range e.Yields {
				asked[rival] = ByRival
			}
		}
		for _, e := range t.Edges {
			if asked[e] |= within[e.From.ID]; scheduled || t.Deterministic {
				asked[e] |= ByScheduler
			}
		}
	}
	return asked
}
