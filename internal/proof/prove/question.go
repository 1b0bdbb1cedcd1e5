package prove

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/align"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
)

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
	// parts is set on a plan for the parts of a claim. It has the attempts of each in turn, though some are the same.
	parts []attempt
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
	search                    *certificate.Search // that has succeeded
	rows                      [][]int64
}

func (o *standing) outcome() *standing { return o }

func (o *standing) isOpen() bool { return !o.proved && !o.refuted && !o.hopeless }

func (p *plan) hasHope() bool {
	return !slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.outcome().hopeless })
}

func (q *question) hasHope() bool {
	return slices.ContainsFunc(q.plans, func(p *plan) bool { return !p.joint && p.hasHope() })
}

// settle takes the answer from the first plan that has one.
func (c *comparison) settle(q *question) {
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
			q.answer.Result, q.answer.Evidence = c.proved(), append(q.answer.Evidence, c.evidenceOf(p)...)
		}
		q.answer.Method, q.answer.Nodes, q.answer.Reason, q.answer.Stop = p.method, nodes, last.reason, nil
	}
}

// subject is a property with what the methods need to know of it.
type subject struct {
	*question
	claims [2]*claim.Claim // nil unless it is a formula or a never claim that could be compiled
	// uncompiled says why a formula or claim has no automaton.
	uncompiled *Stop
	// counted is set if the property is checked with a claim that the model can count in _nr_pr.
	counted bool
	// labelled is set if a process has an accept label.
	labelled bool
	// failures is set if the proof must keep the failures too (rule A1), and scoped if the claim can drop a run before one.
	failures, scoped bool
}

func (c *comparison) subjectOf(ctx context.Context, q *question) *subject {
	s := &subject{question: q, labelled: c.Initial.Program.HasLocation(func(l *model.Location) bool { return l.Accept })}
	for side, m := range c.models {
		compiled, err := m.Claim(ctx, q.Of[side])
		if s.claims[side] = compiled; err != nil {
			s.uncompiled = &Stop{Cause: "the property has no automaton: " + err.Error(), At: q.Of[side].Span}
		}
	}
	kind := q.Of[0].Kind
	hasClaim := kind == model.Formula || kind == model.Claim || kind == model.Progress
	s.counted = hasClaim && model.OpProcessCount.In(c.Initial.Program)
	c.noteFailures(s)
	return s
}

// countsSteps reports whether repeating a state may change the verdict, which rule R13 excludes.
func (c *comparison) countsSteps(s *subject) bool {
	counts := s.uncompiled != nil || s.claims[0] != nil && !s.claims[0].StutterInvariant
	return counts && c.Ignored.Enforces(rules.StutterInvariance)
}

// needsCycles reports whether an endless run can violate the property, so that fairness bears on it.
func (s *subject) needsCycles() bool {
	return s.Of[0].NeedsCycleSearch() && (s.claims[0] == nil || !s.claims[0].Safety || s.labelled || loopsAtAccept(s.Of[0]))
}

// loopsAtAccept reports whether a never claim may accept by a cycle. Spin needs a fair one, even
// where it is clear that the claim accepts whatever comes.
func loopsAtAccept(p *model.Property) bool {
	return p.Kind == model.Claim && slices.ContainsFunc(p.Body.Edges, func(e *model.Edge) bool { return e.From.Accept && e.To != p.Body.Final })
}
