package imitate

import (
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// Steers reports whether taking a property out of the text may change Spin's verdict on another.
// Spin reads every claim, checked or not: one that looks at the scheduler turns the reduction off,
// and a remote reference keeps statements from being merged.
func Steers(p *model.Program, property *model.Property) bool {
	rest := *p
	rest.Properties = slices.DeleteFunc(slices.Clone(p.Properties), func(other *model.Property) bool { return other == property })
	counted, rendezvous := countsSteps(&rest), HasRendezvous(p, nil)
	// Other claims that name the same label may be taken out too.
	processes := *p
	processes.Properties = nil
	unwatched := NewLocality(&processes, Declared(&processes), rendezvous)
	// A label on a jump is a state only while something refers to it.
	loses := func(e *model.Edge) bool { return isJump(e) || unwatched.Merges(e) }
	steers := false
	machine.WalkProperty(property, func(e *model.Expr) {
		switch e.Op {
		case model.OpEnabled, model.OpPCValue, model.OpLast, model.OpPriority:
			steers = true
		case model.OpRemoteVar:
			steers = steers || counted || rendezvous
		case model.OpRemoteLabel:
			// A sender can tell whether a process has yet to come to its rendezvous.
			steers = steers || counted || rendezvous && e.Location != nil && slices.ContainsFunc(e.Location.Edges, loses)
		}
	})
	return steers
}

// countsSteps reports whether a process or a property may see a step that changes only locals.
func countsSteps(p *model.Program) bool {
	return Unreduced(p) != "" || hasClause(p) || slices.ContainsFunc(p.Properties, func(property *model.Property) bool {
		timeout := false
		machine.WalkProperty(property, func(e *model.Expr) { timeout = timeout || e.Op == model.OpTimeout })
		return timeout || MayCountSteps(property)
	})
}

// MayCountSteps reports whether a property has the form to count steps: it is a never claim, or a
// formula with X.
func MayCountSteps(p *model.Property) bool { return p.Kind == model.Claim || usesNext(p.Formula) }

func usesNext(f *model.Temporal) bool {
	return f != nil && (f.Op == model.Next || usesNext(f.Left) || usesNext(f.Right))
}

func hasClause(p *model.Program) bool {
	return slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return t.Provided != nil })
}
