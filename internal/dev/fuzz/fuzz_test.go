package fuzz_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/fuzz"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/spin"
)

func TestSpinFindsNoFault(t *testing.T) {
	testenv.NeedSpin(t)
	testenv.Need(t, "patch")
	c := fuzz.Campaign{Seed: 1, Models: 40, Share: 25, Jobs: 2}
	c.Judge = fuzz.Judge{Chanopt: filepath.Join(t.TempDir(), "chanopt.exe"), Newest: os.Getenv("CHANOPT_SPIN_NEWEST"), Compiler: spin.QuickestCompiler()}
	if c.Compiler == "" {
		c.Models = 3
	}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", c.Chanopt, "../../../cmd/chanopt").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var err error
	if c.Real, err = fuzz.Models(testenv.Testdata("pairs")); err != nil {
		t.Fatal(err)
	}
	c.Found = func(seed uint64, f fuzz.Finding) { t.Errorf("seed %d\n%v", seed, f) }
	totals, err := c.Run(t.Context())
	if t.Logf("\n%v", totals); err != nil {
		t.Fatal(err)
	}
	if 3*totals["altered"] < totals["models"] || totals["searches compared: holds"] == 0 || totals["searches compared: fails"] == 0 {
		t.Error("too little was compared")
	}
	if totals["certificates accepted"] < 0.8*totals["altered"] {
		t.Error("too few certificates are accepted")
	}
}

// impostor returns a judge of a script that edits the model with sed, and calls everything preserved.
func impostor(t *testing.T, edit, alteration string) fuzz.Judge {
	testenv.NeedSpin(t)
	testenv.Need(t, "sh", "sed")
	script := fmt.Sprintf(`#!/bin/sh
[ $1 = verify ] && exec echo '{"properties": [{"name": "deadlock", "verdict": "holds"}]}'
sed '%s' model.pml >written.pml || exit 70
grep -q '^ltl' model.pml && claim=', {"name": "f", "result": "preserved"}'
echo '{"alterations": [{%s}], "properties": [{"name": "deadlock", "result": "preserved"}, {"name": "assertions", "result": "preserved"}'$claim']}'
`, edit, alteration)
	path := filepath.Join(t.TempDir(), "impostor")
	if err := os.WriteFile(path, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return fuzz.Judge{Chanopt: path, NoCheck: true, Compiler: spin.QuickestCompiler()}
}

const (
	loopback = "chan c = [2] of { bit };\nactive proctype P() { c!1; c!1; c?_; c?_ }\n"
	starving = `chan c = [1] of { bit }; bit sent, busy;
active proctype P() { c!1; sent = 1 }
active proctype Q() { do :: c?_ :: busy = 1; busy = 0 od }
ltl f { <> sent }
`
	scoped = `chan c = [2] of { bit }; bit got;
active proctype P() { c!1; c!1; assert(false) }
active proctype Q() { c?got; c?got }
ltl f { <> got }
`
	hinted = `chan c = [1] of { bit };
active proctype P() { xs c; c!1 }
active proctype Q() { if :: atomic { c?_ } :: else -> assert(false) fi }
`
)

func TestPlantedFaultsAreCaught(t *testing.T) {
	const warned = `"removes_hint": true, "warning": "unsafe"`
	for _, c := range []struct {
		fuzz.Case
		edit, alteration, want string
	}{
		{fuzz.Case{Text: loopback}, `s/\[2/[3/`, "", ""},
		{fuzz.Case{Text: loopback}, `s/\[2/[1/`, "", "deadlock: holds, then fails"},
		{fuzz.Case{Text: loopback}, `s/; c?_ }/ }/`, "", "deadlock -q: holds, then fails"},
		{fuzz.Case{Text: loopback}, `s/chan c/chan d/`, "", "Spin rejects the written file"},
		{fuzz.Case{Text: loopback}, `s/^chan/bit float; chan/;s/c!1;/c!float; float++;/`, "", "deadlock: holds, then rejected"},
		{fuzz.Case{Text: loopback}, `s/(/`, "", "suggest crashes"},
		{fuzz.Case{Text: "active proctype P() { false }\n"}, `s/P/Q/`, "", "verify says holds of deadlock"},
		{fuzz.Case{Text: starving}, `s/\[1/[0/`, "", "a claim -f: holds, then fails"},
		{fuzz.Case{Text: starving, Fairness: "--fair=false"}, `s/\[1/[0/`, "", ""},
		{fuzz.Case{Text: starving}, `/ltl/d`, "", "a claim: fails, then absent"},
		{fuzz.Case{Text: scoped}, `s/\[2/[0/`, "", "a claim in plain pan: fails, then holds"},
		{fuzz.Case{Text: hinted}, `s/xs c;//`, "", "deadlock -q: holds, then fails"},
		{fuzz.Case{Text: hinted}, `s/xs c;//`, warned, ""},
	} {
		o, err := impostor(t, c.edit, c.alteration).Try(t.Context(), c.Case)
		var kinds []string
		for _, f := range o.Faults {
			kinds = append(kinds, f.Kind)
		}
		if got := strings.Join(kinds, "; "); err != nil || o.Skipped != "" || got != c.want {
			t.Errorf("%s: got %q, want %q; %v %s\n%s", c.edit, got, c.want, err, o.Skipped, c.Text)
		}
	}
}

func TestFaultsAreShrunk(t *testing.T) {
	f := fuzz.Finding{
		Case:  fuzz.Case{Text: "byte g;\n" + loopback + "active proctype Q() { if :: g = 1 :: skip fi }\n", Hunt: true},
		Fault: fuzz.Fault{Kind: "deadlock: holds, then fails"},
	}
	f = impostor(t, `s/\[2/[0/`, "").Shrink(t.Context(), f)
	if want := "chan c = [2] of { bit }; active proctype P() { c!1; }"; strings.Join(strings.Fields(f.Text), " ") != want || f.Hunt {
		t.Errorf("got\n%v", f)
	}
}
