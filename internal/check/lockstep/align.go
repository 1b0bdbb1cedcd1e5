// Package lockstep checks the proofs about two models that differ only in communication structure:
// fits and reorder, under the rules of docs/method.md.
package lockstep

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// comparison is two models that are the same but for what the lock step compares as it runs.
type comparison struct {
	*step.Step
	certificate.LockStep
	models   [2]*survey.Model
	twins    map[*model.Var]*model.Var
	extra    [2]map[*model.Message]uint16
	channels [][2]*model.Expr // the corresponding expressions that name one
	atoms    [2][]*model.Expr // the conditions of the properties that a channel bears on
	counted  []bool           // whether _nr_pr counts a claim
	wiring   wiring
}

func align(s *step.Step) *comparison {
	c := &comparison{Step: s, models: [2]*survey.Model{s.Before, s.After}, twins: map[*model.Var]*model.Var{}}
	step.Must(s.Evidence(&c.LockStep))
	x, y := s.Before.Program, s.After.Program
	c.extra = [2]map[*model.Message]uint16{byMessage(x, c.Extra[0]), byMessage(y, c.Extra[1])}
	step.Need(len(x.Proctypes) == len(y.Proctypes) && slices.EqualFunc(x.Startup, y.Startup, func(t, u *model.Proctype) bool { return t.ID == u.ID }),
		"alignment", step.Nowhere, "the models have other processes")
	c.pair(x.Globals, y.Globals)
	for i, t := range x.Proctypes {
		c.pair(t.Locals, y.Proctypes[i].Locals)
	}
	same := c.text()
	same.Channels = func(a, b *model.Expr) { c.channels = append(c.channels, [2]*model.Expr{a, b}) }
	same.Fields = func(a, b *model.Message) bool { return slices.EqualFunc(c.common(0, a), c.common(1, b), same.Field) }
	for _, v := range data(x.Vars) {
		step.Need(c.twins[v] == nil || same.Exprs(firstValues(v), firstValues(c.twins[v])), "alignment", v.Span, "%s starts with another value", v.Name)
	}
	for i, t := range x.Proctypes {
		u := y.Proctypes[i]
		step.Need(t.Priority == u.Priority && t.Deterministic == u.Deterministic && same.Expr(t.Provided, u.Provided) && slices.EqualFunc(data(t.Params), data(u.Params), same.Vars),
			"alignment", u.Span, "%s is declared otherwise", u.Name)
		if e := survey.Unlike(same, t, u); e != nil {
			step.Must(step.Reject("alignment", e.Span, "the models differ in more than their channels"))
		}
	}
	for i, q := range s.Of(s.After) {
		p := s.Of(s.Before)[i]
		if p.Body != nil && q.Body != nil {
			c.pair(p.Body.Locals, q.Body.Locals)
		}
		_, err := s.Before.Claim(s.Ctx, p) // one that cannot be compiled may steer the processes
		step.Need(survey.SameProperty(same, p, q) && (err == nil || p.Kind != model.Claim), "alignment", q.Span, "the property %s is another, or is no pure claim", q.Name)
		c.atoms = [2][]*model.Expr{append(c.atoms[0], conditions(p, p.Formula)...), append(c.atoms[1], conditions(q, q.Formula)...)}
		if p.Kind != model.Trace {
			c.counted = append(c.counted, (p.Kind == model.Formula || p.Kind == model.Claim || p.Kind == model.Progress) && model.OpProcessCount.In(x))
		}
	}
	c.counted, c.wiring = slices.Compact(c.counted), c.wire()
	step.Need(len(c.counted) <= 1 || len(c.Searches) == 0, "evidence", step.Nowhere, "_nr_pr counts a claim for only some of the properties")
	step.Need(c.wiring != nil || !survey.Traced(x) && !survey.Traced(y), "L6", step.Nowhere, "a trace block watches channels that do not correspond one to one")
	return c
}

func byMessage[T any](p *model.Program, byPlace map[int]T) map[*model.Message]T {
	found := map[*model.Message]T{}
	for i, m := range certificate.Messages(p) {
		if value, has := byPlace[i]; has {
			found[m] = value
		}
	}
	return found
}

// pair makes twins of the variables that have the same name and shape. Data without a twin cannot stand in a statement.
func (c *comparison) pair(xs, ys []*model.Var) {
	named := map[string]*model.Var{}
	for _, y := range ys {
		named[y.Name] = y
	}
	for _, x := range xs {
		if y := named[x.Name]; y != nil && x.Type == y.Type && slices.Equal(x.Path, y.Path) {
			c.twins[x], c.twins[y] = y, x
		}
	}
}

func (c *comparison) text() *model.Comparer {
	return &model.Comparer{Vars: func(v, w *model.Var) bool { return c.twins[v] == w }, Labels: survey.SameLocation}
}

// common returns the fields that the other model must have too. One that stores is never extra.
func (c *comparison) common(side int, m *model.Message) (fields []model.Field) {
	for i, f := range m.Fields {
		if c.extra[side][m]>>i&1 == 0 {
			fields = append(fields, f)
		} else if f.Target != nil {
			fields = append(fields, model.Field{Value: &model.Expr{Op: model.OpNeg, Value: int32(1 + side)}}) // equal to nothing
		}
	}
	return fields
}

