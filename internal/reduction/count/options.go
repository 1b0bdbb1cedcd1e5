package count

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// option is one way to take an edge, with the locals of its process taken out of it.
type option struct {
	edge   *model.Edge
	when   *model.Expr
	does   []*model.Edge // none blocks if the condition holds
	locals []int32       // afterwards; nil for a process that is not counted, and so keeps its own
}

func (o option) isSilent() bool { return isTrue(o.when) && len(o.does) == 0 }

func (o option) then(statement *model.Edge) option {
	o.does = append(slices.Clone(o.does), statement)
	return o
}

// optionsAt returns the ways to leave a location without a partner.
func (q *quotient) optionsAt(at *model.Location, locals []int32) (options []option) {
	for _, e := range at.Edges {
		if q.rendezvousOf(e, locals) != nil {
			continue
		}
		when := number(1)
		for _, rival := range e.Yields {
			when = and(when, not(q.executable(rival, locals)))
		}
		if isFalse(when) {
			continue
		}
		for _, o := range q.effects(option{edge: e, when: when, locals: locals}) {
			if !isFalse(o.when) {
				options = append(options, o)
			}
		}
	}
	return options
}

// executable returns when a statement can be executed without a partner, whatever it yields to.
func (q *quotient) executable(e *model.Edge, locals []int32) *model.Expr {
	switch {
	case e.Action == model.Guard:
		return q.expr(e.Expr, locals)
	case e.Message == nil:
		return number(1)
	case q.rendezvousOf(e, locals) != nil:
		return number(0)
	case e.Action == model.Send:
		return apply(model.OpNotFull, q.expr(e.Message.Channel, locals))
	}
	return poll(q.message(e.Message, locals))
}

func poll(receive *model.Message) *model.Expr {
	if !slices.ContainsFunc(receive.Fields, func(f model.Field) bool { return f.Value != nil }) {
		return apply(model.OpNotEmpty, receive.Channel)
	}
	m := &model.Message{Channel: receive.Channel, Random: receive.Random}
	for _, f := range receive.Fields {
		m.Fields = append(m.Fields, model.Field{Value: f.Value})
	}
	return &model.Expr{Op: model.OpPoll, Message: m}
}

// rendezvousOf returns the channel of a send or receive if that is a rendezvous, and nil if it is a buffer.
func (q *quotient) rendezvousOf(e *model.Edge, locals []int32) *model.Channel {
	if e.Message == nil {
		return nil
	}
	if q.setting.Lossy {
		q.fail(e.Span, "processes that exchange messages are not counted if sends may be lost")
	}
	fixed, channels := q.channel(q.expr(e.Message.Channel, locals)), q.survey.DeclaredAt(e.Message.Channel)
	if fixed != nil {
		channels = []*model.Channel{fixed}
	}
	if fixed == nil && q.survey.At(e.Message.Channel).Has(0) || slices.ContainsFunc(channels, func(c *model.Channel) bool {
		return c.Capacity == 0 && c != fixed || machine.Misuse(e.Message, e, c, c.Capacity) != machine.NoFault
	}) {
		q.fail(e.Span, "`%s` may be an error, or a rendezvous on a channel that is not fixed", e.Text)
		return nil
	}
	if fixed == nil || fixed.Capacity > 0 {
		return nil
	}
	return fixed
}

func (q *quotient) effects(o option) []option {
	e := o.edge
	if e.Spawn != nil || e.Escape || e.Action == model.SetPriority {
		q.fail(e.Span, "processes that have a `run` or an `unless` are not counted")
		return nil
	}
	if e.Action == model.Receive {
		return q.receive(o)
	}
	options := []option{o}
	options[0].when = and(o.when, q.executable(e, o.locals))
	switch {
	case e.Action == model.Send:
		options[0] = options[0].then(&model.Edge{Action: model.Send, Message: q.message(e.Message, o.locals)})
	case e.Action == model.Assert:
		if holds := q.expr(e.Expr, o.locals); !isTrue(holds) {
			options[0] = o.then(&model.Edge{Action: model.Assert, Expr: holds})
		}
	case e.Action == model.Print && !q.onlyPrints(e):
		for _, arg := range e.Args {
			options[0] = q.evaluate(options[0], q.expr(arg, o.locals))
		}
	}
	for _, s := range e.Stores {
		options = q.each(options, func(o option) []option { return q.store(o, s.Target, q.expr(s.Value, o.locals), nil) })
	}
	return options
}

// each replaces every option by those that one more effect makes of it.
func (q *quotient) each(options []option, effect func(option) []option) (all []option) {
	for _, o := range options {
		if q.spend(o.edge) {
			all = append(all, effect(o)...)
		}
	}
	return all
}

// evaluate keeps the errors of a value that is not needed.
func (q *quotient) evaluate(o option, value *model.Expr) option {
	if !q.isRisky(value) {
		return o
	}
	return o.then(assignment(nil, value))
}

func assignment(target, value *model.Expr) *model.Edge {
	return &model.Edge{Action: model.Assign, Stores: []model.Store{{Target: target, Value: value}}}
}

