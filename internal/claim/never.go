package claim

import (
	"context"
	"fmt"

	"github.com/chanopt/chanopt/internal/buchi"
	"github.com/chanopt/chanopt/internal/model"
)

// maxConfigs bounds the unfolding of a never claim's variables.
const maxConfigs = 4_000

func compileNever(ctx context.Context, body *model.Proctype) (*Claim, error) {
	atoms := newAtomTable()
	a, err := narrowing(func(width int) (*buchi.Automaton, error) {
		u := &unfolder{ctx: ctx, body: body, atoms: atoms, width: width, configs: map[string]*config{}}
		sketch, err := u.sketch()
		if err != nil {
			return nil, err
		}
		return buchi.Build(ctx, sketch)
	})
	if err != nil {
		return nil, err
	}
	c := newClaim(a, atoms)
	if c.StutterInvariant, err = a.StutterInvariant(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// config is a location of the claim with the values of its variables.
type config struct {
	location *model.Location
	locals   locals
	enabled  map[*model.Edge]*buchi.Formula
	outcomes outcomes // where one step of the claim leads from here
	progress progress
}

type progress uint8

const (
	untouched progress = iota
	started
	finished
)

// outcome is one end of a step. Its config is nil where the claim is violated for good.
type outcome struct {
	cond *buchi.Formula
	to   *config
}

type outcomes []outcome

func (o *outcomes) add(cond *buchi.Formula, to *config) {
	for i, known := range *o {
		if known.to == to {
			(*o)[i].cond = or(known.cond, cond)
			return
		}
	}
	*o = append(*o, outcome{cond, to})
}

// unfolder reads a never claim's control-flow graph as an automaton.
type unfolder struct {
	ctx     context.Context
	body    *model.Proctype
	atoms   *atomTable
	width   int
	configs map[string]*config
}

func (u *unfolder) sketch() ([]buchi.SketchState, error) {
	values, err := initialLocals(u.body)
	if err != nil {
		return nil, err
	}
	start := u.config(u.body.Start, values)
	order, numbers := []*config{start}, map[*config]int{start: 0}
	var states []buchi.SketchState
	for i := 0; i < len(order); i++ {
		state := buchi.SketchState{Accepting: order[i] == nil || order[i].location.Accept}
		next, err := u.step(order[i])
		if err != nil {
			return nil, err
		}
		for _, o := range next {
			if _, ok := numbers[o.to]; !ok {
				numbers[o.to], order = len(order), append(order, o.to)
			}
			state.Edges = append(state.Edges, buchi.SketchEdge{Cond: o.cond, To: numbers[o.to]})
		}
		states = append(states, state)
	}
	return states, nil
}

// config returns nil for the closing brace.
func (u *unfolder) config(at *model.Location, values locals) *config {
	if at == u.body.Final {
		return nil
	}
	key := fmt.Sprint(at.ID, values)
	if u.configs[key] == nil {
		u.configs[key] = &config{location: at, locals: values, enabled: map[*model.Edge]*buchi.Formula{}}
	}
	return u.configs[key]
}

// step runs one statement, or the rest of an atomic sequence, all on one state of the model.
// An atomic sequence that blocks drops the run, as it does in Spin.
func (u *unfolder) step(c *config) (outcomes, error) {
	switch {
	case c == nil:
		return outcomes{{buchi.Constant(true), nil}}, nil
	case c.progress == finished:
		return c.outcomes, nil
	case c.progress == started:
		return nil, &UnsupportedError{c.location.Edges[0].Span, "the claim can loop inside an atomic sequence"}
	case len(u.configs) > maxConfigs:
		return nil, &UnsupportedError{u.body.Span, fmt.Sprintf("the claim has more than %d states", maxConfigs)}
	}
	c.progress = started
	for _, e := range c.location.Edges {
		if err := u.take(c, e); err != nil {
			return nil, err
		}
	}
	c.progress = finished
	return c.outcomes, u.ctx.Err()
}

func (u *unfolder) take(c *config, e *model.Edge) error {
	cond, err := u.enabled(c, e)
	if err != nil || cond.Op == buchi.False {
		return err
	}
	if e.Action == model.Assert {
		asserted, err := u.condition(c, e.Expr)
		if err != nil {
			return err
		}
		c.outcomes.add(and(cond, not(asserted)), nil)
		cond = and(cond, asserted)
	}
	values, err := c.locals.after(e.Stores)
	if err != nil {
		return err
	}
	to := u.config(e.To, values)
	if to == nil || e.Control == model.Anyone {
		c.outcomes.add(cond, to)
		return nil
	}
	rest, err := u.step(to)
	if err != nil {
		return err
	}
	for _, o := range rest {
		c.outcomes.add(and(cond, o.cond), o.to)
	}
	if e.Control == model.Deterministic { // Spin reports a blocked d_step as an error
		for _, following := range to.location.Edges {
			cond = and(cond, not(to.enabled[following]))
		}
		c.outcomes.add(cond, nil)
	}
	return nil
}

// enabled returns the condition under which the claim can take an edge. It is a constant wherever
// the claim's own variables decide, so that a counter is unfolded no further than it counts.
func (u *unfolder) enabled(c *config, e *model.Edge) (cond *buchi.Formula, err error) {
	if cond = c.enabled[e]; cond != nil {
		return cond, nil
	}
	if reason := refusal(e); reason != "" {
		return nil, &UnsupportedError{e.Span, reason}
	}
	cond = buchi.Constant(true)
	if e.Action == model.Guard {
		if cond, err = u.condition(c, e.Expr); err != nil {
			return nil, err
		}
	}
	for _, rival := range e.Yields {
		first, err := u.enabled(c, rival)
		switch {
		case err != nil:
			return nil, err
		case first.Op == buchi.True:
			cond = buchi.Constant(false)
		case first.Op != buchi.False && cond.Op != buchi.False:
			cond = and(cond, not(first))
		}
	}
	c.enabled[e] = cond
	return cond, nil
}

func refusal(e *model.Edge) string {
	switch {
	case e.Spawn != nil:
		return "the claim starts a process"
	case e.Action == model.Send || e.Action == model.Receive:
		return "the claim sends or receives a message"
	case e.Action == model.SetPriority:
		return "the claim sets a priority"
	case e.Action == model.EmbeddedC:
		return "the property uses embedded C"
	default:
		return ""
	}
}

func (u *unfolder) condition(c *config, e *model.Expr) (*buchi.Formula, error) {
	e = fold(e, c.locals)
	return u.atoms.group(u.atoms.condition(e), u.width), checkReadable(e)
}
