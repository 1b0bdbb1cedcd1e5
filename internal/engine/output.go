package engine

import (
	"fmt"
	"os"
)

// CheckOutputs refuses an output that leads, by any name or link, to one of the inputs.
func CheckOutputs(inputs []string, outputs ...string) error {
	for _, output := range outputs {
		target, _ := os.Stat(output)
		// A terminal or a pipe can be both, and holds nothing to lose.
		if target == nil || !target.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if read, _ := os.Stat(input); read != nil && os.SameFile(target, read) {
				return fmt.Errorf("cannot write %s: that would overwrite %s, which the model is read from", output, input)
			}
		}
	}
	return nil
}
