package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// What one transition may have, with all that is merged into it (pangen2.c, MAXMERGE).
const (
	mostSavedValues = 255
	mostMerged      = 256
)

// findLimits finds what Spin's generator has no room for.
func (q *Quirks) findLimits() {
	widest := 0
	for _, c := range structure.Channels(q.program) {
		widest = max(widest, len(c.Fields))
	}
	checkWidth := func(m *model.Message) {
		if m != nil && m.Random && len(m.Fields) > widest {
			q.add(Finding{At: m.Channel.Span, Effect: Rejects, Reason: "Spin writes C that does not compile for a `??` with more fields than any channel has"})
		}
	}
	q.program.Walk(func(e *model.Expr) { checkWidth(e.Message) })
	locality, resets := q.locality(imitate.Declared(q.program)), imitate.DeadResets(q.program)
	for _, t := range q.program.Proctypes {
		for _, e := range slices.Concat(t.Edges, t.Unreachable) {
			checkWidth(e.Message)
			q.checkSpelling(e)
		}
		if e := overflowing(t, locality, resets); e != nil {
			q.add(Finding{At: e.Span, Effect: Rejects, Reason: "Spin merges more into this statement than it can take back, and rejects the model; " +
				"put a label on a statement in the middle"})
		}
		if e := mergedLoop(t, locality); e != nil {
			q.add(Finding{At: e.Span, Effect: Rejects, Reason: "Spin merges this option into one step that returns to its own state, and its verifier " +
				"refuses such a step if it begins with `skip` or `true`; end the option with another `skip`"})
		}
	}
}

// findLostClaims finds the never claims that `pan -N` cannot select. Its table has a place for each claim,
// but is indexed by the distance from the end of the text, where the formulas go (pangen1.c, multi_init).
func (q *Quirks) findLostClaims() {
	count := map[model.PropertyKind]int{}
	for _, c := range q.program.Properties {
		count[c.Kind]++
	}
	for _, c := range q.program.Properties {
		if c.Kind == model.Claim && count[model.Claim]+count[model.Formula] > 1 && c.Followers >= count[model.Claim] {
			q.add(Finding{At: c.Span, Effect: Rejects, Property: c, Reason: "Spin's verifier cannot find `" + c.Name + "` among several claims; move it below the last proctype"})
		}
	}
}

// checkSpelling finds the two statements that Spin knows it cannot take back, and so rejects.
func (q *Quirks) checkSpelling(e *model.Edge) {
	targets := dataflow.Targets(e)
	for i, target := range targets {
		v := target.Var
		var reason string
		switch again := func(x *model.Expr) bool { return x.Op == model.OpVar && x.Var == v }; {
		case e.Action == model.Assign && v.Path[len(v.Path)-1].Len > 0 && again(target.Args[len(target.Args)-1]):
			reason = "Spin rejects a store into an array that is indexed by itself; copy the index to another variable first"
		case !e.InDStep && len(v.Path) == 1 && len(target.Args) == 0 && slices.ContainsFunc(targets[:i], again):
			reason = "Spin rejects a receive with one variable in two fields; receive the first into `_`"
		default:
			continue
		}
		q.add(Finding{At: target.Span, Effect: Rejects, Reason: reason})
	}
}

// overflowing returns a statement that begins too long a run of merged ones, or nil.
func overflowing(t *model.Proctype, l *imitate.Locality, resets machine.Resets) *model.Edge {
	for _, first := range t.Edges {
		saved, steps := 0, 0
		for e := first; !e.InDStep; e = e.To.Edges[0] {
			saved, steps = saved+savedValues(e), steps+1
			if resets != nil && (len(e.Stores) != 1 || e.Stores[0].Value.Op != model.OpConst || e.Stores[0].Value.Value != 0) {
				saved += len(resets[t.ID].AfterEdge[e.ID])
			}
			if saved > mostSavedValues || steps > mostMerged {
				return first
			}
			if !l.Merges(e) || e.To == first.From {
				break
			}
		}
	}
	return nil
}

// mergedLoop returns a skip that leads back to its own location once statements are merged, or nil (pangen2.h, retrans).
func mergedLoop(t *model.Proctype, l *imitate.Locality) *model.Edge {
	for _, first := range t.Edges {
		if first.Action != model.Guard || first.Expr.Op != model.OpConst || first.Expr.Value != 1 || imitate.IsJump(first) {
			continue
		}
		for e, steps := first, 0; l.Merges(e) && steps < mostMerged; steps++ {
			if e = e.To.Edges[0]; e.To == first.From {
				return first
			}
		}
	}
	return nil
}

func savedValues(e *model.Edge) int {
	if e.Action != model.Receive {
		return len(e.Stores)
	}
	saved := 0
	if e.Message.Random || e.Message.Copy {
		saved++
	}
	for _, f := range e.Message.Fields {
		if f.Value == nil {
			saved++
		}
	}
	return saved
}
