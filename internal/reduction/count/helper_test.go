package count

import (
	"errors"
	"testing"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
)

func versionOf(t testing.TB, text string) reduction.Version {
	t.Helper()
	tree, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return surveyed(t, rewrite.NewDraft(tree, program, load.Options{}))
}

func surveyed(t testing.TB, d *rewrite.Draft) reduction.Version {
	t.Helper()
	m, err := prove.NewModel(t.Context(), d.Program)
	if err != nil {
		t.Fatal(err)
	}
	return reduction.Version{Draft: d, Model: m}
}

// counted counts the largest class, or says why not.
func counted(t testing.TB, r Processes, v reduction.Version, s reduction.Setting) (reduction.Version, error) {
	t.Helper()
	candidates := r.Find(t.Context(), v, s)
	if len(candidates) == 0 {
		return v, whyNot(t, r, v, s)
	}
	d, err := v.Draft.Apply(candidates[0].Edits)
	if err != nil {
		t.Fatal(err)
	}
	after := surveyed(t, d)
	if err = r.check(t.Context(), v.Model, after.Model, s); err == nil && r.waived == 0 {
		// To the checker, processes differ if they start with unequal values that anything compares.
		reductiontest.Accepted(t, v.Draft, after.Draft, s, certified(t, r, v, after, s),
			"some_of_the_runs", "an_argument_that_is_compared", "one_that_is_computed_with", "one_that_is_counted_up", "two_that_meet", "one_that_is_cut_short")
	}
	return after, err
}

func certified(t testing.TB, r Processes, before, after reduction.Version, s reduction.Setting) certificate.Proof {
	t.Helper()
	proof, err := r.Certify(t.Context(), before.Model, after.Model, s)
	if err != nil {
		t.Fatalf("there is no certificate: %v", err)
	}
	return proof
}

func whyNot(t testing.TB, r Processes, v reduction.Version, s reduction.Setting) error {
	t.Helper()
	p, err := r.newProof(t.Context(), v.Model, s)
	if err != nil {
		return err
	}
	q, err := p.quotientOf(p.classes[0])
	if err != nil {
		return err
	}
	d, err := v.Draft.Apply(q.candidate(v.Draft, false).Edits)
	if err != nil {
		return err
	}
	return errors.Join(q.check(t.Context(), surveyed(t, d).Model), errors.New("nothing is proposed"))
}

// search checks a property, with or without pan -q.
func search(t testing.TB, v reduction.Version, property string, s reduction.Setting, emptyEnds bool) verify.Result {
	t.Helper()
	options := verify.Options{NoReduce: true, Fair: s.Fair, Jobs: 1, EmptyEnds: property == "deadlock" && emptyEnds, MaxStates: 100_000}
	return verify.Check(t.Context(), v.Model.Program, v.Model.Properties([]string{property})[0], options)
}
