// Package prove decides, for each property, whether two structures of a model have the same
// verdict. It tries the four methods cheapest first, in rounds of growing effort, so that one that
// is hopeless does not starve the next. Effort is counted in nodes, and work is shared between
// properties, so the answers depend on neither the machine nor the number of cores.
package prove

import (
	"context"
	"runtime"

	"github.com/chanopt/chanopt/internal/analysis/align"
	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// comparison is a request under way.
type comparison struct {
	Request
	alignment   *align.Alignment
	wiring      *wiring // nil unless the channels correspond one to one
	models      [2]*Model
	dependences [2]*dataflow.Dependences
	questions   []*question
	attempts    map[string]attempt
	merging     merging
	evidence    map[*plan]*Evidence
	isRepeat    bool // of another comparison, on its merged models
}

func (c *comparison) hasRound(ctx context.Context, round int) bool {
	return (c.Rounds == 0 || round < c.Rounds) && ctx.Err() == nil
}

func (c *comparison) answers(ctx context.Context) []Answer {
	answers := make([]Answer, len(c.questions))
	for i, q := range c.questions {
		if q.answer.Result.Proved() {
			if stop := c.doubt(ctx, q); stop != nil {
				q.answer, q.plans = Answer{Property: q.answer.Property, Result: Unknown, Stop: stop}, nil
			}
		}
		if answers[i] = q.answer; q.answer.Result == Unknown {
			answers[i] = q.explainUnknown(ctx)
		}
	}
	return answers
}

func newComparison(ctx context.Context, r Request, isRepeat bool) (*comparison, error) {
	c := &comparison{Request: r, isRepeat: isRepeat, models: [2]*Model{r.Initial, r.Candidate}, attempts: map[string]attempt{}}
	if c.Methods == nil {
		c.Methods = AllMethods()
	}
	if c.Jobs <= 0 {
		c.Jobs = runtime.GOMAXPROCS(0)
	}
	if r.Unaligned {
		c.planVerdicts(ctx)
		return c, nil
	}
	var err error
	if c.alignment, err = align.Models(r.Initial.Program, r.Candidate.Program, r.Properties); err != nil {
		return nil, err
	}
	for side, m := range c.models {
		c.dependences[side] = dataflow.DependencesOf(m.Program, m.Survey.Buffers(c.structureOf(side)))
	}
	c.alignBlocks()
	c.wiring = c.findWiring()
	for _, name := range r.Properties {
		c.questions = append(c.questions, &question{Property: c.alignment.Properties[name], answer: Answer{Property: name, Result: Unknown}})
	}
	c.makePlans(ctx)
	return c, nil
}

func (c *comparison) structureOf(side int) structure.Structure {
	if side == 1 && c.Structure != nil {
		return c.Structure
	}
	return c.models[side].Survey.Machine.Options.Structure
}

// rendezvousOf returns a rendezvous channel of one side, or nil.
func (c *comparison) rendezvousOf(side int) *model.Channel {
	for _, ch := range structure.Channels(c.models[side].Program) {
		if c.structureOf(side).Capacity(ch.ID) == 0 {
			return ch
		}
	}
	return nil
}

// machineOf returns a machine of one side that can run in lock step.
func (c *comparison) machineOf(side int, claim, immortal bool) *machine.Machine {
	m := c.models[side]
	return machine.New(m.Program, machine.Options{
		Structure: c.structureOf(side), Lossy: c.Lossy, Claim: claim, Immortal: immortal,
		Resets: m.Survey.Liveness.Resets, Stamped: true, Extra: c.alignment.Extra[side],
	})
}
