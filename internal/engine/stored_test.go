package engine_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

var update = flag.Bool("update", false, "rewrite testdata/store/sample")

// stored looks for a deadlock, in a folder.
func stored(t *testing.T, m *engine.Model, path string, o verify.Options, edit engine.Editor) engine.Verified {
	t.Helper()
	properties, err := m.Select([]string{"deadlock"})
	if err == nil {
		o.Store, err = m.OpenStore(path, properties, o)
	}
	if err != nil {
		t.Fatal(err)
	}
	answer := m.Verify(t.Context(), properties, o, edit)[0]
	if err := o.Store.Folder.Close(); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestTheSampleFolderGoesOn(t *testing.T) {
	text, err := os.ReadFile(testenv.Testdata("models", "large", "philosophers.pml"))
	if err != nil {
		t.Fatal(err)
	}
	m, sample, o := modelOf(t, string(text)), testenv.Testdata("store", "sample"), verify.Options{NoReduce: true, Jobs: 1}
	if brief := o; *update {
		brief.MaxStates, err = 100, os.RemoveAll(sample)
		stored(t, m, sample, brief, nil)
	}
	path := filepath.Join(t.TempDir(), "copy")
	if err := errors.Join(err, os.CopyFS(path, os.DirFS(sample))); err != nil {
		t.Fatal(err)
	}
	if r := stored(t, m, path, verify.Options{NoReduce: true, MaxStates: 1}, nil); r.States <= 100 || r.Err == nil {
		t.Errorf("the sample has %d states (%s)", r.States, r.Reason)
	}
	want := stored(t, m, t.TempDir(), o, nil)
	if got := stored(t, m, path, o, nil); got.Verdict != verify.Holds || got.States != want.States || got.Transitions != want.Transitions {
		t.Errorf("got %s (%s) with %d states, want %d", got.Verdict, got.Reason, got.States, want.States)
	}
}

// What an editor finds depends on its time, so a folder keeps the first answer.
func TestAFolderKeepsItsEdits(t *testing.T) {
	m, small := modelOf(t, "int x; active proctype P() { do :: x++ :: x == -1 -> break od }"), modelOf(t, "active proctype P() { do :: skip od }")
	path, asked := t.TempDir(), 0
	for range 2 {
		r := stored(t, m, path, verify.Options{Jobs: 1}, func(_ context.Context, _ *engine.Model, _ string, _ verify.Options, smaller func(engine.Edited)) {
			asked++
			smaller(engine.Edited{Program: small.Program(), Draft: small.Draft(), Kinds: []reduction.Kind{"slice"}})
		})
		if r.Verdict != verify.Holds || r.Edited.Kinds == nil || asked != 1 {
			t.Errorf("got %s (%s) after %v, and the editor was asked %d times", r.Verdict, r.Reason, r.Edited.Kinds, asked)
		}
	}
}
