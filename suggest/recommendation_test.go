package suggest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

func load(t *testing.T, content string, options parser.Options) (*automata.Model, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "jobs.pml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	model, err := automata.Load(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return model, path
}

func TestRecommendation(t *testing.T) {
	defines := []string{"SLOTS=8"}
	model, path := load(t, strings.Replace(text, "[8]", "[SLOTS]", 1), parser.Options{Defines: defines})
	defines[0] = "SLOTS=oops" // the model must not depend on the caller's slice
	r, err := suggest.Suggest(t.Context(), model, suggest.Options{Only: []suggest.Kind{suggest.Shorten}})
	if err != nil {
		t.Fatal(err)
	}
	if a := r.Alterations(); len(a) != 1 || a[0].At != (parser.Position{File: path, Line: 1, Column: 6}) || r.Gain() <= 1 || r.CutShort() {
		t.Errorf("got %+v, gain %v, cut short: %v", a, r.Gain(), r.CutShort())
	}
	if written, err := r.Text(); err != nil || !strings.Contains(string(written), "Assumes -DSLOTS=8.") || !strings.Contains(r.Diff(), "+chan jobs = [1]") {
		t.Errorf("got %v and\n%s\n%s", err, written, r.Diff())
	}
	if err := r.WriteFile(path); err == nil {
		t.Error("the model was overwritten")
	}
}

func TestKeptChannelIsExplained(t *testing.T) {
	model, _ := load(t, text, parser.Options{})
	r, err := suggest.Suggest(t.Context(), model, suggest.Options{Only: []suggest.Kind{suggest.Shorten}, Keep: []string{"jobs"}})
	if err != nil {
		t.Fatal(err)
	}
	if left := r.Rejections(); len(r.Alterations()) > 0 || r.Diff() != "" || len(left) != 1 || !slices.Equal(left[0].Channels, []string{"jobs"}) {
		t.Errorf("got %+v and %+v", r.Alterations(), left)
	}
}

func TestEndedContextIsNoError(t *testing.T) {
	model, _ := load(t, text, parser.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := suggest.Suggest(ctx, model, suggest.Options{}); err != nil || !r.CutShort() || len(r.Alterations()) > 0 {
		t.Errorf("got %v and %v", r, err)
	}
}

func TestOptionsThatDoNotFit(t *testing.T) {
	model, _ := load(t, text, parser.Options{})
	for _, o := range []suggest.Options{{Properties: []string{"none"}}, {Only: []suggest.Kind{"guess"}}, {Keep: []string{"none"}}} {
		if _, err := suggest.Suggest(t.Context(), model, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}
