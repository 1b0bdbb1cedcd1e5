package calls

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// maxTrials bounds how often Find reads the model again.
const maxTrials = 60

// finder keeps the calls whose text the proof accepts. Scopes, labels and macros can make a text
// mean something else than was meant, and only reading it again tells.
type finder struct {
	*proof
	*text
	trials int
}

// Find returns one candidate with the innermost calls. It leaves Spin's limits to Prove.
func (Inline) Find(ctx context.Context, v reduction.Version, s reduction.Setting) []reduction.Candidate {
	if !slices.ContainsFunc(v.Model.Program.Edges(), mayBeCall) {
		return nil
	}
	p, err := newProof(ctx, v.Model, s, 0)
	if err != nil {
		return nil
	}
	f := &finder{proof: p, text: newText(v.Draft)}
	var possible []*call
	for _, e := range p.program.Edges() {
		if c := p.calls[e]; c != nil && !c.touches(s.Keep) {
			possible = append(possible, c)
		}
	}
	var inner, outer []*call
	for _, c := range possible {
		if slices.ContainsFunc(possible, func(other *call) bool { return other.caller == c.callee }) {
			outer = append(outer, c)
		} else {
			inner = append(inner, c)
		}
	}
	chosen := f.accepted(ctx, nil, inner)
	if chosen == nil {
		chosen = f.accepted(ctx, nil, outer)
	}
	if chosen == nil {
		return nil
	}
	return []reduction.Candidate{f.candidate(ctx, v, chosen)}
}

func mayBeCall(e *model.Edge) bool {
	return e.Spawn != nil && len(e.To.Edges) > 0 && e.To.Edges[0].Action == model.Receive
}

func (c *call) touches(keep reduction.Keep) bool {
	return keep.Proctype(c.caller) || keep.Proctype(c.callee) || keep.Channel(c.channel) || slices.ContainsFunc(c.callee.Locals, keep.Variable)
}

// accepted returns the calls that are proved when added to those kept.
func (f *finder) accepted(ctx context.Context, kept, calls []*call) []*call {
	switch both := slices.Concat(kept, calls); {
	case len(calls) == 0:
	case f.proves(ctx, both, nil):
		return both
	case len(calls) > 1:
		return f.accepted(ctx, f.accepted(ctx, kept, calls[:len(calls)/2]), calls[len(calls)/2:])
	}
	return kept
}

func (f *finder) proves(ctx context.Context, calls []*call, dropped []*model.Var) bool {
	if f.trials++; f.trials > maxTrials || ctx.Err() != nil {
		return false
	}
	edits, written := f.write(calls, dropped)
	return written && f.check(ctx, edits) == nil
}

func (f *finder) check(ctx context.Context, edits []rewrite.Edit) error {
	draft, err := f.draft.Apply(edits)
	if err != nil {
		return err
	}
	after, err := prove.NewModel(ctx, draft.Program)
	if err == nil {
		_, err = f.match(ctx, after)
	}
	return err
}

// candidate also removes the channels that nothing names any more: a rendezvous keeps Spin from merging steps.
func (f *finder) candidate(ctx context.Context, v reduction.Version, calls []*call) reduction.Candidate {
	var channels []*model.Channel
	var variables, dropped []*model.Var
	var names []string
	for _, c := range calls {
		for _, in := range c.instances {
			decl := f.survey.Channel(in.channel).Decl
			channels, variables = appendNew(channels, decl), appendNew(variables, decl.Var)
		}
		names = appendNew(names, c.callee.Name)
	}
	if f.proves(ctx, calls, variables) {
		dropped, variables = variables, nil
	}
	for _, variable := range variables {
		if more := append(slices.Clone(dropped), variable); len(variables) > 1 && f.proves(ctx, calls, more) {
			dropped = more
		}
	}
	c := v.About(channels...)
	c.Edits, _ = f.write(calls, dropped)
	c.At, c.Summary = calls[0].run.Span, "run "+english.WordSeries(names, "and")+" in the process that waits for the reply"
	return c
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
