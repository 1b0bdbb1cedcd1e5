package speed

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/spin"
)

// Subject is one property of one model.
type Subject struct {
	Path     string
	Defines  []string
	Property string
}

func (s Subject) String() string {
	return strings.Join(slices.Concat([]string{"`" + filepath.Base(s.Path) + "`"}, s.Defines, []string{s.Property}), " ")
}

func (s Subject) spinModel() spin.Model { return spin.Model{Path: s.Path, Defines: s.Defines} }

// Own returns the families, at sizes that take Spin some seconds, and the e-mail case.
func Own(testdata string) []Subject {
	family := func(name string, n int) Subject {
		return Subject{filepath.Join(testdata, "models", "families", name+".pml"), []string{"N=" + strconv.Itoa(n)}, spin.Deadlock}
	}
	return []Subject{
		family("broadcast", 3), family("commit", 7), family("halo", 7), family("inbox", 4), family("lock", 5), family("pipeline", 2),
		{Path: filepath.Join(testdata, "models", "paper", "email-dedicated.pml"), Property: spin.Deadlock},
	}
}

// Largest returns the models of a corpus for which Spin stores the most states for a property that
// holds, by the folder's spin.tsv. Each comes once, with its largest property.
func Largest(corpus string, count int) ([]Subject, error) {
	table, err := os.ReadFile(filepath.Join(corpus, "spin.tsv"))
	if err != nil {
		return nil, err
	}
	type row struct {
		Subject
		states float64
	}
	var rows []row
	for line := range strings.Lines(string(table)) {
		if cells := strings.Split(line, "\t"); len(cells) > 3 && cells[2] == string(spin.Holds) {
			states, _ := strconv.ParseFloat(cells[3], 64) // 0 where there is no count
			rows = append(rows, row{Subject{Path: filepath.Join(corpus, cells[0]), Property: cells[1]}, states})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.states, a.states) })
	var largest []Subject
	for _, r := range rows {
		if len(largest) < count && !slices.ContainsFunc(largest, func(s Subject) bool { return s.Path == r.Path }) {
			largest = append(largest, r.Subject)
		}
	}
	return largest, nil
}
