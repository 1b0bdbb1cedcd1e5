package certificates

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/spin"
)

var ample = Budget{Timeout: time.Minute, Memory: 1 << 30}

func TestTheTable(t *testing.T) {
	folder, keep := testenv.Testdata("pairs", "safe-pipeline"), t.TempDir()
	pair, err := ample.Pair(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	rows := []*Row{pair}
	for range 2 {
		row, err := ample.Model(t.Context(), filepath.Join(folder, "initial.pml"), keep)
		if err != nil || row == nil {
			t.Fatal(row, err)
		}
		rows = append(rows, row)
	}
	if got := Summary(rows); !strings.HasPrefix(got, "Of 3, the checker accepts 3, and compare proves 3 (0 ") || rows[1].Suggest != rows[2].Suggest {
		t.Errorf("%s%v", got, rows)
	}
}

func newCampaign(t *testing.T) *Campaign {
	testenv.NeedSpin(t)
	testenv.Need(t, "tcc")
	c := &Campaign{Budget: ample, Compare: true}
	c.Judge.Compiler = spin.QuickestCompiler()
	return c
}

func TestSpinAgreesWithEveryMutantThatIsAccepted(t *testing.T) {
	c := newCampaign(t)
	if err := c.Run(t.Context(), 1, perSeed); err != nil {
		t.Fatal(err)
	}
	for _, fault := range c.Faults {
		t.Error(fault)
	}
	if n := c.fates["all models alike"]; n[agreed] == 0 || c.fates["the result"][rejected] == 0 {
		t.Errorf("too little was tried:\n%v", c)
	}
}

func TestAWrongClaimIsCaught(t *testing.T) {
	c := newCampaign(t)
	ends := [2]string{"init { assert(false) }", "init { assert(true) }"}
	for _, claim := range []certificate.Head{
		{Properties: []string{"assertions"}, Unfair: true}, {Properties: []string{"assertions"}, Unfair: true, OnlyGains: true}, {Properties: []string{"deadlock"}, Unfair: true},
	} {
		if err := c.judge(t.Context(), "planted", ends, claim, nil, nil); err != nil {
			t.Fatal(err)
		}
	}
	if n := c.fates["planted"]; n[wrong] != 1 || n[agreed] != 2 {
		t.Errorf("got\n%v", c)
	}
}
