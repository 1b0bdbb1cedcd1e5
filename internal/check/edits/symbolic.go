package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// path is one way through a move of either model, for any values of all but the locals of a counted process.
type path struct {
	*side
	facts  []string // what it assumes: each a truth value, the effects so far, and a condition
	trace  string   // its effects
	counts []string // what it adds to the counters, a byte for each. Silent steps leave a choice
	locals []int32  // of the counted process that has control, or nil
	steps  int
}

// These terms have no meaning in the other model. One is any value, such as a dead local or a pid; the other may be an error too.
var unknown, opaque = element(&model.Var{Type: model.Type{Kind: model.Chan, Bits: 32}}, 0), apply(model.OpEmbeddedC)

func (p path) does(effect string) path {
	p.trace += effect + ";"
	return p
}

// plus adds a number, modulo 256 as the counters do, to any one of some states; -1 is that of a process that has ended.
func (p path) plus(n int, states ...int) path {
	var counts []string
	for _, old := range p.counts {
		for _, state := range states {
			sum := []byte(old)
			if state >= 0 {
				sum[state] += byte(n)
			}
			counts = append(counts, string(sum))
		}
	}
	p.counts = slices.Compact(slices.Sorted(slices.Values(counts)))
	return p
}

// term returns an expression in the original's names, with the counted locals put in, and constants computed.
func (c *counting) term(p path, x expr) expr {
	if x == nil {
		return nil
	}
	y := *x
	y.Args, y.Message = nil, c.message(p, x.Message)
	for _, arg := range x.Args {
		y.Args = append(y.Args, c.term(p, arg))
	}
	if p.side == c.now && x.Var != nil && !slices.Contains(c.counters, x.Var) {
		if y.Var = c.original[x.Var]; y.Var == nil {
			return opaque
		}
	} else if p.side == c.now && x.Location != nil {
		y.Location = pick(c.pairs, slices.IndexFunc(c.pairs, func(q *pair) bool { return q.now == x.Location })).old
		c.Labels(y.Location, x.Location)
	}
	fixed, decides := all(y.Args, isConst), func(arg expr) bool { return isConst(arg) && isZero(arg) == (x.Op == model.OpAnd) }
	switch {
	case x.Op == model.OpCond && isConst(y.Args[0]):
		return y.Args[1+one(isZero(y.Args[0]))]
	case (x.Op == model.OpAnd || x.Op == model.OpOr) && (decides(y.Args[0]) || decides(y.Args[1]) && !machine.MayFail(y.Args[0])):
		return number(one(x.Op == model.OpOr))
	case x.Op == model.OpVar && x.Var.Owner != nil && p.locals != nil:
		if machine.MayBeUndefined(&y) {
			return opaque
		} else if value := p.locals[survey.Static(x.Var.Offset, &y).First]; value != machine.Unknown {
			return number(value)
		}
		return unknown
	case x.Op == model.OpPid && p.locals != nil:
		return unknown
	case fixed && !machine.MayBeUndefined(&y) && (model.Calculations.Has(x) || x.Op == model.OpVar && x.Var.Owner == nil && !c.counts(&y) && c.old.Constant(y.Var)):
		value, _ := c.first.Eval(-1, &y)
		return number(value)
	case x.Op == model.OpBitAnd && isConst(y.Args[1]) && y.Args[1].Value&(y.Args[1].Value+1) == 0 && !c.counts(&y) && c.anywhere().eval(y.Args[0]).within(interval{0, int64(y.Args[1].Value)}):
		return y.Args[0]
	}
	return &y
}

// message is term for a message. It leaves out the counted locals that a receive stores into.
func (c *counting) message(p path, m *model.Message) *model.Message {
	if m == nil {
		return nil
	}
	same := *m
	same.Channel, same.Fields = c.term(p, m.Channel), nil
	for _, f := range m.Fields {
		same.Fields = append(same.Fields, model.Field{Value: c.term(p, f.Value), Target: c.target(p, f.Target)})
	}
	return &same
}

func (c *counting) target(p path, x expr) expr {
	if x == nil || x.Var.Owner != nil && p.locals != nil {
		return nil
	}
	y := c.term(p, x)
	need(y.Op == model.OpVar, "N1", x.Span, "this stores into what the original does not")
	return y
}

