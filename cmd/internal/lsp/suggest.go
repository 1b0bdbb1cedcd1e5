package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

// suggestMemory, and one core, leave the machine to the person who is typing.
const suggestMemory = 512 << 20

// search is one run of suggest.
type search struct {
	cancel context.CancelFunc
	done   chan struct{}
	advice *result.Advice // once done; nil if it failed or was cancelled
}

// startSuggesting returns the search for a model, which it starts if there is none, or nil if there can be none.
func (s *server) startSuggesting(a *analysis) *search {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.search != nil || !a.standsAlone() || a.settings.suggestTime() == 0 {
		return a.search
	}
	ctx, cancel := context.WithCancel(a.ctx)
	run := &search{cancel: cancel, done: make(chan struct{})}
	a.search = run
	go func() {
		defer cancel()
		// A panic has been logged, and leaves no advice.
		_ = s.protect(func() { run.advice = s.advise(ctx, a) })
		close(run.done)
		s.republish()
	}()
	return run
}

func (s *server) advise(ctx context.Context, a *analysis) *result.Advice {
	fairness := a.settings.fairness()
	limited, stop := context.WithTimeout(ctx, a.settings.suggestTime())
	defer stop()
	advice, err := s.suggest(limited, a.tree, suggest.Options{
		InPlace: true, Fair: fairness == prove.FairOnly, Unfair: fairness == prove.UnfairOnly, Lossy: a.settings.Lossy, MaxMemory: suggestMemory,
	})
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		s.log(fmt.Sprintf("suggest %s: %v", a.path, err))
		return nil
	}
	return advice
}

func recommend(ctx context.Context, tree *ast.File, options suggest.Options) (*result.Advice, error) {
	m, err := engine.NewModel(tree)
	if err != nil {
		return nil, err
	}
	r, err := suggest.Suggest(ctx, (*automata.Model)(m), options)
	if err != nil {
		return nil, err
	}
	return result.Of(r).Advice, nil
}

func (a *analysis) stopSuggesting() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.search != nil {
		a.search.cancel()
		a.search = nil
	}
}

// found returns the answer of suggest, or nil if there is none yet.
func (a *analysis) found() *result.Advice {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.search == nil {
		return nil
	}
	select {
	case <-a.search.done:
		return a.search.advice
	default:
		return nil
	}
}

// advice returns what suggest recommends, or nil if that is nothing, or not known yet.
func (a *analysis) advice() *result.Advice {
	if advice := a.found(); advice != nil && len(advice.Alterations) > 0 {
		return advice
	}
	return nil
}

// suggestions returns a hint for each alteration, and one for those that only a copy gets.
func (a *analysis) suggestions() []lint.Diagnostic {
	advice := a.found()
	if advice == nil {
		return nil
	}
	alterations := advice.Alterations
	if t := advice.InACopy; t != nil {
		first := t.Alterations[0]
		first.Warning = "this discards some of what you wrote, so only `chanopt suggest -o` makes it, in a copy"
		if t.Ratio > 0 {
			first.Warning += fmt.Sprintf(" with an estimated %s times fewer states", engine.Rounded(t.Ratio))
		}
		alterations = append(slices.Clone(alterations), first)
	}
	var hints []lint.Diagnostic
	for _, alteration := range alterations {
		message := fmt.Sprintf("%s %s", alteration.Kind, alteration.Summary)
		if alteration.Detail != "" {
			message += " (" + alteration.Detail + ")"
		}
		if alteration.Warning != "" {
			message += "; " + alteration.Warning
		}
		hints = append(hints, lint.Diagnostic{Rule: string(alteration.Kind), Severity: lint.Hint, At: a.shownAt(alteration.At.Range()), Message: message})
	}
	return hints
}

// title names the whole rewrite. Its alterations were proved together, so they are applied together.
func title(advice *result.Advice) string {
	first := advice.Alterations[0]
	var b strings.Builder
	fmt.Fprintf(&b, "Apply chanopt's rewrite: %s %s", first.Kind, first.Summary)
	if more := len(advice.Alterations) - 1; more > 0 {
		fmt.Fprintf(&b, ", and %d more", more)
	}
	if ratio := advice.Gain.Ratio; ratio >= 1.1 {
		fmt.Fprintf(&b, " (an estimated %.1f times fewer states)", ratio)
	}
	if len(advice.Result.Tree.Sources) > 1 {
		b.WriteString("; included files are left alone")
	}
	return b.String()
}
