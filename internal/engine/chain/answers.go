package chain

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/text/source"
)

// answers returns those of a chain that was found. Preservation is transitive.
func (c *comparison) answers(ctx context.Context, a *attempt) (answers []prove.Answer) {
	for _, name := range a.properties {
		answers = append(answers, c.answer(a, name))
	}
	if c.fairness == prove.UnfairOnly {
		return answers
	}
	hearing := c.Initial.HearsFairness(ctx, a.properties) // no edit changes which those are
	if len(hearing) == 0 || c.proveFairly(ctx, a, hearing) {
		return answers
	}
	r := c.Request
	r.Properties = hearing
	for _, fair := range prove.SearchFairly(ctx, r) {
		plain := &answers[slices.Index(a.properties, fair.Property)]
		switch {
		case fair.Holds:
			plain.Reason += "; and it holds without fairness, so also with it"
			continue
		case fair.Result != prove.Unknown && !c.allows(prove.Verdict):
			stop := &prove.Stop{Cause: "under weak fairness only verdict settles it"}
			fair.Answer = prove.Answer{Property: fair.Property, Result: prove.Unknown, Reason: stop.Cause, Stop: stop}
		}
		if c.fairness == prove.FairOrNot {
			fair.Answer = prove.Joined(*plain, fair.Answer)
		}
		*plain = fair.Answer
	}
	return answers
}

// proveFairly proves each step again, under weak fairness.
func (c *comparison) proveFairly(ctx context.Context, a *attempt, properties []string) bool {
	share, release := budget.WithShare(ctx, 1, 2)
	defer release()
	return !slices.ContainsFunc(a.steps, func(s *step) bool { return c.prove(share, s, properties, true) != nil })
}

// answer names the weightiest of a property's proofs.
func (c *comparison) answer(a *attempt, property string) prove.Answer {
	var proofs []prove.Answer
	var kinds []string
	if a.replayed != nil {
		proofs = slices.Clone(a.replayed.Answers)
		for _, made := range a.replayed.Alterations {
			if made.OfStatements {
				kinds = append(kinds, string(made.Kind))
			}
		}
	}
	for _, s := range a.steps {
		if proofs = append(proofs, s.proofs[0].Answers...); s.Prover != nil && len(s.edits) > 0 && s.edits[0].class != layout {
			kinds = append(kinds, string(s.kind))
		}
	}
	proofs = slices.DeleteFunc(proofs, func(proof prove.Answer) bool { return proof.Property != property })
	weight := func(proof prove.Answer) int {
		return slices.Index([]prove.Method{prove.Fits, prove.Edit, prove.Reorder, prove.Effect}, proof.Method)
	}
	weightiest := slices.MaxFunc(proofs, func(x, y prove.Answer) int { return weight(x) - weight(y) })
	answer := prove.Answer{Property: property, Result: prove.Preserved, Method: weightiest.Method, Reason: weightiest.Reason}
	for _, proof := range proofs {
		answer.Nodes += proof.Nodes
	}
	slices.Sort(kinds)
	kinds = slices.Compact(kinds)
	conditions := "each edit meets the conditions of its kind: " + english.WordSeries(kinds, "and")
	switch {
	case len(kinds) == 0 && answer.Method == prove.Edit:
		answer.Reason = "the models differ in braces that change nobody's control"
	case len(kinds) > 1 && answer.Method == prove.Edit:
		answer.Reason = conditions
	case len(kinds) > 0 && answer.Method != prove.Edit:
		answer.Reason += "; and " + conditions
	}
	if c.OnlyGains {
		answer.Result = prove.ViolationsAreReal
	}
	return answer
}

// obstacle returns the most telling of those at the furthest dead end, or nil. An edit that only waits
// for one of another kind is refused for differing by more than its own.
func (a *attempt) obstacle() *obstacle {
	if a.stuck == nil || len(a.stuck.obstacles) == 0 {
		return nil
	}
	rank := func(o *obstacle) int {
		switch {
		case o.edit != nil && o.edit.doubtful:
			return 0
		case o.misfit && o.kind == Structure:
			return 1
		case o.misfit || o.Condition == "1":
			return 3
		}
		return 2
	}
	return slices.MinFunc(a.stuck.obstacles, func(x, y *obstacle) int { return rank(x) - rank(y) })
}