func (c *counting) anywhere() knowledge { return c.old.ranges().from(nil) }

func (c *counting) counts(x expr) bool {
	return model.Contains(x, func(y expr) bool { return slices.Contains(c.counters, y.Var) })
}

func (c *counting) isRisky(x expr) bool {
	return model.Outside.In(x) || c.counts(x) || c.anywhere().fails(x)
}

// text spells a term, so that two are equal only if they mean the same.
func (c *counting) text(x expr) string {
	if x == nil {
		return "_"
	}
	need(x != opaque && x != unknown, "N1", c.of.Span, "a move depends on a pid, or on a local that the counters do not know")
	parts := []string{fmt.Sprintf("%d,%d,%p,%p", x.Op, x.Value, x.Var, x.Location)}
	if x.Proctype != nil {
		parts = append(parts, fmt.Sprint(x.Proctype.ID))
	}
	if m := x.Message; m != nil {
		parts = append(parts, fmt.Sprint(m.Sorted, m.Random, m.Copy))
	}
	if x.Operands(func(y expr) { parts = append(parts, c.text(y)) }); x.Op == model.OpEq {
		slices.Sort(parts[1:])
	}
	return "(" + strings.Join(parts, " ") + ")"
}

var negations = map[model.Op]model.Op{model.OpNe: model.OpEq, model.OpGe: model.OpLt, model.OpLe: model.OpGt, model.OpNotEmpty: model.OpEmpty, model.OpNotFull: model.OpFull}

// decide goes on in each case of a condition, which is a term.
func (c *counting) decide(p path, x expr, then func(path, bool)) {
	c.work++
	must(c.Ctx.Err())
	need(c.work < 1<<22 && p.steps < 1<<12, "N1", c.of.Span, "the moves are too many or too long to be compared")
	switch data := !c.isRisky(x); {
	case x.Op == model.OpNot:
		c.decide(p, x.Args[0], func(p path, holds bool) { then(p, !holds) })
	case negations[x.Op] != 0:
		c.decide(p, apply(model.OpNot, apply(negations[x.Op], x.Args...)), then)
	case x.Op == model.OpAnd || x.Op == model.OpOr:
		c.decide(p, x.Args[0], func(p path, holds bool) {
			if holds == (x.Op == model.OpOr) {
				then(p, holds)
			} else {
				c.decide(p, x.Args[1], then)
			}
		})
	case data && (c.anywhere().assume(x, true).known == nil || c.anywhere().assume(x, false).known == nil):
		then(p, c.anywhere().assume(x, true).known != nil)
	case c.counts(x):
		need(x.Op == model.OpGt && len(x.Args[0].Args) == 0 && isConst(x.Args[1]) && p.counts[0] == c.unchanged, "N1", x.Span, "a counter is read in the middle of a move")
		c.assume(p, c.text(x), then)
	default:
		if key := p.trace + c.text(x); c.anywhere().fails(x) && !slices.Contains(p.facts, "1"+key) && !slices.Contains(p.facts, "0"+key) {
			failed := p
			failed.facts, failed.counts = append(slices.Clip(p.facts), "!"+key), []string{""}
			c.found = append(c.found, failed)
		}
		c.assume(p, p.trace+c.text(x), then)
	}
}

func (c *counting) assume(p path, key string, then func(path, bool)) {
	for i, fact := range []string{"0" + key, "1" + key} {
		if q := p; !slices.Contains(p.facts, fmt.Sprint(1-i)+key) {
			q.facts = append(slices.Clip(p.facts), when(!slices.Contains(p.facts, fact), fact)...)
			then(q, i == 1)
		}
	}
}

// where goes on where a condition has some truth value.
func (c *counting) where(p path, x expr, truth bool, then func(path)) {
	c.decide(p, x, func(p path, holds bool) {
		if holds == truth {
			then(p)
		}
	})
}

// rendezvous returns the number of the channel of a send or receive, or 0 if that is a buffer.
func (c *counting) rendezvous(p path, e edge) int {
	if e.Message == nil {
		return 0
	}
	x := c.term(p, e.Message.Channel)
	need(!c.Lossy && !p.misuses(e) && (isConst(x) && int(x.Value) <= len(p.Program.Channels) || !p.MayMeet(e)), "N6", e.Span, "this may lose a message, be an error, or be a rendezvous on a channel that is not fixed")
	if !isConst(x) || pick(p.Program.Channels, int(x.Value)-1).Capacity > 0 {
		return 0
	}
	return int(x.Value)
}

