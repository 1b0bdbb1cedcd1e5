package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/spin"
)

const refutedNotice = "SPIN DISAGREES. This is a bug in chanopt: do not use this recommendation, and please report the model."

// confirmation is what Spin says of one property, for the original and for the recommended model.
type confirmation struct {
	results   [2]spin.Result
	disagrees bool
}

func (a *app) confirm(interrupt context.Context, s *suggestion) error {
	ctx, stop := a.start(interrupt, &s.flags.budgetFlags)
	defer stop()
	for i, m := range s.models() {
		if !m.Alters() {
			continue
		}
		share, stop := budget.WithShare(ctx, 1, len(s.models())-i)
		confirmations, err := m.confirm(share)
		if stop(); err != nil {
			return err
		}
		s.confirmations = append(s.confirmations, confirmations...)
	}
	if s.isRefuted() {
		a.raise(statusFailed)
	}
	return nil
}

func (s *suggestion) confirm(ctx context.Context) ([]confirmation, error) {
	names := s.checked
	if names == nil {
		names = s.Proved()
	}
	properties, err := s.Model.Select(names)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	confirmations := make([]confirmation, len(properties))
	options := spin.Options{
		Fair: s.flags.fair.isSet(), Lossy: s.flags.lossy, MemoryMB: int(s.flags.memory >> 20),
		Timeout: cmp.Or(time.Duration(s.flags.timeout), 365*24*time.Hour),
	}
	// The recommended model goes first: it is the one that Spin is likelier to finish.
	for _, side := range []int{1, 0} {
		results, text, err := s.askSpin(ctx, side, options, properties)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			result.Error = inOwnPlaces(result.Error, string(text), s.Model.Draft().Tree.Sources)
			confirmations[i].results[side] = result
		}
	}
	// Spin may miss an error in an original whose xr or xs is unsafe.
	trusted := !slices.ContainsFunc(s.Alterations, func(a result.Alteration) bool { return a.Removes })
	for i, c := range confirmations {
		confirmations[i].disagrees = disagree(c.results[0].Verdict, c.results[1].Verdict, s.flags.hunt, trusted)
	}
	return confirmations, nil
}

// askSpin checks the original (0) or the recommended model (1). Spin gets the user's own file if that
// holds all that is checked, and if Spin can read it: it cannot read UTF-16, for one. Otherwise it gets the text that is returned.
func (s *suggestion) askSpin(ctx context.Context, side int, o spin.Options, properties []*model.Property) (_ []spin.Result, text []byte, err error) {
	if f := s.flags; side == 0 && s.path != "-" && len(f.Formulas)+len(f.ClaimFiles) == 0 {
		own := spin.Model{Path: s.path, Defines: f.Defines, Undefines: f.Undefines, IncludeDirs: f.IncludeDirs, Untrusted: !f.runC}
		own.ExplicitSemicolons = f.ExplicitSemicolons
		results, err := runSpin(ctx, own, o, properties)
		unreadable := errors.Is(err, spin.ErrEmbeddedC) // our own text is put to the same test
		if err != nil && !unreadable || slices.ContainsFunc(results, func(r spin.Result) bool { return r.Verdict != spin.Rejected }) {
			return results, nil, err
		}
	}
	if text, err = [2]func() ([]byte, error){s.Model.Text, s.Text}[side](); err != nil {
		return nil, nil, err
	}
	results, err := runSpin(ctx, spin.Model{Text: text, Untrusted: !s.flags.runC}, o, properties)
	if errors.Is(err, spin.ErrEmbeddedC) {
		err = errors.New(inOwnPlaces(err.Error(), string(text), s.Model.Draft().Tree.Sources))
	}
	return results, text, err
}

// runSpin returns a result for each property: unknown for those that the budget does not reach.
func runSpin(ctx context.Context, m spin.Model, o spin.Options, properties []*model.Property) ([]spin.Result, error) {
	budget.Report(ctx, "Spin", 0)
	verifier, failure := spin.New(ctx, m, o)
	if failure == nil {
		defer verifier.Close()
	}
	var results []spin.Result
	for _, property := range properties {
		result, err := spin.Result{}, failure
		if failure == nil {
			result, err = verifier.Search(ctx, spin.Search{
				Property: property.ClaimName(), NoClaim: property.Kind != model.Formula && property.Kind != model.Claim, Fair: o.Fair,
			})
		}
		switch {
		case err == nil:
		case ctx.Err() != nil:
			result = spin.Result{Verdict: spin.Unknown, Error: budget.Reason(budget.Err(ctx))}
		case errors.As(err, new(*spin.RejectedError)):
			result = spin.Result{Verdict: spin.Rejected, Error: err.Error()}
		case errors.Is(err, spin.ErrEmbeddedC):
			return nil, fmt.Errorf("%w, which --confirm would compile and run; add --run-embedded-c if you trust it", err)
		default:
			return nil, fmt.Errorf("cannot run Spin: %w", err)
		}
		result.Property = property.Name
		results = append(results, result)
	}
	return results, nil
}

// disagree reports whether Spin's verdicts contradict what was proved.
func disagree(original, recommended spin.Verdict, hunt, trustOriginal bool) bool {
	switch recommended {
	case spin.Rejected, spin.Invalid:
		return original != recommended && original != spin.Rejected
	case spin.Fails:
		return original == spin.Holds && trustOriginal
	case spin.Holds:
		return original == spin.Fails && !hunt
	}
	return false
}

func (s *suggestion) isRefuted() bool {
	return slices.ContainsFunc(s.confirmations, func(c confirmation) bool { return c.disagrees })
}

func (s *suggestion) confirmationSections() []report.Section {
	if len(s.confirmations) == 0 {
		return nil
	}
	table, last := report.Section{Title: "Spin"}, report.Section{Evident: true}
	table.Add("", "original", "states", "memory", "time", "recommended", "states", "memory", "time")
	agreed := 0
	for _, c := range s.confirmations {
		cells, tone := []string{c.results[0].Property}, report.Plain
		for side, r := range c.results {
			if cells = append(cells, string(r.Verdict), "-", "-", "-"); r.States > 0 {
				copy(cells[len(cells)-3:], []string{grouped(r.States), fmt.Sprintf("%.1f MiB", r.MemoryMB), fmt.Sprintf("%.2f s", r.Run.Seconds())})
			}
			if r.Verdict != spin.Holds && r.Verdict != spin.Fails {
				last.AddToned(report.Caution, string(r.Verdict), r.Property+" in "+[]string{"the original", "the recommendation"}[side]+": "+r.Error)
			}
		}
		if v := c.results[0].Verdict; c.disagrees {
			tone = report.Bad
		} else if v == c.results[1].Verdict && (v == spin.Holds || v == spin.Fails) {
			agreed++
		}
		table.AddToned(tone, cells...)
	}
	if s.isRefuted() {
		last.AddToned(report.Bad, refutedNotice)
	} else {
		last.Add(fmt.Sprintf("Spin gives both models the same verdict for %d of %s.", agreed, counted(len(s.confirmations), "property")))
	}
	return []report.Section{table, last}
}
