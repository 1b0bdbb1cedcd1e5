// Package prove decides, for each property, whether two structures of a model have the same
// verdict. It tries the four methods cheapest first, in rounds of growing effort, so that one that
// is hopeless does not starve the next. Effort is counted in nodes, and work is shared between
// properties, so the answers depend on neither the machine nor the number of cores.
package prove

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/align"
	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/dataflow"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/source"
	"github.com/chanopt/chanopt/internal/structure"
	"github.com/chanopt/chanopt/internal/trail"
)

// Method is a way to answer.
type Method string

// The methods, cheapest first.
const (
	Fits    Method = "fits"
	Reorder Method = "reorder"
	Effect  Method = "effect"
	Verdict Method = "verdict"
)

// AllMethods returns every method, cheapest first.
func AllMethods() []Method { return []Method{Fits, Reorder, Effect, Verdict} }

// Result says whether a property has the same verdict in both structures.
type Result string

// The results.
const (
	Preserved    Result = "preserved"
	NotPreserved Result = "not-preserved"
	Unknown      Result = "unknown"
)

// Request is a comparison. For one model under two structures, Initial and Candidate are the same.
type Request struct {
	Initial, Candidate *Model
	// Structure is the candidate's; nil for the one that it declares.
	Structure  structure.Structure
	Properties []string
	Methods    []Method // nil for all
	Fair       bool
	Lossy      bool
	// OnlyGains asks for one obligation only: that every violation in the candidate is real.
	OnlyGains bool
	// NoNewDeadlock makes "deadlock" mean also that each deadlock of the candidate is one of the initial model.
	NoNewDeadlock bool
	// SkipHints leaves the xr and xs of the initial model and of the candidate unjudged.
	SkipHints [2]bool
	// StopAtFirst ends the comparison as soon as one property cannot be proved within the rounds.
	StopAtFirst bool
	Rounds      int // 0 for as many as the context allows
	Jobs        int // 0 for every core
	Ignored     rules.Ignored
}

// Answer is the outcome for one property.
type Answer struct {
	Property string
	Result   Result
	Method   Method // empty if unknown
	Nodes    int    // all that the proof stored
	// Reason is one sentence: why it is preserved or not, or where the proof stopped and what may help.
	Reason string
	// Stop is where the proof stopped, for an unknown answer.
	Stop *Stop
	// Run is the violation that only one model has; RunInCandidate says which.
	Run            *trail.Trail
	RunInCandidate bool
}

// Stop is why a method could not finish.
type Stop struct {
	Cause string // a clause, without its place
	At    source.Span
	// Channels are those of the candidate whose difference moves could not be avoided.
	Channels []*model.Channel
	// OutOfEffort is set if more time or memory might help.
	OutOfEffort bool
	// Stuck is set if the candidate seems to get stuck where the initial model goes on.
	Stuck bool
	// Promising is set if, at some abstraction, a reordering ran out of nodes with nothing in its way.
	Promising bool
}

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
	isRepeat    bool // of another comparison, on its merged models
}

// question is one property, with the ways that are left to answer it.
type question struct {
	*align.Property
	answer Answer
	plans  []*plan
	// needsRepeat is set until rule M1 is met, and awaitsRepeat when a proof lacks nothing else.
	needsRepeat, awaitsRepeat bool
}

// plan proves a property if all its attempts succeed.
type plan struct {
	method   Method
	attempts []attempt
	// joint is set on a plan for several properties at once. It saves work, and proves nothing that their own plans cannot.
	joint bool
}

// attempt is a piece of proof that properties can share, and that can be tried again with more effort.
type attempt interface {
	try(ctx context.Context, round int) error
	outcome() *standing
}

// standing is how an attempt stands.
type standing struct {
	proved, refuted, hopeless bool
	promising                 bool
	nodes                     int
	reason                    string
	stop                      *Stop
	run                       *trail.Trail
	runInCandidate            bool
}

func (o *standing) outcome() *standing { return o }

func (o *standing) isOpen() bool { return !o.proved && !o.refuted && !o.hopeless }

// Compare answers for each property, in order. When the context ends, it returns what was proved
// so far. The only error is a *source.Error, for models that differ in more than structure.
func Compare(ctx context.Context, r Request) ([]Answer, error) {
	c, err := newComparison(ctx, r, false)
	if err != nil {
		return nil, err
	}
	for round := 0; (c.Rounds == 0 || round < c.Rounds) && ctx.Err() == nil && c.runRound(ctx, round); round++ {
	}
	answers := make([]Answer, len(c.questions))
	for i, q := range c.questions {
		if q.answer.Result == Unknown {
			q.explainUnknown(ctx)
		}
		answers[i] = q.answer
	}
	return answers, nil
}

