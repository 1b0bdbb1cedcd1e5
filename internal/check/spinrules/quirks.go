// Package spinrules checks that Spin's verdicts on a model are those of the language: that its xr and xs are
// true and safe, and that it has none of the quirks in docs/method.md. It errs by finding too much.
package spinrules

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/check/edits"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/source"
)

// mostChannelNames is as many as Spin's reduction can tell apart (pangen2.c, DELTA).
const mostChannelNames = 497

// Findings are the first of each sort, or nil.
type Findings struct {
	Bars     error                // nothing can be said of Spin's verdict
	Searched error                // nor here, unless the property holds in a search that watches for it
	Misses   error                // Spin may miss a violation
	Hides    bool                 // a variable that Spin leaves out of its states may matter
	PutBack  map[*model.Edge]bool // the receives to watch
}

type judge struct {
	*survey.Model
	Findings
	property        *model.Property
	fair, lossy     bool
	hinted, reduced bool
	started         []*model.Proctype
	asked           map[*model.Edge]machine.Askers
	bounds          edits.Bounds
	locality        *survey.Locality
	awaited         map[*model.Channel]bool        // a sender can tell that it has to wait
	sequence        map[*model.Edge]*[]*model.Edge // the atomic around an edge, or the edge alone
	local           map[*model.Location]bool       // Spin may run a process there ahead of all others
	within, noticed map[*model.Location]bool       // in the middle of a sequence; and a cut there could show
}

// Of examines a model for one property. Without hints, it takes the model as if it had no xr or xs.
func Of(ctx context.Context, m *survey.Model, p *model.Property, fair, lossy, hints bool) Findings {
	j := &judge{Model: m, property: p, fair: fair && p.NeedsCycleSearch(), lossy: lossy, hinted: hints && m.Program.HasHints(), asked: machine.Asked(m.Program), locality: m.Locality, bounds: edits.BoundsOf(ctx, m)}
	j.PutBack, j.started = map[*model.Edge]bool{}, slices.DeleteFunc(slices.Clone(m.Program.Proctypes), func(t *model.Proctype) bool {
		return m.Complete && !slices.ContainsFunc(m.Instances, func(in *survey.Instance) bool { return in.Type == t })
	})
	j.reduced = !(model.Scheduling | 1<<model.OpPriority).In(m.Program) && !m.Machine.Uses.Priorities && !slices.ContainsFunc(m.Program.Proctypes, dubious)
	if !j.hinted {
		j.locality = survey.NewLocality(m.Program, m.Rendezvous, func(*model.Expr, bool) bool { return false })
	}
	j.checkWhole()
	for _, t := range j.started {
		j.sort(t)
		j.checkLabels(t)
		t.Preamble(func(x *model.Expr) { j.checkQueries(x, x == t.Provided, false) })
		for _, e := range t.Edges {
			j.checkStatement(t, e)
			j.checkUndoing(e)
		}
	}
	j.findNoticed()
	j.checkHints()
	j.checkHaste()
	return j.Findings
}

func dubious(t *model.Proctype) bool {
	return slices.ContainsFunc(slices.Concat(t.Edges, t.Unreachable), func(e *model.Edge) bool { return e.DubiousElse })
}

// note keeps a finding, if it is one and the first of its sort.
func note(sort *error, found bool, condition string, at source.Span, reason string) {
	if found && *sort == nil {
		*sort = step.Reject(condition, at, "%s", reason)
	}
}

