package slim

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/spin"
)

var stages = []*Edit{Blank, Mute, Late, Reset, Fuse, Resume, Cut, Reset}

// An edit can make room for another of its kind, but that must soon end.
const mostRounds = 3

// slimmed makes every edit that is proposed, stage by stage, unless a quirk of Spin leaves a doubt.
func slimmed(t *testing.T, path string, s reduction.Setting) *rewrite.Draft {
	t.Helper()
	tree, program, err := load.File(path, load.Options{})
	if err != nil {
		t.Skip(err)
	}
	d := rewrite.NewDraft(tree, program, load.Options{})
	for _, kind := range stages {
		for round := 0; ; round++ {
			proposals := kind.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, s)
			if len(proposals) == 0 {
				break
			} else if round == mostRounds {
				t.Fatalf("%v: proposed again: %s", proposals[0].At.Position(), proposals[0].Summary)
			}
			after, refusal := tried(t, kind, d, s, proposals)
			if errors.As(refusal, new(*DoubtError)) {
				break
			} else if refusal != nil {
				t.Fatalf("a proposed %s is refused: %v", kind, refusal)
			}
			d = after
		}
	}
	return d
}

func TestCorpusIsProved(t *testing.T) {
	for _, path := range testenv.CorpusSample(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { slimmed(t, path, reduction.Setting{}) })
	}
}

// TestCorpusBeforeSpin holds the edited models against the verdicts that Spin gave the originals.
// With -v it prints Spin's counts.
func TestCorpusBeforeSpin(t *testing.T) {
	corpus := testenv.Folder(t, "CHANOPT_CORPUS")
	testenv.NeedSpin(t)
	answers := testenv.Table(t, filepath.Join(corpus, "spin.tsv"))
	var gains []float64
	for _, row := range testenv.Table(t, filepath.Join(corpus, "models.tsv")) {
		own := slices.DeleteFunc(slices.Clone(answers), func(a map[string]string) bool { return a["model"] != row["model"] })
		if len(own) == 0 || row["buffered"] == "0" || own[0]["verdict"] != string(spin.Holds) {
			continue
		}
		if states, _ := strconv.ParseFloat(own[0]["states"], 64); states >= 1000 {
			t.Run(row["model"], func(t *testing.T) {
				after := states
				if d := slimmed(t, filepath.Join(corpus, row["model"]), reduction.Setting{}); len(d.Changes()) > 0 {
					after = askSpin(t, written(t, corpus, d), own)
				}
				t.Logf("%.0f -> %.0f", states, after)
				gains = append(gains, max(states/after, 1))
			})
		}
	}
	if len(gains) > 0 {
		logs := 0.0
		for _, gain := range gains {
			logs += math.Log(gain)
		}
		slices.Sort(gains)
		median := (gains[(len(gains)-1)/2] + gains[len(gains)/2]) / 2
		t.Logf("%d models: geometric mean %.2f, median %.2f, all %.2f", len(gains), math.Exp(logs/float64(len(gains))), median, gains)
	}
}

// written copies the files of a draft to a scratch folder, and returns the path of the main one.
func written(t *testing.T, corpus string, d *rewrite.Draft) string {
	folder := t.TempDir()
	copyOf := func(name string) string {
		relative, err := filepath.Rel(corpus, name)
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, relative)
	}
	for _, file := range d.Tree.Sources {
		if err := os.MkdirAll(filepath.Dir(copyOf(file.Name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(copyOf(file.Name), file.Original, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return copyOf(d.Tree.Main.Name)
}

// askSpin returns the states for the first of the answers, which is that for deadlock.
func askSpin(t *testing.T, path string, answers []map[string]string) float64 {
	var names []string
	for _, a := range answers {
		names = append(names, a["property"])
	}
	results, err := spin.Verify(t.Context(), spin.Model{Path: path}, spin.Options{Timeout: 30 * time.Second}, names...)
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range results {
		if want := spin.Verdict(answers[i]["verdict"]); r.Verdict != want && want != spin.Unknown {
			t.Errorf("%s: %s (%s), and was %s", r.Property, r.Verdict, r.Error, want)
		}
	}
	return float64(results[0].States)
}
