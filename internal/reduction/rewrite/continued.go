package rewrite

import (
	"os"
	"path/filepath"

	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

// withoutContinuations makes a text for spin -o7, which includes nothing, mean the same with no flag.
// A word that would start a new statement moves to the line above, and so may the word after it.
func withoutContinuations(file *source.File) (*source.File, error) {
	const mostRounds = 20
	for range mostRounds {
		tree, errs := syntax.Parse(filepath.Join(os.DevNull, "written.pml"), file.Original, syntax.Options{ExplicitSemicolons: true})
		if len(errs) > 0 || len(tree.Continued) == 0 {
			return file, errs.Err()
		}
		var edits []source.Edit
		moved := map[source.Range]bool{}
		for _, c := range tree.Continued {
			// Each call of an inline has the same line end, and a word that moves leaves its line.
			if before, word := c.Before.Range(), c.After.Range(); !moved[word] && !moved[before] {
				moved[word] = true
				edits = append(edits, Insert(before.File, before.End, " "+word.Text()).Edit, Replace(word, "").Edit)
			}
		}
		saved, err := tree.Main.Apply(edits)
		if err != nil {
			return nil, err
		}
		file = source.NewFile(file.Name, saved)
	}
	return file, nil
}