func (j *judge) checkWhole() {
	p := j.Program
	for _, c := range p.Caveats {
		note(&j.Bars, !c.WithRendezvous || j.Rendezvous, "2", c.Span, c.Reason)
	}
	note(&j.Bars, j.Rendezvous && (j.Machine.Uses.Priorities || model.OpEnabled.In(p)), "2", source.Span{}, "Spin rejects a rendezvous beside enabled() or priorities")
	note(&j.Bars, model.OpEmbeddedC.In(j.property), "2", j.property.Span, "Spin runs embedded C")
	if c := j.property.Caveat; c != nil {
		note(&j.Bars, true, "2", c.Span, c.Reason)
	}
	if e := p.InnerAccept(j.property); e != nil {
		note(&j.Bars, true, "3", e.Span, "an accept label inside an atomic sequence counts by the order of Spin's search")
	}
	names := slices.DeleteFunc(slices.Clone(p.Vars), func(v *model.Var) bool { return v.Type.Kind != model.Chan })
	note(&j.Misses, j.hinted && j.reduced && len(names) > mostChannelNames, "3", source.Span{}, "with an xr or xs, Spin's reduction mixes up so many names of channels")
	for _, v := range p.Globals {
		j.Hides = j.Hides || v.Hidden
		note(&j.Bars, slices.ContainsFunc(v.Init, func(x *model.Expr) bool { return model.Queries.In(x) }), "2", v.Span, "Spin may test a channel before it has made it")
	}
	for _, t := range j.started {
		note(&j.Bars, model.OpEmbeddedC.In(t), "2", t.Span, "Spin runs embedded C")
		note(&j.Bars, j.Machine.Uses.Priorities && !slices.ContainsFunc(t.Locals, func(v *model.Var) bool {
			return len(v.Path) > 1 || v.Type.Kind > model.Bool && v.Type.Kind != model.Unsigned
		}) &&
			(len(t.Locals) > 0 || slices.ContainsFunc(p.Edges(), func(e *model.Edge) bool {
				return e.Action == model.SetPriority || e.Spawn != nil && e.Spawn.Priority != 0
			})),
			"2", t.Span, "with priorities, Spin leaves the last bits of this process out of its states")
	}
	for _, c := range j.Layout.Channels {
		for _, u := range j.Uses(int(c.Number), j.property) {
			if m := u.Message(); m != nil && (u.Query != nil || m.Copy) {
				note(&j.Searched, u.Misuses(c.Decl) && (c.Capacity > 0 || u.By == nil), "3", u.Channel.Span, "Spin reports a wrong number of fields here only in some cases, and no poll of a rendezvous in a claim")
			}
		}
	}
	var atoms func(f *model.Temporal)
	atoms = func(f *model.Temporal) {
		if f != nil {
			j.checkQueries(f.Atom, true, false)
			atoms(f.Left)
			atoms(f.Right)
		}
	}
	if atoms(j.property.Formula); j.property.Kind == model.Claim {
		for _, e := range j.property.Body.Edges {
			j.checkStatement(j.property.Body, e)
		}
	}
}

func (j *judge) checkStatement(t *model.Proctype, e *model.Edge) {
	note(&j.Bars, e.Action == model.EmbeddedC, "2", e.Span, "Spin runs embedded C")
	j.Hides = j.Hides || e.Action == model.Print && j.MayFail(e) // Spin hides a global that is only printed, even as an index
	e.Operands(func(x *model.Expr) {
		if e.Action != model.Print || machine.MayFail(x) && !model.Queries.Has(x) {
			j.checkQueries(x, x == e.Expr, false)
		}
	})
	note(&j.Bars, e.InDStep && e.Action == model.Receive && j.MayMeet(e) && slices.ContainsFunc(e.Yields, func(rival *model.Edge) bool { return rival.InDStep && !rival.Escape && rival.Action != model.Receive }),
		"2", e.Span, "Spin may answer a rendezvous with an earlier option of this d_step")
	note(&j.Searched, j.property.Kind == model.Assertions && e.Action == model.Send && j.MayMeet(e) && j.MayFail(e) &&
		slices.ContainsFunc(e.Message.Fields, func(f model.Field) bool { return model.Contains(f.Value, machine.MayBeUndefined) }) && (!j.Complete || j.bounds.MayFail(e)),
		"3", e.Span, "Spin evaluates this message while it waits, which may be an error")
	if e.Action == model.Receive {
		j.checkMissing(e.Message.Channel, j.Machine.Options.Structure.OnlyRendezvous())
	}
	// Spin's analysis of dead locals overlooks these reads (pangen5.c).
	overlooked := e.Action == model.SetPriority || e.Escape && !slices.ContainsFunc(e.From.Edges, func(own *model.Edge) bool { return !own.Escape && !own.InDStep && !survey.IsJump(own) })
	cleared := func(x *model.Expr) bool {
		return x.Op == model.OpVar && survey.Plain(x) && x.Var.Owner != nil && !x.IsChannel() && slices.ContainsFunc(t.Edges, func(other *model.Edge) bool {
			return !other.InDStep && j.Live(x.Var, other.To) && other.Action != model.Send && other.Action < model.Assert && model.Contains(other, func(y *model.Expr) bool { return y.Var == x.Var })
		})
	}
	note(&j.Bars, t.ID >= 0 && (overlooked && model.Contains(e, cleared) || model.Contains(t.Provided, cleared)), "2", e.Span, "Spin may clear a local that a provided clause, set_priority or an escape reads")
}

