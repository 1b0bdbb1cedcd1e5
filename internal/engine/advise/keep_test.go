package advise

import (
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

const toKeep = `chan q[2] = [4] of { byte }; byte sum;
inline note() { sum = 1 }
proctype Helper() { byte own; own = 1 }
active proctype P() { do :: q[0]!1 :: q[1]!2 od }
active proctype Q() { byte x; run Helper(); do :: q[0]?x; note() :: q[1]?2 od }
`

func draftOf(t *testing.T, text string) *rewrite.Draft {
	t.Helper()
	tree, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rewrite.NewDraft(tree, program, load.Options{})
}

func TestNoEditAltersWhatIsKept(t *testing.T) {
	for _, c := range []struct {
		old, new          string
		refuses, harmless []string
	}{
		{"[4]", "[1]", []string{"q", "q[1]"}, []string{"sum", "P", "x"}},
		{"q[0]!1", "q[0]!0", []string{"q", "q[0]", "P"}, []string{"q[1]", "Q"}},
		{"q[1]!2", "q[0]!2", []string{"q[0]", "q[1]"}, []string{"sum"}},
		{"sum = 1", "skip", []string{"sum", "Q"}, []string{"q", "P", "x"}},
		{"note() ::", "note(); x = 0 ::", []string{"x", "Q.x", "Q"}, []string{"sum", "q"}},
		{"byte sum", "bit sum", []string{"sum"}, []string{"x"}},
		{"run Helper()", "skip", []string{"Helper", "Q"}, []string{"P"}},
		{"active proctype P", "active [2] proctype P", []string{"P"}, []string{"sum"}},
		{"byte own; own = 1", "skip", []string{"own", "Helper"}, []string{"Q"}},
	} {
		for _, name := range slices.Concat(c.refuses, c.harmless) {
			v, err := newVersion(t.Context(), draftOf(t, toKeep))
			if err != nil || checkKeep(v.Model.Program, []string{name}) != nil {
				t.Fatal(name, err)
			}
			v.Keep = []string{name}
			at := strings.Index(toKeep, c.old)
			_, err = v.edited(t.Context(), []rewrite.Edit{rewrite.Replace(source.Range{File: v.Draft.Tree.Main, Start: at, End: at + len(c.old)}, c.new)})
			if (err != nil) != slices.Contains(c.refuses, name) {
				t.Errorf("%q for %q, keeping %s: %v", c.new, c.old, name, err)
			}
		}
	}
}

func TestKeptElementIsFollowedToItsNewName(t *testing.T) {
	const three = `chan q[3] = [4] of { byte };
active proctype P() { do :: q[0]!1 :: q[1]!2 :: q[2]!3 od }
active proctype Q() { do :: q[0]?1 :: q[1]?2 :: q[2]?3 od }`
	for _, name := range []string{"q[0]", "q[1]", "q[2]"} {
		advice, err := Suggest(t.Context(), draftOf(t, three), Options{Properties: []string{deadlock}, Keep: []string{name}, Only: []Kind{Shorten, Rendezvous, Share}})
		if err != nil {
			t.Fatal(err)
		}
		if text := string(advice.Result.Bytes()); strings.Count(text, "[4] of") != 1 || !strings.Contains(text, "[0] of") {
			t.Errorf("keeping %s gives\n%s", name, text)
		}
	}
}
