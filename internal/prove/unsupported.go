package prove

import (
	"slices"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// Unsupported returns what keeps chanopt from following Spin on a model and these properties of it, or nil.
func Unsupported(m *Model, properties ...string) *Stop {
	for _, property := range m.Program.Properties {
		if !slices.Contains(properties, property.Name) {
			continue
		}
		if stop := DependsOnSearchOrder(m.Program, property); stop != nil {
			return stop
		}
	}
	if caveats := m.Program.Caveats; len(caveats) > 0 {
		return &Stop{Cause: caveats[0].Reason, At: caveats[0].Span}
	}
	var stop *Stop
	for _, t := range m.Program.Proctypes {
		if !slices.ContainsFunc(m.Survey.Instances, func(in *flow.Instance) bool { return in.Type == t }) && m.Survey.Complete {
			continue
		}
		for _, e := range t.Edges {
			if e.Action == model.EmbeddedC && stop == nil {
				stop = &Stop{Cause: embeddedC, At: e.Span}
			}
			if isUndoneWrongly(e) && stop == nil {
				stop = &Stop{At: e.Span, Cause: "this receive stores into a variable that it also reads, so Spin puts the message back wrongly " +
					"when it backtracks; receive into another variable"}
			}
		}
		machine.WalkProctype(t, findC(&stop))
	}
	return stop
}

// DependsOnSearchOrder returns why Spin's verdict is no function of the model's runs, or nil. Spin
// starts no search for a cycle inside an atomic sequence, yet counts an accept label there if the
// next step happens to lead to a state on its stack. Any edit can change which states those are.
func DependsOnSearchOrder(p *model.Program, property *model.Property) *Stop {
	e := p.InnerAccept(property)
	if e == nil {
		return nil
	}
	return &Stop{At: e.Span, Cause: "an accept label inside an atomic sequence may or may not count for " + property.Name +
		", by the order of Spin's search; move it out of the sequence"}
}

// isUndoneWrongly finds a receive that changes what picks its channel or matches a field. To undo it,
// Spin evaluates those with the new value, and then explores states that the model does not have.
func isUndoneWrongly(e *model.Edge) bool {
	if e.Action != model.Receive || e.Message.Copy {
		return false
	}
	wrongly := false
	look := func(x *model.Expr) {
		stores := func(f model.Field) bool { return f.Target != nil && f.Target.Var == x.Var }
		wrongly = wrongly || x.Var != nil && slices.ContainsFunc(e.Message.Fields, stores)
	}
	for _, index := range e.Message.Channel.Args {
		index.Walk(look)
	}
	for _, f := range e.Message.Fields {
		f.Value.Walk(look)
	}
	return wrongly
}

const embeddedC = "embedded C may change what the model does, and is never run"

func findC(stop **Stop) func(*model.Expr) {
	return func(e *model.Expr) {
		if e.Op == model.OpEmbeddedC && *stop == nil {
			*stop = &Stop{Cause: embeddedC, At: e.Span}
		}
	}
}

// ForbidsRendezvous names what makes Spin reject the model if it has a rendezvous; "" if nothing does.
func ForbidsRendezvous(p *model.Program) string {
	forbids := machine.FeaturesOf(p).Priorities
	look := func(e *model.Expr) { forbids = forbids || e.Op == model.OpEnabled || e.Op == model.OpPriority }
	machine.WalkProgram(p, look)
	for _, t := range p.Proctypes {
		for _, e := range t.Unreachable { // Spin goes by the text
			e.Walk(look)
			forbids = forbids || e.Action == model.SetPriority || e.Spawn != nil && e.Spawn.Priority != 0
		}
	}
	switch {
	case forbids:
		return "enabled() or priorities"
	case slices.ContainsFunc(p.Proctypes, opensDStepWithCopy):
		return "a d_step that begins with a receive in < >"
	}
	return ""
}

// opensDStepWithCopy finds the guard for which Spin, given any rendezvous, writes C that does not compile.
func opensDStepWithCopy(t *model.Proctype) bool {
	isCopy := func(e *model.Edge) bool { return e.InDStep && e.Action == model.Receive && e.Message.Copy }
	return slices.ContainsFunc(slices.Concat(t.Start.Edges, t.Unreachable), isCopy) || slices.ContainsFunc(t.Edges, func(e *model.Edge) bool {
		return e.Control != model.Deterministic && slices.ContainsFunc(e.To.Edges, isCopy)
	})
}