// checkMissing is for a receive or a test. With no channel that is an error, but Spin reads what is left of a
// dead one, and with no buffer in the model a receive just blocks. Only an assignment lets a number outlive its channel.
func (j *judge) checkMissing(x *model.Expr, blocks bool) {
	set := j.At(x)
	if !set.Has(0) || slices.ContainsFunc(structure.Channels(j.Program), func(c *model.Channel) bool { return c.Var == x.Var }) && j.Constant(x.Var) {
		return
	}
	mortal := func(n int) bool { return j.Channel(n).Owner >= 0 && j.Instances[j.Channel(n).Owner].Mortal }
	dies := slices.ContainsFunc(survey.Numbers(set), mortal) || !j.Complete && j.Program.ChannelCount() > len(j.Program.Channels)
	assigned := func(v *model.Var) bool { return v.Type.Kind == model.Chan && !j.Constant(v) }
	note(&j.Searched, blocks || dies && slices.ContainsFunc(j.Program.Vars, assigned), "3", x.Span, "this may be no channel, which Spin may not report")
}

// checkQueries follows how Spin writes a test of a channel in C (pangen2.c, putstmnt). Beside an xr or xs it is
// `check && test` with no parentheses, and so is a poll beside a rendezvous. A random poll gives the message's place.
func (j *judge) checkQueries(x *model.Expr, asTruth, regrouped bool) {
	if x == nil {
		return
	}
	if channel := survey.Queried(x); channel != nil {
		j.checkMissing(channel, false)
		long := !asTruth && slices.ContainsFunc(j.Declared(channel), func(c *model.Channel) bool { return c.Capacity > 1 })
		loose := j.hinted && j.reduced || x.Op == model.OpPoll && j.Rendezvous
		note(&j.Bars, loose && (regrouped || long && x.Op == model.OpLen) || long && x.Op == model.OpPoll && x.Message.Random, "plain-tests", x.Span, "Spin gives this test another value")
	}
	is := func(i int, value int32) bool { return x.Args[i].Op == model.OpConst && x.Args[i].Value == value }
	switch {
	case x.Op >= model.OpEq && x.Op <= model.OpGe:
		j.checkQueries(x.Args[0], x.Args[0].Op == model.OpLen || is(1, 0) && (x.Op <= model.OpNe || x.Op == model.OpGt), false)
		truth := (x.Op == model.OpLt || x.Op == model.OpNe) && is(0, 0) || x.Op == model.OpLe && is(0, 1)
		j.checkQueries(x.Args[1], truth, !truth)
	default:
		x.Operands(func(operand *model.Expr) {
			logical := x.Op == model.OpNot || x.Op == model.OpAnd || x.Op == model.OpOr || x.Op == model.OpCond && operand == x.Args[0]
			j.checkQueries(operand, logical, x.Op >= model.OpAdd && x.Op < model.OpEq || model.Outside.Has(x))
		})
	}
}

