// Package fuzz has Spin judge the program chanopt from outside. It runs suggest on a model, and
// holds Spin's verdicts of the written file, and those of verify, against Spin's of the original.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/spin"
)

// maxStates is the size, without reduction, above which a model is skipped.
const maxStates = 4000

// particulars are the places, names and numbers in a reason.
var particulars = regexp.MustCompile("\\S*\\d\\S* ?|`[^`]*` ?")

// Judge says which programs to run. Paths are absolute.
type Judge struct {
	Chanopt  string
	Newest   string // a build of Spin's newest source, for the cases that ask for it
	Compiler string // builds pan; empty for gcc
	NoVerify bool   // leave verify out
	NoCheck  bool   // leave the checker of certificates out
	Strict   bool   // a certificate that is rejected is a fault
}

// Fault is a broken promise. Many cases share a Kind.
type Fault struct{ Kind, Detail string }

// Outcome is what became of a case.
type Outcome struct {
	Skipped string // why Spin cannot judge the model, if it cannot
	Written string // the altered model, if there is one
	Faults  []Fault
	Counts  Counts
}

// trial is the work on one case.
type trial struct {
	Case
	Outcome
	judge      Judge
	only       string // the kind of fault to look for; empty for all
	dir        string
	original   *subject
	suggestion *answer
}

func (t *trial) fault(kind, format string, args ...any) {
	t.Faults = append(t.Faults, Fault{kind, fmt.Sprintf(format, args...)})
}

// Try judges a case. The error is the context's, or says that a program could not be run.
func (j Judge) Try(ctx context.Context, c Case) (Outcome, error) { return j.try(ctx, c, "") }

func (j Judge) try(ctx context.Context, c Case, only string) (Outcome, error) {
	return j.with(ctx, c, func(t *trial) error {
		t.only = only
		return t.checkCommands(ctx)
	})
}

// with does some work on a case, unless Spin cannot judge its model.
func (j Judge) with(ctx context.Context, c Case, work func(*trial) error) (Outcome, error) {
	dir, err := os.MkdirTemp("", "chanopt-fuzz-")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(dir)
	t := &trial{Case: c, Outcome: Outcome{Counts: Counts{}}, judge: j, dir: dir}
	err = t.run(ctx, work)
	return t.Outcome, err
}

func (t *trial) run(ctx context.Context, work func(*trial) error) error {
	err := t.save(t.dir)
	if err == nil {
		t.original, err = t.open(ctx, filepath.Join(t.dir, modelFile), t.Define)
	}
	if rejected := (*spin.RejectedError)(nil); errors.As(err, &rejected) {
		t.Skipped = "Spin rejects it"
		return nil
	} else if err != nil {
		return err
	}
	defer t.original.Close()
	if t.Skipped, err = t.screen(ctx); t.Skipped != "" || err != nil {
		return err
	}
	return work(t)
}

func (t *trial) checkCommands(ctx context.Context) error {
	aboutVerify := strings.HasPrefix(t.only, "verify")
	if aboutVerify || t.only == "" && !t.judge.NoVerify {
		if err := t.checkVerify(ctx); err != nil || aboutVerify {
			return err
		}
	}
	return t.checkSuggest(ctx)
}

// screen searches the whole of the original, and says why it is of no use, if it is not.
func (t *trial) screen(ctx context.Context) (string, error) {
	switch r, err := t.original.search(ctx, spin.Search{NoReduce: true, Compiler: t.judge.Compiler}); {
	case r.Verdict == spin.Rejected:
		return "the compiler rejects it", err
	case r.States > maxStates:
		return "too large", err
	case r.Verdict == spin.Unknown:
		return "pan gives no verdict", err
	default:
		return "", err
	}
}

func (t *trial) checkSuggest(ctx context.Context) (err error) {
	if t.suggestion, err = t.chanopt(ctx, "suggest", t.suggestFlags()...); t.suggestion == nil || len(t.suggestion.Alterations) == 0 {
		return err
	}
	path := t.written(ctx, t.suggestion)
	if path == "" {
		return ctx.Err()
	}
	t.countAlterations()
	if aboutCertificate := strings.HasPrefix(t.only, "the certificate"); aboutCertificate || t.only == "" && !t.judge.NoCheck {
		if err := t.checkCertificate(ctx, path); err != nil || aboutCertificate {
			return err
		}
	}
	claimed := t.suggestion.claimed()
	return t.checkWritten(ctx, path, claimed, len(t.Properties) == 0 && len(claimed) == len(t.suggestion.Properties))
}

func (t *trial) checkWritten(ctx context.Context, path string, claimed []string, all bool) error {
	written, err := t.open(ctx, path) // with no -D: what -o writes stands alone
	if rejected := (*spin.RejectedError)(nil); errors.As(err, &rejected) {
		t.fault("Spin rejects the written file", "%s", rejected.Reason)
		return nil
	} else if err != nil {
		return err
	}
	defer written.Close()
	for _, s := range t.promised(claimed, all) {
		if t.only != "" && !strings.HasPrefix(t.only, t.describe(s)+":") {
			continue
		}
		// The first fault is the plainest, and the others follow from it.
		before := len(t.Faults)
		if err := t.compare(ctx, written, s); err != nil || len(t.Faults) > before {
			return err
		}
	}
	return nil
}