func firstValues(v *model.Var) []*model.Expr {
	if len(v.Init) == 0 {
		return []*model.Expr{{Op: model.OpConst}}
	}
	return v.Init
}

func data(vars []*model.Var) []*model.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *model.Var) bool { return v.Type.Kind == model.Chan })
}

func conditions(p *model.Property, f *model.Temporal) (found []*model.Expr) {
	if f != nil {
		found = slices.Concat([]*model.Expr{f.Atom}, conditions(p, f.Left), conditions(p, f.Right))
	} else if p.Kind == model.Claim {
		p.Body.Operands(func(x *model.Expr) { found = append(found, x) })
	}
	return slices.DeleteFunc(found, func(x *model.Expr) bool { return !model.Contains(x, (*model.Expr).IsChannel) && !model.OpEnabled.In(x) })
}

// wiring pairs the channels of two models, in both directions.
type wiring map[*model.Channel]*model.Channel

func (w wiring) pair(a, b *model.Channel) bool {
	if w[a] == nil && w[b] == nil {
		w[a], w[b] = b, a
	}
	return w[a] == b && slices.Equal(a.Fields, b.Fields) && (a.Var.Owner == nil) == (b.Var.Owner == nil)
}

// wire returns a correspondence under which every use means corresponding channels, so that the
// models differ in capacities at most; or nil.
func (c *comparison) wire() wiring {
	w, x, y, text := wiring{}, c.Before, c.After, c.text()
	xs, ys := structure.Channels(x.Program), structure.Channels(y.Program)
	namesakes := func(a, b *model.Channel) bool { return c.twins[a.Var] == b.Var && a.Element == b.Element }
	renumbered, uses := !slices.EqualFunc(xs, ys, namesakes), survey.Operated(x.Program)
	same := func(a, b *model.Expr) bool { // a channel that is passed around may be looked at as a number
		return text.Expr(a, b) && (!renumbered || a.IsChannel() && !model.Contains(a, func(part *model.Expr) bool { return part != a && part.IsChannel() }))
	}
	flows, safe := true, true // channels come to their variables alike; what is not compared cannot fail
	for i, t := range x.Program.Proctypes {
		u := y.Program.Proctypes[i]
		flows = flows && slices.EqualFunc(t.Params, u.Params, text.Vars) &&
			slices.EqualFunc(t.Edges, u.Edges, func(e, f *model.Edge) bool {
				return e.Spawn == nil || slices.EqualFunc(e.Spawn.ArgsFor(true), f.Spawn.ArgsFor(true), same)
			})
	}
	for _, v := range x.Program.Vars {
		flows = flows && (v.Type.Kind != model.Chan || c.twins[v] == nil || slices.EqualFunc(v.Init, c.twins[v].Init, same))
	}
	for _, m := range c.models {
		for _, v := range m.Program.Vars {
			compared := c.twins[v] != nil && (flows || v.Type.Kind != model.Chan)
			safe = safe && (compared || !machine.MayFail(v.Init...) || v.Owner != nil && m.Complete &&
				!slices.ContainsFunc(m.Instances, func(in *survey.Instance) bool {
					return in.Type == v.Owner && (in.Opening.MayFail || len(in.Opening.Uses) > 0)
				}))
		}
		safe = safe && (flows || !slices.ContainsFunc(m.Program.Edges(), func(e *model.Edge) bool { return e.Spawn != nil && m.MayFail(e) }))
	}
	byText := false
	for _, pair := range c.channels {
		if flows && same(pair[0], pair[1]) && (uses[pair[0]] || !renumbered) {
			byText = true
		} else {
			safe = safe && uses[pair[0]] && c.wireUse(w, pair)
		}
	}
	for _, a := range slices.Concat(xs, ys) {
		if all := slices.Concat(xs, ys); byText && c.twins[a.Var] != nil {
			at := slices.IndexFunc(all, func(b *model.Channel) bool { return namesakes(a, b) })
			safe = safe && at >= 0 && w.pair(a, all[at])
		}
	}
	if !safe || len(c.extra[0])+len(c.extra[1]) > 0 || renumbered && (!x.Bounded || !y.Bounded) {
		return nil
	}
	return w
}

// wireUse pairs the channels of a use that means one on each side, in each process.
func (c *comparison) wireUse(w wiring, use [2]*model.Expr) bool {
	x, y := c.Before, c.After
	pair := func(xs, ys bitset.Set, perProcess bool) bool {
		if xs.Len() != 1 || ys.Len() != 1 || xs.Has(0) || ys.Has(0) {
			return xs.Len() == 0 && ys.Len() == 0
		}
		a, b := x.Channel(survey.Numbers(xs)[0]), y.Channel(survey.Numbers(ys)[0])
		return a.Owner == b.Owner && (perProcess || a.Owner < 0) && w.pair(a.Decl, b.Decl)
	}
	if !x.Exact || !y.Exact || len(x.Instances) != len(y.Instances) || !slices.ContainsFunc(x.Instances, func(in *survey.Instance) bool { return in.At(use[0]) != nil }) {
		return x.Complete && y.Complete && pair(x.At(use[0]), y.At(use[1]), false)
	}
	return slices.EqualFunc(x.Instances, y.Instances, func(a, b *survey.Instance) bool { return pair(a.At(use[0]), b.At(use[1]), true) })
}
