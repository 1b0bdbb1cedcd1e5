package suggest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/internal/save"
)

// ErrOtherSettings is wrapped by the error of [Recommendation.WriteInPlace] for a model that
// macros can configure: the proof covers only the setting that it was read with.
var ErrOtherSettings = errors.New("the proof covers only one setting of the model")

// Text returns the recommended model as one file that stands alone: Spin runs it from any folder
// with no flags. Its header names what was proved and assumed, and a claim that was not proved is
// commented out.
func (r *Recommendation) Text() ([]byte, error) {
	_, advice := r.parts()
	proved := r.Proved()
	return rewrite.Standalone(advice.Result, r.header(), func(property string) bool {
		return len(advice.Alterations) == 0 || slices.Contains(proved, property)
	})
}

func (r *Recommendation) header() []string {
	options, advice := r.parts()
	lines := []string{"The original is " + advice.Result.Tree.Main.Name + "."}
	switch proved := strings.Join(r.Proved(), ", "); {
	case len(advice.Alterations) == 0:
		lines = append(lines, "It is unaltered: there was nothing to recommend for "+proved+".")
	case options.Hunt:
		lines = append(lines, "For finding bugs only. A PASS PROVES NOTHING about the original.", "Every violation is real for: "+proved+".")
	default:
		lines = append(lines, "Proved to have the original's verdict for: "+proved+".")
	}
	if left := r.unproved(); len(left) > 0 {
		lines = append(lines, "Not proved, so check on the original: "+strings.Join(left, ", ")+".")
	}
	fairness, loss := "without weak fairness (no pan -f)", "without message loss (no spin -m)"
	if options.Fair {
		fairness = "with weak fairness (pan -f)"
	}
	if options.Lossy {
		loss = "with message loss (spin -m)"
	}
	lines = append(lines, "Assumes that Spin runs "+fairness+" and "+loss+".")
	if flags := r.macroFlags(); len(flags) > 0 {
		lines = append(lines, "Assumes "+strings.Join(flags, " ")+".")
	}
	return lines
}

func (r *Recommendation) macroFlags() []string {
	_, advice := r.parts()
	var flags []string
	for _, define := range advice.Result.Options.Defines {
		flags = append(flags, "-D"+define)
	}
	for _, name := range advice.Result.Options.Undefines {
		flags = append(flags, "-U"+name)
	}
	return flags
}

// unproved returns the model's properties that may have another verdict in the recommended one.
func (r *Recommendation) unproved() []string {
	_, advice := r.parts()
	proved := r.Proved()
	return slices.DeleteFunc(handle.Names(advice.Result.Original().Program.Properties), func(name string) bool {
		return len(advice.Alterations) == 0 || slices.Contains(proved, name)
	})
}

// Diff returns the alterations as a unified diff of the model's own files; "" if there are none.
func (r *Recommendation) Diff() string {
	_, advice := r.parts()
	return rewrite.Diff(advice.Result)
}

// WriteFile writes [Recommendation.Text] to a file, wholly or not at all. It refuses a path that
// leads to one of the model's own files.
func (r *Recommendation) WriteFile(path string) error {
	_, advice := r.parts()
	if err := handle.CheckOutput(path, advice.Result.Original()); err != nil {
		return err
	}
	text, err := r.Text()
	if err != nil {
		return err
	}
	return save.File(path, text)
}

// WriteInPlace makes the alterations in the model's own files. It refuses unless every property
// of the model was proved, and if a file has changed since it was read. Unless anySetting is true,
// it also refuses with [ErrOtherSettings].
func (r *Recommendation) WriteInPlace(anySetting bool) error {
	options, advice := r.parts()
	if len(advice.Alterations) == 0 {
		return nil
	}
	if options.Hunt {
		return errors.New("a model for finding bugs may miss some, so it cannot replace the original")
	}
	if left := r.unproved(); len(left) > 0 {
		return fmt.Errorf("the model cannot be edited in place, as the edit is not proved for %s", strings.Join(left, ", "))
	}
	if flags := r.macroFlags(); len(flags) > 0 && !anySetting {
		return fmt.Errorf("%w: %s", ErrOtherSettings, strings.Join(flags, " "))
	}
	if macros := rewrite.Settings(advice.Result.Original()); len(macros) > 0 && !anySetting {
		return fmt.Errorf("%w, and -D can give it others: %s", ErrOtherSettings, strings.Join(macros, ", "))
	}
	return save.Replace(advice.Result.Changes())
}
