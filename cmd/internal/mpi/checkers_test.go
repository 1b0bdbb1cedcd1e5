package mpi

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/search/verify"
)

var (
	checkerModels = flag.Uint64("checker-models", 2, "how many random path models each installed checker gets, under each buffering")
	checkerLimit  = flag.Duration("checker-limit", 10*time.Second, "the time that a checker has for one model")
	sample        = flag.String("sample", "", "a `pattern` of path models for the checkers; another translation of one may lie beside it")
)

// checker is a program that judges the text of a target. Debian has none, so their tests always may skip.
type checker struct {
	target       *Target
	command      string
	holds, fails string // patterns of its output
	// other is the command for a text that states no property, as those of Hong et al., and settled its output.
	other, settled string
}

var checkers = map[string]checker{
	"prism": {target: Targets[3], command: `prism "$0" -pf 'A [ G !"deadlock" ]'`, holds: "Result: true", fails: "Result: false"},
	// It only parses and checks types, as FDR does before it searches.
	"cspmchecker": {target: Targets[2], command: `cspmchecker "$0"`, holds: "1 files succeeded"},
	"cspm":        {target: Targets[2], command: `cspm assert "$0"`, holds: "no deadlock found", fails: "deadlock found: path"},
	"NuSMV": {
		target: Targets[4], command: `NuSMV "$0"`, holds: "no_deadlock +is true", fails: "no_deadlock +is false",
		other: `NuSMV -ctt "$0"`, settled: "deadlock-free|deadlock state is",
	},
}

// run returns the output of a command, or false if it is out of time.
func run(t *testing.T, command, path string) (output string, finished bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), *checkerLimit)
	defer cancel()
	program := exec.CommandContext(ctx, "sh", "-c", "ulimit -d 4000000; exec "+command, path)
	program.WaitDelay = time.Second
	printed, _ := program.CombinedOutput()
	return string(printed), ctx.Err() == nil
}

func matches(pattern, output string) bool { return regexp.MustCompile(pattern).MatchString(output) }

// agrees reports whether the checker finishes our translation. Any answer but the wanted one is a failure.
func (c checker) agrees(t *testing.T, m *Model, b Buffering, deadlocks bool) bool {
	t.Helper()
	text := mustPrint(t, c.target, m, b)
	path := filepath.Join(t.TempDir(), "model"+c.target.Extensions[0])
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	output, finished := run(t, c.command, path)
	want := c.holds
	if deadlocks {
		want = cmp.Or(c.fails, want)
	}
	if finished && !matches(want, output) {
		t.Errorf("%s with %s buffering: want deadlock %v, got\n%.2000s\nfor\n%.4000s", m.Name, b, deadlocks, output, text)
	}
	return finished
}

func eachInstalledChecker(t *testing.T, test func(*testing.T, checker)) {
	t.Helper()
	for program, c := range checkers {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			test(t, c)
		})
	}
}

func TestCheckersAgreeWithTheOracle(t *testing.T) {
	eachInstalledChecker(t, func(t *testing.T, c checker) {
		delicate := delicatePrograms(4, int(*checkerModels))
		for _, b := range bufferings {
			counts := map[string]int{}
			for seed := range *checkerModels {
				p := randomProgram(seed)
				if seed%4 == 1 {
					p = delicate[seed]
				}
				stuck, _ := p.outcomesUnder(b)
				m := mustRead(t, p.String())
				m.Name = fmt.Sprint(`é {- (* \u000a #import "x"; `, seed) // it must stay in its comment
				counts[fmt.Sprintf("deadlock %v, finished %v", stuck != nil, c.agrees(t, m, b, stuck != nil))]++
			}
			t.Log(b, counts)
		}
	})
}

// The buffering is infinite, as in the translations of Hong et al.
func TestCheckersAgreeOnASample(t *testing.T) {
	paths, _ := filepath.Glob(*sample)
	if paths == nil {
		t.Skip("no -sample")
	}
	eachInstalledChecker(t, func(t *testing.T, c checker) {
		folders := map[string]map[string]int{}
		for _, path := range paths {
			m, err := ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			ours, err := NewTranslator(m, Infinite).Promela()
			if err != nil {
				t.Fatal(err)
			}
			verdict := ours.Check(t.Context(), 1).Verdict
			outcomes := []string{"models"}
			finished := c.agrees(t, m, Infinite, verdict == verify.Fails)
			if finished {
				outcomes = append(outcomes, "finished", "finished: "+string(verdict))
			}
			other := strings.TrimSuffix(path, filepath.Ext(path)) + c.target.Extensions[0]
			if _, err := os.Stat(other); err == nil {
				output, _ := run(t, cmp.Or(c.other, c.command), other)
				outcomes = append(outcomes, fmt.Sprintf("ours %v, theirs %v", finished, matches(cmp.Or(c.settled, c.holds+"|"+c.fails), output)))
			}
			for _, folder := range []string{filepath.Base(filepath.Dir(path)), "(all)"} {
				if folders[folder] == nil {
					folders[folder] = map[string]int{}
				}
				for _, outcome := range outcomes {
					folders[folder][outcome]++
				}
			}
		}
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			t.Log(folder, folders[folder])
		}
	})
}