// checkUndoing finds a statement that Spin takes back wrongly. It saves only the old values of the targets, and evaluates
// the rest again after the statement (pangen4.c, undostmnt). A d_step is saved whole.
func (j *judge) checkUndoing(e *model.Edge) {
	targets, puts := survey.Targets(e), e.Action == model.Receive && !e.InDStep
	var again []*model.Expr
	if e.Message != nil && (e.Action == model.Receive || !e.InDStep) {
		again = append(again, e.Message.Channel)
	}
	watch := func(wrong bool) {
		if note(&j.Searched, wrong, "3", e.Span, "Spin may put this message back wrongly when it backtracks"); wrong {
			j.PutBack[e] = true
		}
	}
	for i := 0; !e.InDStep && i < len(targets); i++ {
		again = append(again, targets[i].Args...)
		watch(puts && !e.Message.Copy && slices.ContainsFunc(targets[:i], func(x *model.Expr) bool { return mayAlias(x, targets[i]) }))
	}
	for i := 0; puts && !e.Message.Copy && i < len(e.Message.Fields); i++ {
		f := e.Message.Fields[i]
		again = append(again, f.Value)
		watch(f.Target != nil && slices.ContainsFunc(j.Declared(e.Message.Channel), func(c *model.Channel) bool {
			return i < len(c.Fields) && c.Fields[i].Bits > f.Target.Var.Type.Bits && (!j.Complete || !j.bounds.Fits(c, i, f.Target.Var.Type))
		}))
	}
	for _, part := range again {
		part.Walk(func(x *model.Expr) {
			changed := slices.ContainsFunc(targets, func(target *model.Expr) bool {
				return target.Var == x.Var && (x.Op == model.OpRemoteVar || mayAlias(target, x))
			})
			watch(changed && puts)
			const fleeting = 1<<model.OpTimeout | 1<<model.OpEnabled | 1<<model.OpPCValue | 1<<model.OpRemoteLabel
			note(&j.Bars, changed && !puts || x.Op == model.OpProcessCount && e.Spawn != nil || model.Ops(fleeting).Has(x) && !e.InDStep ||
				survey.Queried(x) != nil && e.Message != nil && j.At(survey.Queried(x)).Intersects(j.At(e.Message.Channel)), "2", e.Span, "Spin evaluates a part of this again once it has changed it")
		})
	}
}

// mayAlias reports whether two references to variables may denote one element.
func mayAlias(a, b *model.Expr) bool {
	split := func(x *model.Expr) (*model.Expr, int32) {
		if x.Op == model.OpAdd && x.Args[1].Op == model.OpConst {
			return x.Args[0], x.Args[1].Value
		} else if x.Op == model.OpConst {
			return nil, x.Value
		}
		return x, 0
	}
	return a.Var == b.Var && slices.EqualFunc(a.Args, b.Args, func(x, y *model.Expr) bool {
		p, i := split(x)
		q, k := split(y)
		return i == k || !model.Same(p, q)
	})
}

// checkLabels finds a label on the first statement of an option, which Spin moves past all that it merges (pangen1.h, retrans).
func (j *judge) checkLabels(t *model.Proctype) {
	for _, e := range t.Edges {
		from, last, alike := e.To, e, !e.InAtomic // a cycle meets both states or neither
		for i := 0; (from.End || from.Accept || from.Progress) && i < len(t.Edges) && j.locality.Joins(last); i++ {
			last = last.To.Edges[0]
			alike = alike && last.To != t.Start && !last.InAtomic && !slices.ContainsFunc(t.Edges, func(other *model.Edge) bool { return other.To == last.To && other != last })
		}
		lands, kind := last.To, j.property.Kind
		blocks := last != e && j.Machine.MayBlock(t, lands)
		note(&j.Bars, from.End && !lands.End && blocks && kind == model.Deadlock || from.Accept && !lands.Accept && (blocks || !alike) && kind != model.Progress && j.property.NeedsCycleSearch() ||
			from.Progress && !lands.Progress && ((blocks || !alike) && kind == model.Progress || model.OpNonProgress.In(j.Program.With(j.property))), "2", e.Span, "Spin moves the label of this statement")
	}
}