func (t *trial) countAlterations() {
	t.Counts.add("altered", 1)
	t.Counts.add("altered, from: "+t.Origin, 1)
	t.Counts.add("altered, through: "+cmp.Or(t.Output, "-o"), 1)
	t.Counts.add("altered, under: "+t.spinName(), 1)
	if t.GCC {
		t.Counts.add("altered, and built by gcc too", 1)
	}
	for _, a := range t.suggestion.Alterations {
		t.Counts["altered by: "+a.Kind] = 1
	}
}

func (c Case) spinName() string {
	if c.Newest {
		return "the newest Spin"
	}
	return "the installed Spin"
}

// compare runs one search on both files.
func (t *trial) compare(ctx context.Context, written *subject, s spin.Search) error {
	before, err := t.original.search(ctx, s)
	if err != nil {
		return err
	}
	after, err := written.search(ctx, s)
	if errors.Is(err, spin.ErrNoProperty) {
		after, err = spin.Result{Verdict: "absent"}, nil
	}
	switch {
	case err != nil:
		return err
	case before.Verdict == spin.Rejected, before.Verdict == spin.Unknown && after.Verdict != spin.Rejected:
		t.Counts.add("searches with no verdict of the original", 1)
		return nil
	case t.keeps(before.Verdict, after.Verdict):
		t.Counts.add("searches compared", 1)
		t.Counts.add("searches compared: "+string(before.Verdict), 1)
		return nil
	}
	full, err := t.original.search(ctx, unreduced(s))
	if err != nil {
		return err
	}
	if t.suggestion.warnsOfHint() && full.Verdict != before.Verdict && t.keeps(full.Verdict, after.Verdict) {
		t.Counts.add("searches set right by removing a bad xr or xs, with a warning", 1)
		return nil
	}
	t.fault(fmt.Sprintf("%s: %s, then %s", t.describe(s), before.Verdict, after.Verdict),
		"%s: %s. Without reduction the original's verdict is %s", cmp.Or(s.Property, "pan"), cmp.Or(after.Error, before.Error), full.Verdict)
	return nil
}

func (t *trial) keeps(before, after spin.Verdict) bool {
	return before == after || t.Hunt && before == spin.Fails && after == spin.Holds
}

// checkVerify holds verify against Spin, on the original. Where there is no deadlock, it also asks whether the channels end empty.
func (t *trial) checkVerify(ctx context.Context) error {
	var flags []string
	if t.Fairness == "--fair" {
		flags = []string{"--fair"}
	}
	if err := t.checkVerdicts(ctx, flags...); err != nil || len(t.Faults) > 0 {
		return err
	}
	if t.original.results[spin.Search{Property: spin.Deadlock, Compiler: t.judge.Compiler}].Verdict != spin.Holds {
		return nil
	}
	return t.checkVerdicts(ctx, "--empty-channels", "--property="+spin.Deadlock, "--coverage=false")
}

func (t *trial) checkVerdicts(ctx context.Context, flags ...string) error {
	fair, empty := slices.Contains(flags, "--fair"), slices.Contains(flags, "--empty-channels")
	a, err := t.chanopt(ctx, "verify", append(t.modelFlags(), flags...)...)
	if a == nil {
		return err
	}
	if !t.Newest && a.warnsOfOlderSpin() {
		t.Counts.add("models of which verify warns that it follows the newest Spin", 1)
		return nil
	}
	for _, p := range a.Properties {
		if p.Verdict == spin.Unknown {
			t.Counts.add("verdicts of verify: unknown", 1)
			t.Counts.add(fmt.Sprintf("unknown because: %.40s", particulars.ReplaceAllString(p.Reason, "")), 1)
			continue
		}
		s := spin.Search{Property: p.Name, Fair: fair && hasCycles(p.Name), EmptyChannels: empty, Compiler: t.judge.Compiler}
		r, err := t.original.search(ctx, s)
		// A violation stands, but the reduction can miss one.
		if err == nil && r.Verdict != p.Verdict && r.Verdict != spin.Fails {
			s = unreduced(s)
			r, err = t.original.search(ctx, s)
		}
		switch {
		case errors.Is(err, spin.ErrNoProperty):
			t.fault("verify has a property that Spin lacks", "%s", p.Name)
		case err != nil:
			return err
		case r.Verdict == p.Verdict:
			t.Counts.add("verdicts of verify: as Spin's", 1)
		case s.Fair && r.Verdict == spin.Holds && strings.HasPrefix(p.Reason, "the run ends") && t.failsUnfairly(ctx, s):
			t.Counts.add("verdicts of verify: a run ends in violation, which pan -f passes and pan -a reports", 1)
		case s.Fair && r.Verdict == spin.Holds && strings.Contains(t.Text, "provided") && t.failsUnfairly(ctx, s): // W1
			t.Counts.add("verdicts of verify: a cycle beside a provided clause, which pan -f passes and pan -a reports", 1)
		case slices.Contains([]spin.Verdict{spin.Holds, spin.Fails}, r.Verdict):
			t.fault(fmt.Sprintf("verify says %s of %s", p.Verdict, t.describe(s)), "%s: %s", p.Name, cmp.Or(r.Error, p.Reason))
			return nil
		}
	}
	return nil
}

// failsUnfairly confirms a violation of a kind that pan -f is known to miss.
func (t *trial) failsUnfairly(ctx context.Context, s spin.Search) bool {
	s.Fair = false
	r, err := t.original.search(ctx, s)
	return err == nil && r.Verdict == spin.Fails
}
