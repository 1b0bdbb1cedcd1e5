package suggest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

// watched has a buffer that only one formula needs.
const watched = `chan jobs = [6] of { byte };
byte job = 1;
active proctype producer() { do :: jobs!1 :: jobs!2 od }
active proctype consumer() { do :: jobs?job; assert(job > 0) od }
ltl roomy { [] (len(jobs) < 6) }
ltl positive { [] (job > 0) }
`

func each(t *testing.T, model *automata.Model, properties ...string) *suggest.Set {
	t.Helper()
	set, err := suggest.SuggestEach(t.Context(), model, suggest.Options{Properties: properties, Only: []suggest.Kind{suggest.Shorten}})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func written(t *testing.T, set *suggest.Set, folder string) string {
	t.Helper()
	paths, err := set.WriteFolder(folder)
	if err != nil {
		t.Fatal(err)
	}
	for i := range paths {
		paths[i] = filepath.Base(paths[i])
	}
	return strings.Join(paths, " ")
}

func TestPropertiesShareTheModelsThatAreTheSame(t *testing.T) {
	model, _ := load(t, watched, parser.Options{})
	set := each(t, model)
	small, whole := set.For("positive"), set.For("roomy")
	if len(set.Models()) != 2 || len(whole.Alterations()) > 0 || !slices.Equal(small.Proved(), []string{"deadlock", "assertions", "positive"}) || set.For("other") != nil {
		t.Fatalf("got %d models, one of them for %v", len(set.Models()), small.Proved())
	}
	if text, _ := small.Text(); !strings.Contains(string(text), "[1] of") || !strings.Contains(string(text), "/* ltl roomy") {
		t.Errorf("got\n%s", text)
	}
	if proved := each(t, model, "positive").For("positive").Proved(); !slices.Contains(proved, "assertions") {
		t.Errorf("a formula's model is proved only for %v", proved)
	}
}

func TestSlightGainGetsNoModelOfItsOwn(t *testing.T) {
	model, _ := load(t, strings.NewReplacer("[6]", "[2]", "< 6", "< 2", ":: jobs!2", "").Replace(watched), parser.Options{})
	if got := written(t, each(t, model), t.TempDir()); got != "all.pml index.txt" {
		t.Errorf("got %s", got)
	}
}

func TestFolderReplacesOnlyItsOwnFiles(t *testing.T) {
	model, _ := load(t, watched, parser.Options{})
	set, folder := each(t, model), filepath.Join(t.TempDir(), "new", "checks")
	for range 2 {
		if got := written(t, set, folder); got != "deadlock.pml roomy.pml index.txt" {
			t.Fatalf("got %s", got)
		}
	}
	change := func(name string) string {
		text := contentOf(t, filepath.Join(folder, name)) + "/* mine */\n"
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return text
	}
	mine := change("deadlock.pml")
	if got := written(t, each(t, model, "deadlock"), folder); got != "deadlock.2.pml index.txt" || contentOf(t, filepath.Join(folder, "deadlock.pml")) != mine {
		t.Errorf("got %s", got)
	}
	if _, err := os.Stat(filepath.Join(folder, "roomy.pml")); err == nil {
		t.Error("a model that the index no longer lists has stayed")
	}
	mine = change("index.txt")
	if got := written(t, set, folder); got != "deadlock.3.pml roomy.pml index.2.txt" || contentOf(t, filepath.Join(folder, "index.txt")) != mine {
		t.Errorf("got %s", got)
	}
	input, err := automata.Load(filepath.Join(folder, "roomy.pml"), parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	mine = contentOf(t, filepath.Join(folder, "roomy.pml"))
	if got := written(t, each(t, input, "roomy"), folder); got != "roomy.2.pml index.3.txt" || contentOf(t, filepath.Join(folder, "roomy.pml")) != mine {
		t.Errorf("got %s", got)
	}
}

func TestEndedContextStillGivesEveryCommand(t *testing.T) {
	model, _ := load(t, watched, parser.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set, err := suggest.SuggestEach(ctx, model, suggest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if got := written(t, set, folder); got != "all.pml index.txt" || strings.Count(contentOf(t, filepath.Join(folder, "index.txt")), "\nspin -run") != 4 {
		t.Errorf("got %s:\n%s", got, contentOf(t, filepath.Join(folder, "index.txt")))
	}
}

// demanding needs more than pan's defaults: a long vector, a deep stack, and many processes under fairness.
// Its errors are a failed assertion, a deadlock and a cycle with no progress.
const demanding = `chan jobs = [3] of { byte }; chan hand = [0] of { bit };
short n; byte wide[1100];
active proctype counter() { do :: n < 12000 -> n++ :: else -> break od; accept: hand!1; jobs!1; jobs!2; wide[n % 7] = 1; assert(!wide[2]) }
active proctype taker() { hand?_; jobs?_; jobs?_; do :: n = 0 :: break od; progress: jobs?_ }
active [6] proctype idle() { end: n < 0 }
ltl bounded { [] (n <= 12000) }
`

func TestSpinRunsEveryCommandOfAnIndex(t *testing.T) {
	testenv.NeedSpin(t)
	testenv.Need(t, "sh")
	model, _ := load(t, demanding, parser.Options{})
	folder := filepath.Join(t.TempDir(), "it's $HOME")
	written(t, each(t, model), folder)
	index := contentOf(t, filepath.Join(folder, "index.txt"))
	errors := map[string]string{
		"deadlock": "pan:1: invalid end state", "assertions": "pan:1: assertion", "bounded": "pan:1: assertion", "progress": "pan:1: non-progress", "acceptance": "errors: 0",
	}
	checks := regexp.MustCompile(`(?m)^# (\w+): .*\n(spin .*)\n(?:# with weak fairness: (spin .*)\n)?`).FindAllStringSubmatch(index, -1)
	if len(checks) != len(errors) {
		t.Fatalf("got\n%s", index)
	}
	for _, check := range checks {
		for _, command := range slices.DeleteFunc(check[2:], func(command string) bool { return command == "" }) {
			t.Run(check[1], func(t *testing.T) {
				t.Parallel()
				run := exec.CommandContext(t.Context(), "sh", "-c", command)
				run.Dir = t.TempDir()
				if err := os.CopyFS(run.Dir, os.DirFS(folder)); err != nil {
					t.Fatal(err)
				}
				output, err := run.CombinedOutput()
				if err != nil || !strings.Contains(string(output), errors[check[1]]) || regexp.MustCompile(`too small|recompile|error:`).Match(output) {
					t.Errorf("%s: %v\n%s", command, err, output)
				}
			})
		}
	}
}
