package handle

import (
	"fmt"
	"os"

	"github.com/chanopt/chanopt/internal/rewrite"
)

// CheckOutput refuses a path that leads, by any name or link, to a file that the model was read from.
func CheckOutput(path string, model *rewrite.Draft) error {
	target, _ := os.Stat(path)
	for _, file := range model.Tree.Sources {
		if input, _ := os.Stat(file.Name); target != nil && input != nil && os.SameFile(target, input) {
			return fmt.Errorf("cannot write %s: that would overwrite %s, which the model is read from", path, file.Name)
		}
	}
	return nil
}
