package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/load"
)

// stdinName is the name of a model that is read from standard input.
const stdinName = "<stdin>"

// maxStdin stops an endless stream. It is above the size of file that any reader accepts.
const maxStdin = 128 << 20

// inputFlags say how to read a model.
type inputFlags struct{ load.Options }

// add registers -D, -U and -I.
func (f *inputFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&f.Undefines, "undefine", "U", nil, "remove the macro `NAME`")
	flags.StringArrayVarP(&f.IncludeDirs, "include", "I", nil, "look for included files in `DIR` too")
}

func (a *app) readStdin() ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(a.stdin, maxStdin))
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	return text, nil
}
