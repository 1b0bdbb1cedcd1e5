package prove_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/chanopt/chanopt/internal/load"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/testenv"
)

func mustLoad(t testing.TB, path string, defines ...string) *prove.Model {
	t.Helper()
	_, program, err := load.File(path, load.Options{Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	m, err := prove.NewModel(context.Background(), program)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDev(t *testing.T) {
	for _, row := range testenv.Table(t, testenv.Testdata("pairs", "truth.tsv")) {
		x, y := mustLoad(t, testenv.Testdata("pairs", row["pair"], "initial.pml")), mustLoad(t, testenv.Testdata("pairs", row["pair"], "candidate.pml"))
		line := ""
		for _, method := range prove.AllMethods() {
			as, err := prove.Compare(t.Context(), prove.Request{Initial: x, Candidate: y, Properties: []string{row["property"]}, Fair: row["fair"] == "1", Methods: []prove.Method{method}, Rounds: 2})
			if err != nil {
				t.Fatal(err)
			}
			a := as[0]
			same := row["initial"] == row["candidate"]
			line += fmt.Sprintf(" %.3s:%d", a.Result, a.Nodes)
			if a.Result == prove.Preserved && !same || a.Result == prove.NotPreserved && same {
				line += "WRONG"
			}
			if method == prove.Reorder && a.Result == prove.Unknown && row["pair"][0] == 's' {
				line += " [" + a.Reason + "]"
			}
		}
		fmt.Println(row["pair"], row["property"], row["initial"] == row["candidate"], line)
	}
}
