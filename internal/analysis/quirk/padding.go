package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// findMaskedBits finds the processes of which Spin stores too little. It works out the padding after
// a record of bit-fields without counting the priority (pangen1.c, put_ptype), and so leaves the last
// eight bits out of the state: the locals, or the priority itself if there are none.
func (q *Quirks) findMaskedBits() {
	declared, varies := q.survey.Machine.Uses.Priorities, false
	for _, t := range q.program.Proctypes {
		declared = declared || t.Priority != 0
		for _, e := range slices.Concat(t.Edges, t.Unreachable) {
			varies = varies || e.Action == model.SetPriority || e.Spawn != nil && e.Spawn.Priority != 0
		}
	}
	follows := func(v *model.Var) bool { // the bit-fields, in the record
		return len(v.Path) > 1 || !slices.Contains([]model.Kind{model.Bit, model.Bool, model.Unsigned}, v.Type.Kind)
	}
	for _, t := range q.started {
		if !slices.ContainsFunc(t.Locals, follows) && (varies || declared && len(t.Locals) > 0) {
			q.add(Finding{At: t.Span, Effect: Misreads, Conflates: true, Reason: "in a model with priorities, Spin leaves the priority or the bits of `" + t.Name +
				"` out of its states; give it a local `byte`"})
		}
	}
}
