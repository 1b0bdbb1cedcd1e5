// Package hints judges xr and xs declarations, and finds those that a model could take.
//
// A hint with no Problem is one that Spin accepts, never reports as violated, and under which
// its reduced search misses no error that it would find without the hint.
package hints

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Kind says what is the matter with a hint.
type Kind uint8

// The kinds of problem, gravest first.
const (
	Illegal  Kind = iota // Spin rejects the model
	Wrong                // Spin reports the hint as violated
	Unsafe               // Spin does not, but can miss an error
	Unproved             // the survey is too imprecise to tell
)

func (k Kind) String() string { return [...]string{"illegal", "wrong", "unsafe", "unproved"}[k] }

// Problem is the gravest objection to one hint.
type Problem struct {
	Hint     *model.Hint
	Proctype *model.Proctype
	Kind     Kind
	// Certain is set on an Illegal hint, and on a Wrong one that every search violates. Any other
	// is wrong only if a statement is reached, which the survey cannot rule out.
	Certain bool
	Rule    Rule
	Reason  string      // one sentence, with no full stop
	At      source.Span // the statement in the way, or else the hint
}

// Options say how Spin will be run.
type Options struct {
	// Properties names those that will be checked; nil for all. A claim that tests a channel
	// violates a hint on it only while it is checked.
	Properties []string
	Fair       bool
	Lossy      bool
	Structure  structure.Structure // nil for the declared one
}

// Judge answers questions about the hints of one model. It is not safe for concurrent use.
type Judge struct {
	survey  *flow.Survey
	program *model.Program
	options Options
	// eager is Spin's view of the model if every channel had both hints. What is safe under it
	// is safe with any of them.
	eager     *imitate.Locality
	unreduced string
	buffer    []int          // by channel number: the lowest number in the same buffer
	uses      []flow.Traffic // by buffer
	declared  []*exclusive
	facts
	offers *offers
}

// New prepares to judge the model of a survey.
func New(s *flow.Survey, o Options) *Judge {
	if o.Structure == nil {
		o.Structure = structure.Declared(s.Program)
	}
	j := &Judge{survey: s, program: s.Program, options: o, unreduced: imitate.Unreduced(s.Program)}
	j.eager = imitate.NewLocality(j.program, func(*model.Expr) imitate.Ends { return imitate.BothEnds }, false)
	j.findBuffers()
	j.findFacts()
	for _, t := range j.program.Proctypes {
		for _, h := range t.Hints {
			j.declared = append(j.declared, j.declaredClaim(t, h))
		}
	}
	return j
}

// Check returns a problem for each xr and xs of the model that has one, in the order of the text.
func Check(s *flow.Survey, o Options) []Problem {
	if !s.Program.HasHints() {
		return nil
	}
	return New(s, o).Check()
}

// Check returns the problems of the hints in the judge's model.
func (j *Judge) Check() []Problem {
	var problems []Problem
	for _, c := range j.declared {
		if p := j.judge(c, j.declared); p != nil {
			problems = append(problems, *p)
		}
	}
	return problems
}

// judge returns the gravest objection to a claim that is made along with others, or nil.
func (j *Judge) judge(c *exclusive, others []*exclusive) *Problem {
	t := trial{Judge: j, exclusive: c, others: others}
	t.checkLegal()
	if j.unreduced == "" {
		t.checkTrue()
		if t.problem == nil || t.problem.Kind > Unsafe {
			t.checkSafe()
		}
	}
	t.checkStepCounting()
	t.checkPlainTests()
	return t.problem
}

// trial is the judging of one claim.
type trial struct {
	*Judge
	*exclusive
	others  []*exclusive
	problem *Problem
}

func (t *trial) object(rule Rule, kind Kind, at source.Span, format string, args ...string) {
	t.objectSurely(kind == Illegal, rule, kind, at, format, args...)
}

// hasWorse reports whether an objection would add nothing to the problem that has been found.
func (t *trial) hasWorse(certain bool, kind Kind) bool {
	p := t.problem
	return p != nil && (p.Kind < kind || p.Kind == kind && (p.Certain || !certain))
}

func (t *trial) objectSurely(certain bool, rule Rule, kind Kind, at source.Span, format string, args ...string) {
	if t.hasWorse(certain, kind) {
		return
	}
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg
	}
	t.problem = &Problem{
		Hint: t.hint, Proctype: t.proctype, Kind: kind, Certain: certain, Rule: rule, At: at,
		Reason: fmt.Sprintf(format, values...) + fmt.Sprintf(" (line %d)", at.Position().Line),
	}
}

func (j *Judge) checked(p *model.Property) bool {
	return j.options.Properties == nil || slices.Contains(j.options.Properties, p.Name)
}
