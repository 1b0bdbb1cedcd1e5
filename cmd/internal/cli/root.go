// Package cli is the command line of chanopt.
package cli

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/base/release"
)

// app is what one run of the program shares between its parts.
type app struct {
	stdin  io.Reader
	stdout *output
	stderr *output
	// status is the exit status of a command that returns no error. See raise.
	status status
}

// Run runs the program, and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return runProgram(newRootCommand, args, stdin, stdout, stderr)
}

func runProgram(program func(*app) *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) (exit int) {
	a := &app{stdin: stdin, stdout: newOutput(stdout), stderr: newOutput(stderr)}
	defer func() {
		if cause := recover(); cause != nil {
			exit = int(a.fail(&bugError{cause, debug.Stack()}))
		}
	}()
	root := program(a)
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteC()
	if err != nil && command == root && root.Name() == "chanopt" && len(args) > 0 && isFile(args[0]) {
		err = usagef("name a command before the model, as in: %s", commandLine("suggest", args[0]))
	}
	return int(a.finish(command, err))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "chanopt",
		Short: "Find a smaller communication structure for a Promela model, and prove it",
		Long: `chanopt finds a smaller communication structure for a Promela model, proves that it
preserves the model's properties, and rewrites the model, so that Spin has less to search.

Exit status: 0 done; 1 a property fails or is not preserved; 2 bad usage or bad input;
3 none failed, but at least one is unknown.`,
		Example: "  chanopt suggest model.pml -o small.pml",
	}
	return a.program(root,
		newSuggestCommand(a),
		newCompareCommand(a),
		newTopologyCommand(a),
		newAutomatonCommand(a),
		newLintCommand(a),
		newVerifyCommand(a),
		newReplayCommand(a),
		newMPICommand(a),
		newLSPCommand(a),
	)
}

// program makes a command the root of others.
func (a *app) program(root *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	root.Version, root.SilenceErrors, root.SilenceUsage = release.Version(), true, true
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usagef("%v", err) })
	root.AddCommand(commands...)
	for _, command := range root.Commands() {
		a.completeFlags(command)
	}
	return root
}

// arguments checks that a command has the files that it needs. A negative most is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least {
			return usagef("a file is missing: %s %s", command.Root().Name(), command.Use)
		}
		if most >= 0 && len(args) > most {
			return usagef("%q is one argument too many: %s %s", args[most], command.Root().Name(), command.Use)
		}
		return nil
	}
}
