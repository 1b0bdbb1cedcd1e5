package slim

import (
	"regexp"
	"testing"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// A test writes both models as one text, with «before¦after» where they differ.
var marked = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func both(text string) (before, after string) {
	return marked.ReplaceAllString(text, "$1"), marked.ReplaceAllString(text, "$2")
}

func draftOf(t testing.TB, text string) *rewrite.Draft {
	t.Helper()
	tree, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return rewrite.NewDraft(tree, program, load.Options{})
}

func modelOf(t testing.TB, d *rewrite.Draft) *prove.Model {
	t.Helper()
	m, err := prove.NewModel(t.Context(), d.Program)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// beyondTheChecker are the tests whose proofs need more precision than it has.
var beyondTheChecker = []string{
	"sends_commute_all_the_same", "after_the_others_have_ended", "a_send_to_a_receive_that_is_tested",
	"a_choice_over_the_whole_range",
}

// certified returns the proof of a prover that ignores a condition, if any is given.
func certified(t testing.TB, kind *Edit, before, after *rewrite.Draft, s reduction.Setting, waived condition) certificate.Proof {
	t.Helper()
	proof, err := certifyWithout(t.Context(), kind, modelOf(t, before), modelOf(t, after), s, waived)
	if err != nil {
		t.Fatalf("there is no certificate: %v", err)
	}
	return proof
}

// applied makes the edits of some proposals, and proves them.
func applied(t testing.TB, kind *Edit, d *rewrite.Draft, s reduction.Setting, proposals ...reduction.Candidate) *rewrite.Draft {
	t.Helper()
	after, refusal := tried(t, kind, d, s, proposals)
	if refusal != nil {
		t.Fatalf("a proposed %s is refused: %v", kind, refusal)
	}
	if len(proposals) > 0 {
		reductiontest.Accepted(t, d, after, s, certified(t, kind, d, after, s, 0), beyondTheChecker...)
	}
	return after
}

func tried(t testing.TB, kind *Edit, d *rewrite.Draft, s reduction.Setting, proposals []reduction.Candidate) (*rewrite.Draft, error) {
	t.Helper()
	var edits []rewrite.Edit
	for _, p := range proposals {
		edits = append(edits, p.Edits...)
	}
	after, err := d.Apply(edits)
	if err != nil {
		t.Fatal(err)
	}
	if len(edits) == 0 {
		return after, nil
	}
	return after, kind.Check(t.Context(), modelOf(t, d), modelOf(t, after), s)
}