func poll(m *model.Message) expr {
	if all(m.Fields, func(f model.Field) bool { return f.Value == nil }) {
		return apply(model.OpNotEmpty, m.Channel)
	}
	test := &model.Message{Channel: m.Channel, Random: m.Random}
	for _, f := range m.Fields {
		test.Fields = append(test.Fields, model.Field{Value: f.Value})
	}
	return &model.Expr{Op: model.OpPoll, Message: test}
}

// executable returns when a statement can be taken with no partner but a receiver that a send within a move finds ready.
func (c *counting) executable(p path, e edge) expr {
	need(!p.misuses(e) && (!model.OpTimeout.In(e) || p.steps == 0 && e.Action == model.Guard), "N1", e.Span, "this may be an error, or has a timeout within a move")
	switch meets := c.rendezvous(p, e) > 0; {
	case e.Action == model.Guard:
		return c.term(p, e.Expr)
	case e.Message == nil:
		return number(1)
	case meets && e.Action == model.Send && p.steps > 0:
		return &model.Expr{Op: model.OpEnabled, Message: c.message(p, e.Message)}
	case meets:
		need(p.side == c.old, "N1", e.Span, "the counters take part in a rendezvous")
		return number(0)
	case e.Action == model.Send:
		return apply(model.OpNotFull, c.term(p, e.Message.Channel))
	}
	return poll(c.message(p, e.Message))
}

// blocked goes on where none of some edges is executable.
func (c *counting) blocked(p path, edges []edge, then func(path)) {
	if len(edges) == 0 {
		then(p)
	} else {
		c.where(p, c.executable(p, edges[0]), false, func(p path) { c.blocked(p, edges[1:], then) })
	}
}

// take goes on after each way to take an edge.
func (c *counting) take(p path, e edge, then func(path)) {
	need(e.Spawn == nil && !e.Escape && e.Action < model.SetPriority && len(e.Stores) <= 1, "N1", e.Span, "this cannot be counted")
	done := func(p path) { p.steps++; then(p) }
	c.blocked(p, e.Yields, func(p path) {
		if e.Action == model.Receive && c.rendezvous(p, e) == 0 {
			c.receive(p, e, c.message(p, e.Message), 0, done)
			return
		}
		c.where(p, c.executable(p, e), true, func(p path) {
			if e.Action == model.Send {
				p = p.does("send" + c.text(&model.Expr{Message: c.message(p, e.Message)}))
			} else if x := c.term(p, e.Expr); e.Action == model.Assert && (!isConst(x) || isZero(x)) {
				p = p.does("assert" + c.text(x))
			}
			for _, x := range when(some(e.Args, c.isRisky), e.Args...) {
				p = c.evaluate(p, c.term(p, x))
			}
			if len(e.Stores) == 0 {
				done(p)
			} else {
				c.store(p, e, e.Stores[0].Target, c.term(p, e.Stores[0].Value), nil, done)
			}
		})
	})
}

// evaluate keeps the errors of a value that is not needed.
func (c *counting) evaluate(p path, x expr) path {
	if c.isRisky(x) {
		return p.does(c.text(x))
	}
	return p
}

// store makes a case of each value that a counted local may need. Those are among some, if any are given.
func (c *counting) store(p path, e edge, target, value expr, among []int32, then func(path)) {
	switch {
	case target == nil:
		then(c.evaluate(p, value))
	case slices.Contains(c.counters, target.Var):
		n := map[model.Op]int{model.OpAdd: 1, model.OpSub: -1}[value.Op]
		need(n != 0 && value.Args[0].Var == target.Var && model.Same(value.Args[1], number(1)), "N1", e.Span, "a counter does more than to count")
		then(p.plus(n, slices.Index(c.counters, target.Var)))
	case c.target(p, target) != nil:
		then(p.does(c.text(c.target(p, target)) + "=" + c.text(value)))
	case isConst(value):
		then(c.set(p, target, value.Value))
	case !c.isNeeded(e, target):
		then(c.set(c.evaluate(p, value), target, machine.Unknown))
	default:
		c.split(p, number(1), c.cases(among, c.anywhere().eval(value)), func(v int32) expr { return apply(model.OpEq, value, number(v)) }, func(p path, v int32) {
			c.where(p, apply(model.OpEq, value, number(v)), true, func(p path) { then(c.set(p, target, v)) })
		})
	}
}