// store assigns a value that has no counted local in it. A live local gets an option for each value,
// which is among some if those are given.
func (q *quotient) store(o option, target, value *model.Expr, among []int32) (options []option) {
	if slices.ContainsFunc(o.does, func(e *model.Edge) bool {
		return model.Contains(value, func(x *model.Expr) bool { return x.Var != nil && dataflow.WritesVar(e, x.Var) })
	}) {
		q.fail(o.edge.Span, "`%s` reads a variable that it has just written", o.edge.Text)
	}
	switch {
	case target == nil:
		return []option{q.evaluate(o, value)}
	case target.Var.Owner == nil || o.locals == nil:
		return []option{o.then(assignment(q.expr(target, o.locals), value))}
	}
	if fixed, known := q.constant(value); known {
		return []option{q.set(o, target, fixed)}
	}
	if !q.isNeeded(o.edge, target) {
		return []option{q.evaluate(q.set(o, target, 0), value)}
	}
	if among == nil {
		low, high := q.ranges.Of(value)
		among = q.few(target, low, high)
	}
	for _, v := range among {
		one := q.set(o, target, v)
		one.when = and(o.when, q.equal(value, q.literal(v, target)))
		options = append(options, one)
	}
	return options
}

// set changes a local.
func (q *quotient) set(o option, target *model.Expr, value int32) option {
	place := &model.Expr{Op: model.OpVar, Var: target.Var, Span: target.Span}
	for _, index := range target.Args {
		place.Args = append(place.Args, q.expr(index, o.locals))
	}
	o.locals = slices.Clone(o.locals)
	o.locals[q.slot(place)] = target.Var.Type.Truncate(value)
	return o
}

// isNeeded reports whether what an edge stores in a local may be read, later or by the edge itself.
func (q *quotient) isNeeded(e *model.Edge, target *model.Expr) bool {
	return q.isLive(target.Var, e.To) || len(dataflow.Targets(e)) > 1 && dataflow.ReadsVar(e, target.Var)
}

func (q *quotient) few(target *model.Expr, low, high int64) (values []int32) {
	if high-low >= maxStates {
		q.fail(target.Span, "`%s` may take too many values to have a counter for each", target.Span.Expanded())
		return nil
	}
	for v := low; v <= high; v++ {
		values = append(values, int32(v))
	}
	return values
}

// receive takes a message from a buffer, with each value of a live local written into the pattern.
func (q *quotient) receive(o option) []option {
	m, pattern := o.edge.Message, &model.Message{}
	*pattern = *m
	pattern.Channel, pattern.Fields = q.expr(m.Channel, o.locals), nil
	with := func(o option, f model.Field) option {
		longer := *o.does[0].Message
		longer.Fields = append(slices.Clone(longer.Fields), f)
		o.does = []*model.Edge{{Action: model.Receive, Message: &longer}}
		return o
	}
	before, options := o.locals, []option{o.then(&model.Edge{Message: pattern})}
	for i, f := range m.Fields {
		options = q.each(options, func(o option) (cases []option) {
			switch {
			case f.Target == nil || f.Target.Var.Owner == nil:
				return []option{with(o, model.Field{Value: q.expr(f.Value, before), Target: q.expr(f.Target, o.locals)})}
			case !q.isNeeded(o.edge, f.Target):
				return []option{with(q.set(o, f.Target, 0), model.Field{})}
			case m.Random:
				q.fail(f.Span, "`??` takes the oldest match, whatever it stores in `%s`", f.Span.Expanded())
			}
			for _, v := range q.valuesOfField(m, i) {
				cases = append(cases, with(q.set(o, f.Target, v), model.Field{Value: q.literal(v, f.Target)}))
			}
			return cases
		})
	}
	for i, o := range options {
		options[i].when = and(o.when, poll(o.does[0].Message))
	}
	return options
}

// valuesOfField returns what a receive may find in a field.
func (q *quotient) valuesOfField(receive *model.Message, i int) (values []int32) {
	for _, c := range q.survey.DeclaredAt(receive.Channel) {
		if i >= len(c.Fields) {
			continue
		}
		own := q.sent(c, i, func(*model.Edge) bool { return true })
		if own == nil {
			low, high := q.ranges.OfField(c, i)
			own = q.few(receive.Fields[i].Target, low, high)
		}
		values = append(values, own...)
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// sent returns what some sends put in a field of a channel, or nil if the survey does not know it all.
func (q *quotient) sent(c *model.Channel, i int, chosen func(*model.Edge) bool) (values []int32) {
	for _, in := range q.survey.Instances {
		for _, arc := range in.Graph.Arcs {
			if e := arc.Edge; e.Action == model.Send && chosen(e) && slices.Contains(q.survey.DeclaredAt(e.Message.Channel), c) {
				if i >= len(arc.Values) || arc.Values[i] == machine.Unknown {
					return nil
				}
				values = append(values, c.Fields[i].Truncate(arc.Values[i]))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
