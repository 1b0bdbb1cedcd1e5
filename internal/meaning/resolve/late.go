package resolve

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// lateArray is an array with an initialiser that is declared after a statement. For the older Spin
// that is a step which sets element 0. The newer sets all elements when the process starts, and
// has no step (spin.y, ivar).
type lateArray struct {
	model.Store
	span source.Span
}

func (a lateArray) isZero() bool { return a.Value.Op == model.OpConst && a.Value.Value == 0 }

const (
	lateCure  = "declare it before the first statement, or leave out the initialiser"
	lateValue = "Spin sets only element 0 of this array, and unless it runs with -o2 it then clears that as dead; " + lateCure
)

// checkLateValues is for a model that only the older Spin takes.
func (r *resolver) checkLateValues() {
	for _, a := range r.lateArrays {
		if !a.isZero() {
			r.caveat(a.span, lateValue)
		}
	}
}

// compareLateArrays notes each late array whose step, in the graph of the older Spin, may change a verdict.
func (r *resolver) compareLateArrays(file *ast.File) {
	if len(r.lateArrays) == 0 {
		return
	}
	watched, eager := watchesSteps(file), r.hasEagerSend()
	for _, a := range r.lateArrays {
		v := a.Target.Var
		if !r.spendLinks(len(v.Owner.Edges), a.span) || !a.isZero() || watched || slices.ContainsFunc(v.Owner.Edges, func(e *model.Edge) bool {
			return len(e.Stores) > 0 && e.Stores[0] == a.Store && (r.isNoticed(e, eager) || followsWrite(e, a.Store))
		}) {
			r.differ(a.span, "sets only element 0 of `"+v.Path[0].Name+"`, in a step here", "every element, when the process starts", lateCure)
		}
	}
}

// isNoticed reports whether anything can tell a process before a step that does nothing from one after it.
func (r *resolver) isNoticed(e *model.Edge, eagerSend bool) bool {
	marked := func(l *model.Location) bool {
		return l.Accept || l.Progress || slices.ContainsFunc(r.remotes, func(remote remoteLabel) bool { return remote.expr.Location == l })
	}
	if len(e.From.Edges) > 1 || e.From.End || marked(e.From) || marked(e.To) {
		return true
	}
	return slices.ContainsFunc(e.To.Edges, func(next *model.Edge) bool {
		blocks := next.Action == model.Guard || next.Message != nil
		return e.InDStep && blocks || eagerSend && next.Action == model.Receive
	})
}

// hasEagerSend reports whether some send, were it a rendezvous, does more than wait for a late receiver.
func (r *resolver) hasEagerSend() bool {
	isSend := func(e *model.Edge) bool { return e.Action == model.Send }
	return slices.ContainsFunc(r.program.Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Edges, func(e *model.Edge) bool {
			return isSend(e) && e.InAtomic || slices.ContainsFunc(e.Yields, isSend)
		})
	})
}

// followsWrite reports whether a run can come to a step after another has written the same variable.
func followsWrite(step *model.Edge, store model.Store) bool {
	v := store.Target.Var
	writes := func(target *model.Expr) bool { return target != nil && target != store.Target && target.Var == v }
	var stack []*model.Location
	for _, e := range v.Owner.Edges {
		if slices.ContainsFunc(e.Stores, func(s model.Store) bool { return writes(s.Target) }) ||
			e.Message != nil && slices.ContainsFunc(e.Message.Fields, func(f model.Field) bool { return writes(f.Target) }) {
			stack = append(stack, e.To)
		}
	}
	seen := make([]bool, len(v.Owner.Locations))
	for ; len(stack) > 0; stack = stack[1:] {
		if l := stack[0]; !seen[l.ID] {
			seen[l.ID] = true
			for _, e := range l.Edges {
				stack = append(stack, e.To)
			}
		}
	}
	return seen[step.From.ID]
}

// watchesSteps reports whether the model may count the steps of a process, see its control state, or hold it back.
func watchesSteps(file *ast.File) (watches bool) {
	file.Inspect(func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Proc:
			watches = watches || n.Kind == ast.Never || n.Provided != nil || n.Priority != nil
		case *ast.Run:
			watches = watches || n.Priority != nil
		case *ast.SetPriority:
			watches = true
		case *ast.Builtin:
			watches = watches || n.Func == ast.Enabled || n.Func == ast.PCValue
		case *ast.Ident:
			watches = watches || n.Name == "_last" || n.Name == "_p" || n.Name == "_priority"
		case *ast.Unary:
			watches = watches || n.Op == ast.Next
		}
		return !watches
	})
	return watches
}
