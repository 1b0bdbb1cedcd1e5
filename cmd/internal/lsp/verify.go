package lsp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// verification is one run of verify.
type verification struct{ cancel context.CancelFunc }

// verify answers with the verdicts on one property, or on all. Those that are cancelled get none.
func (s *server) verify(request context.Context, can *abilities, a *analysis, name string, token protocol.ProgressToken) (any, error) {
	m, err := engine.NewModel(a.tree)
	if a.tree.Recovered || err != nil {
		return nil, refusal("the model cannot be verified until it has no errors, and starts a process")
	}
	properties, err := m.Select(strings.Fields(name))
	if err != nil {
		return nil, refusal("%v", err)
	}
	ctx, stop := endingWith(request, s.serving)
	defer stop()
	ctx, cancel := endingWith(ctx, a.ctx)
	defer cancel()
	run, verdicts := a.beginVerifying(properties, cancel), []*verdict{}
	s.republish()
	title := "Verifying " + counted(len(properties), "property")
	if len(properties) == 1 {
		title = "Verifying " + properties[0].Name
	}
	ctx, end := s.showProgress(ctx, can, token, title)
	bug := s.protect(func() { verdicts = append(verdicts, s.check(ctx, m, properties, a.settings)...) })
	outcome := summary(verdicts, ctx.Err() != nil)
	a.endVerifying(run, verdicts)
	s.republish()
	end(outcome)
	switch {
	case request.Err() != nil:
		return nil, protocol.ErrRequestCancelled
	case a.ctx.Err() != nil: // the verdicts would be of a text that is gone
		s.tell(title + " has stopped, as the model was changed or closed, or a setting changed")
		return []*verdict{}, nil
	case !can.lensRefresh:
		s.tell(outcome)
	}
	return verdicts, bug
}

// check waits for its turn, since each verification may take all the memory that the settings give.
func (s *server) check(ctx context.Context, m *engine.Model, properties []*model.Property, c *settings) (verdicts []*verdict) {
	if s.turn.Acquire(ctx, 1) != nil {
		return nil
	}
	defer s.turn.Release(1)
	ctx, release := s.options.Limit(ctx, c.verifyTime(), c.verifyBytes())
	defer release()
	// One core is left to the person who is typing.
	o, began := verify.Options{Fair: said(c.Fair), Lossy: c.Lossy, Jobs: max(runtime.GOMAXPROCS(0)-1, 1)}, time.Now()
	answers := m.Verify(ctx, properties, o, advise.Edit)
	worth := m.Appraise(ctx, properties, answers, o, false, time.Since(began))
	folder := filepath.Dir(m.Name()) + string(filepath.Separator)
	for i, answer := range answers {
		answer.Reason = strings.TrimPrefix(answer.Reason, folder)
		if answer.Verdict != verify.Unknown || !errors.Is(answer.Err, context.Canceled) {
			verdicts = append(verdicts, newVerdict(properties[i], answer, worth, i))
		}
	}
	return verdicts
}

// beginVerifying takes the properties over from any earlier run, which ends if it has no other.
func (a *analysis) beginVerifying(properties []*model.Property, cancel context.CancelFunc) *verification {
	a.mu.Lock()
	defer a.mu.Unlock()
	run := &verification{cancel}
	for _, p := range properties {
		earlier := a.verifying[p.Name]
		if a.verifying[p.Name] = run; earlier != nil && !slices.Contains(slices.Collect(maps.Values(a.verifying)), earlier) {
			earlier.cancel()
		}
	}
	return run
}

func (a *analysis) endVerifying(run *verification, verdicts []*verdict) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.verifying, func(_ string, other *verification) bool { return other == run })
	for _, v := range verdicts {
		a.verdicts[v.Name] = v
	}
}

func (a *analysis) cancelVerifying(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for property, run := range a.verifying {
		if name == "" || name == property {
			run.cancel()
		}
	}
}

// standing returns the latest verdict on a property, which may be nil, and whether another is on its way.
func (a *analysis) standing(property string) (v *verdict, running bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.verdicts[property], a.verifying[property] != nil
}
