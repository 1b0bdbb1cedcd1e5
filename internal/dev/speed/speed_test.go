package speed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTableEndsWithGeometricMeans(t *testing.T) {
	var out strings.Builder
	table := newTable(&out, "Title", "model", "states", "ratio")
	table.row(text("a"), count(7), ratio(1.0, 2.0))
	table.row(text("b"), count(9), cell{"> ", 800})
	table.row(text("c"), count(1), text("neither ends"))
	table.finish()
	want := "| a | 7 | 0.500 |\n| b | 9 | > 800 |\n| c | 1 | neither ends |\n| **geometric mean** |  | **20.0** |\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func TestLargestTakesEachModelOnce(t *testing.T) {
	corpus := t.TempDir()
	rows := "model\tproperty\tverdict\tstates\tbytes\n" +
		"a\tp\tholds\t5\t1\nb\tp\tholds\t70\t1\nb\tq\tholds\t90\t1\nc\tp\tunknown\t999\t1\nd\tp\tholds\t8\t1\n"
	if err := os.WriteFile(filepath.Join(corpus, "spin.tsv"), []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := Largest(corpus, 2)
	if err != nil || len(got) != 2 || got[0].String() != "`b` q" || got[1].String() != "`d` p" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestExpectedLeast(t *testing.T) {
	// Of the four pairs of draws from {2, 10}, three have a 2.
	if one, two := expectedLeast([]float64{10, 2}, 1), expectedLeast([]float64{10, 2}, 2); one != 6 || two != 4 {
		t.Errorf("got %v and %v", one, two)
	}
}