func newComparison(ctx context.Context, r Request, isRepeat bool) (*comparison, error) {
	alignment, err := align.Models(r.Initial.Program, r.Candidate.Program, r.Properties)
	if err != nil {
		return nil, err
	}
	c := &comparison{Request: r, isRepeat: isRepeat, alignment: alignment, models: [2]*Model{r.Initial, r.Candidate}, attempts: map[string]attempt{}}
	if c.Methods == nil {
		c.Methods = AllMethods()
	}
	if c.Jobs <= 0 {
		c.Jobs = runtime.GOMAXPROCS(0)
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

// runRound gives each method its turn at the properties that are left. It reports whether to go on.
func (c *comparison) runRound(ctx context.Context, round int) bool {
	for _, method := range AllMethods() {
		// A question's next plan by the same method is tried only if the one before did not succeed.
		tried := map[attempt]bool{}
		for rank := 0; ; rank++ {
			due, more := c.dueAttempts(method, rank, tried)
			c.tryAll(ctx, due, round)
			for _, q := range c.questions {
				q.settle()
			}
			c.repeatProofs(ctx, round)
			if !more {
				break
			}
		}
	}
	open := slices.ContainsFunc(c.questions, func(q *question) bool { return q.answer.Result == Unknown && q.hasHope() })
	return open && (!c.StopAtFirst || !c.isLost())
}

func (c *comparison) dueAttempts(method Method, rank int, tried map[attempt]bool) (due []attempt, more bool) {
	for _, q := range c.questions {
		plans := slices.DeleteFunc(slices.Clone(q.plans), func(p *plan) bool { return p.method != method })
		if q.answer.Result != Unknown || rank >= len(plans) {
			continue
		}
		if more = true; !plans[rank].hasHope() {
			continue
		}
		for _, a := range plans[rank].attempts {
			if a.outcome().isOpen() && !tried[a] {
				due, tried[a] = append(due, a), true
			}
		}
	}
	return due, more
}

func (c *comparison) tryAll(ctx context.Context, due []attempt, round int) {
	try := func(a attempt) {
		if ctx.Err() != nil {
			return
		}
		if err := a.try(ctx, round); err != nil && ctx.Err() == nil {
			a.outcome().hopeless, a.outcome().stop = true, &Stop{Cause: budget.Reason(err), OutOfEffort: true}
		}
	}
	for _, a := range due {
		if r, reorders := a.(*reorderAttempt); reorders {
			r.prepare()
		}
	}
	var running sync.WaitGroup
	turns := make(chan struct{}, c.Jobs)
	for _, a := range due {
		if c.Jobs > 1 {
			turns <- struct{}{}
			running.Go(func() { try(a); <-turns })
		} else if c.isWanted(a) {
			try(a)
		}
	}
	running.Wait()
}

// isWanted reports whether an attempt can still help to answer anything.
func (c *comparison) isWanted(a attempt) bool {
	if c.StopAtFirst && c.isLost() {
		return false
	}
	return slices.ContainsFunc(c.questions, func(q *question) bool {
		return slices.ContainsFunc(q.plans, func(p *plan) bool { return p.hasHope() && slices.Contains(p.attempts, a) })
	})
}

func (c *comparison) isLost() bool {
	return slices.ContainsFunc(c.questions, func(q *question) bool { return q.answer.Result == Unknown && !q.hasHope() })
}

func (p *plan) hasHope() bool {
	return !slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.outcome().hopeless })
}

func (q *question) hasHope() bool {
	return slices.ContainsFunc(q.plans, func(p *plan) bool { return !p.joint && p.hasHope() })
}

// settle takes the answer from the first plan that has one.
func (q *question) settle() {
	for _, p := range q.plans {
		if q.answer.Result != Unknown {
			return
		}
		last, nodes := p.attempts[len(p.attempts)-1].outcome(), 0
		for _, a := range p.attempts {
			nodes += a.outcome().nodes
		}
		switch {
		case last.refuted:
			q.answer.Result, q.answer.Run, q.answer.RunInCandidate = NotPreserved, last.run, last.runInCandidate
		case slices.ContainsFunc(p.attempts, func(a attempt) bool { return !a.outcome().proved }):
			continue
		case q.needsRepeat && p.method != Verdict:
			q.awaitsRepeat = true
			continue
		default:
			q.answer.Result = Preserved
		}
		q.answer.Method, q.answer.Nodes, q.answer.Reason, q.answer.Stop = p.method, nodes, last.reason, nil
	}
}