func (c *counting) isNeeded(e edge, target expr) bool {
	return slices.Contains(c.Needed, [2]int{e.ID, slices.Index(c.of.Locals, target.Var)})
}

func (c *counting) cases(among []int32, bounds interval) []int32 {
	need(among != nil || bounds.high-bounds.low < 256, "N1", c.of.Span, "a local may take too many values")
	for v, open := bounds.low, among == nil; open && v <= bounds.high; v++ {
		among = append(among, int32(v))
	}
	return among
}

// split goes on with each value, and notes that where a condition holds, the test of one of them does.
func (c *counting) split(p path, rest expr, values []int32, test func(int32) expr, then func(path, int32)) {
	for _, v := range values {
		then(p, v)
		rest = apply(model.OpAnd, rest, apply(model.OpNot, test(v)))
	}
	found := c.found
	c.where(p, rest, true, func(p path) { c.impossible = append(c.impossible, p) })
	c.found = found
}

func (c *counting) set(p path, target expr, value int32) path {
	x := &model.Expr{Op: model.OpVar, Var: target.Var}
	for _, index := range target.Args {
		x.Args = append(x.Args, c.term(p, index))
	}
	need(!machine.MayBeUndefined(x), "N1", target.Span, "this index is not known from the state of the process")
	if p.locals = slices.Clone(p.locals); value != machine.Unknown {
		value = x.Var.Type.Truncate(value)
	}
	p.locals[survey.Static(x.Var.Offset, x).First] = value
	return p
}

// receive takes a message from a buffer, with each value that a counted local needs written into the pattern.
func (c *counting) receive(p path, e edge, m *model.Message, i int, then func(path)) {
	if i == len(m.Fields) {
		c.where(p, poll(m), true, func(p path) { then(p.does("receive" + c.text(&model.Expr{Message: m}))) })
		return
	}
	target := e.Message.Fields[i].Target
	with := func(v int32) *model.Message {
		narrower := *m
		narrower.Fields = slices.Concat(m.Fields[:i], []model.Field{{Value: number(v)}}, m.Fields[i+1:])
		return &narrower
	}
	switch c.independent(e); {
	case target == nil || m.Fields[i].Target != nil:
		c.receive(p, e, m, i+1, then)
	case !c.isNeeded(e, target):
		c.receive(c.set(p, target, machine.Unknown), e, m, i+1, then)
	default:
		need(!m.Random, "N1", e.Span, "?? takes the oldest match, whatever it stores")
		bounds := none
		for _, channel := range p.Declared(e.Message.Channel) {
			bounds = bounds.join(p.ranges().holds(place{channel: channel, field: i}), false)
		}
		among := c.sent(filter(p.edges, func(f edge) bool {
			return f.Action == model.Send && p.At(f.Message.Channel).Intersects(p.At(e.Message.Channel))
		}), i)
		c.split(p, poll(m), c.cases(among, bounds), func(v int32) expr { return poll(with(v)) }, func(p path, v int32) { c.receive(c.set(p, target, v), e, with(v), i+1, then) })
	}
}

// independent makes sure that no index of a receive, and none of some values, reads what the receive stores.
func (c *counting) independent(e edge, values ...expr) {
	for _, x := range survey.Targets(e) {
		values = append(values, x.Args...)
	}
	for _, x := range when(len(survey.Targets(e)) > 1, survey.Targets(e)...) {
		need(!model.Contains(apply(0, values...), func(y expr) bool { return y.Var == x.Var }), "N1", e.Span, "this reads a variable that it has just written")
	}
}

// sent returns what some sends of the original put in a field, or nil if the survey does not know it all.
func (c *counting) sent(sends []edge, i int) (values []int32) {
	for _, e := range sends {
		for _, a := range c.old.arcs[e] {
			for _, n := range survey.Numbers(a.Uses[0].Channels) {
				values = append(values, pick(c.old.message(n, a.Values), i))
			}
		}
	}
	return when(!slices.Contains(values, machine.Unknown), slices.Compact(slices.Sorted(slices.Values(values)))...)
}