// isForeign reports whether what was not proved is no edit at all.
func (a *attempt) isForeign(o *obstacle) bool {
	if o == nil || o.edit == nil {
		return o != nil && o.misfit
	}
	isJump := o.edit.class != ofProcesses && !strings.Contains(o.edit.text, "{") && (o.edit.class == fuse || o.edit.class == cut)
	return o.misfit && o.kind == Structure || o.edit.doubtful || isJump && o.Condition == "1" ||
		o.edit.class == ofProcesses && slices.Contains([]string{"", "1", "C1", "N1"}, o.Condition)
}

// misfit returns the error for a difference that is no edit. That of the alignment is for the first of any kind.
func (d *diff) misfit(first error, o *obstacle) error {
	if d.count(func(e *edit) bool {
		return e.class != foreign && e.class != structure && e.class != ofProcesses && !e.doubtful
	}) == 0 {
		return first
	}
	if o != nil && o.misfit && o.kind == Structure {
		return source.Errorf(d.inUsersText(o.At), "%s", o.Cause)
	}
	i := slices.IndexFunc(d.edits, func(e *edit) bool { return e.class == foreign || o != nil && e == o.edit })
	if i < 0 {
		return first
	}
	return source.Errorf(d.edits[i].at, "the models differ in more than their channels, and no edit that can be proved accounts for `%s`", d.edits[i].text)
}

func (c *comparison) unknown(ctx context.Context, property string, a *attempt) prove.Answer {
	stop := prove.Stop{Cause: "no order was found in which the edits can be proved"}
	reason := stop.Cause
	if o := a.obstacle(); ctx.Err() != nil && (o == nil || o.Condition == "") {
		stop.OutOfEffort, reason = true, "the edits were not all proved: "+budget.Reason(budget.Err(ctx))
	} else if o != nil {
		stop = prove.Stop{Cause: o.Cause, At: a.stuck.inUsersText(o.At), Condition: o.Condition, OutOfEffort: o.OutOfEffort}
		if reason = c.explain(a.stuck.diff, o, stop); a.cutShort {
			reason += "; another order of the edits may be found with more time"
		}
	}
	return prove.Answer{Property: property, Result: prove.Unknown, Reason: reason, Stop: &stop}
}

// explain says which edit was not proved, where, and by which condition.
func (c *comparison) explain(d *diff, o *obstacle, stop prove.Stop) string {
	cause := stop.Cause
	if !stop.At.IsZero() && (o.edit == nil || stop.At.Position() != o.edit.at.Position()) {
		cause = stop.At.Position().String() + ": " + cause
	}
	if o.edit == nil {
		return cause
	}
	what := "the " + string(o.kind)
	if o.kind == Structure {
		what = "the change of structure"
	} else if c.describe(d, o.edit, o.way).Undone {
		what = "undoing " + what
	}
	by := ""
	if stop.Condition != "" {
		by = ", by condition " + stop.Condition
	}
	return o.edit.at.Position().String() + ": " + what + " at `" + o.edit.text + "` is not proved" + by + ": " + cause
}

func (c *comparison) describe(d *diff, e *edit, w way) result.Edit {
	return result.Edit{Kind: w.kind, At: e.at, Text: e.text, Undone: w.Prover != nil && w.backward != (d.ends[0] != c.ends[0])}
}

// edits lists what the models differ by, in the order of the proof.
func (c *comparison) edits(a *attempt) []result.Edit {
	edits := []result.Edit{}
	add := func(d *diff, e *edit, w way, proved bool) {
		if described := c.describe(d, e, w); e.class != layout && (e.class != ofProcesses || e == d.whole[ofProcesses]) {
			described.Proved = proved
			edits = append(edits, described)
		}
	}
	if a.steps == nil {
		d, made := a.diff, []bool(nil)
		if a.stuck != nil && a.stuck.furthest != nil {
			d, made = a.stuck.diff, a.stuck.furthest.made
		}
		for _, class := range order {
			for _, e := range d.edits {
				if e.class == class {
					add(d, e, class.ways[0], made != nil && made[e.id])
				}
			}
		}
		return edits
	}
	if a.replayed != nil {
		for _, made := range a.replayed.Alterations {
			edits = append(edits, result.Edit{Kind: made.Kind, At: made.At, Text: made.Summary, Undone: a.ends[0] != c.ends[0], Proved: true})
		}
	}
	for _, s := range a.steps {
		for _, e := range s.edits {
			if e.class == s.edits[0].class {
				add(a.diff, e, s.way, true)
			}
		}
	}
	return edits
}
