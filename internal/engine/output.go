package engine

import (
	"fmt"
	"os"
)

// CheckOutputs refuses an output that leads, by any name or link, to one of the inputs.
func CheckOutputs(inputs []string, outputs ...string) error {
	read := make([]os.FileInfo, len(inputs))
	for i, input := range inputs {
		read[i], _ = os.Stat(input)
	}
	for _, output := range outputs {
		target, _ := os.Stat(output)
		// A terminal or a pipe can be both, and holds nothing to lose.
		if target == nil || !target.Mode().IsRegular() {
			continue
		}
		for i, input := range inputs {
			if read[i] != nil && os.SameFile(target, read[i]) {
				return fmt.Errorf("cannot write %s: that would overwrite %s, which the model is read from", output, input)
			}
		}
	}
	return nil
}
