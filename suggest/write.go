package suggest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/save"
)

// ErrOtherSettings is wrapped by the error of [Recommendation.WriteInPlace] for a model that macros can configure.
var ErrOtherSettings = errors.New("the proof covers only one setting of the model")

// writer makes the files of a recommendation.
type writer struct{ *result.Recommendation }

// header is for a file in which some claims that were not proved are still in force.
func (r writer) header(staying []string) []string {
	lines := []string{"The original is " + oneLine(r.Model.Name()) + "."}
	switch proved := engine.Listed(r.Proved()); {
	case !r.Alters():
		lines = append(lines, "It is unaltered: there was nothing to recommend for "+proved+".")
	case r.Asked.Hunt:
		lines = append(lines, "For finding bugs only. A PASS PROVES NOTHING about the original.", "Every violation is real for: "+proved+".")
	default:
		lines = append(lines, "Proved to have the original's verdict for: "+proved+".")
	}
	if left := r.Unproved(); len(left) > 0 {
		lines = append(lines, "Not proved, so check on the original: "+engine.Listed(left)+".")
	}
	if flag := r.apartFlag(); flag != "" {
		lines = append(lines, "Run pan with "+flag+".")
	}
	if len(staying) > 0 {
		lines = append(lines, "Still here only because other verdicts may depend on that: "+engine.Listed(staying)+".")
	}
	fairness := map[prove.Fairness]string{
		prove.FairOrNot: "with or without weak fairness (pan -f)", prove.FairOnly: "with weak fairness (pan -f)", prove.UnfairOnly: "without weak fairness (no pan -f)",
	}[r.Asked.Fairness]
	loss := "without message loss (no spin -m)"
	if r.Asked.Lossy {
		loss = "with message loss (spin -m)"
	}
	lines = append(lines, "Assumes that Spin runs "+fairness+", and "+loss+".")
	if r.FairNeedsNoReduce {
		lines = append(lines, result.NoReduceNotice)
	}
	if flags := r.macroFlags(); flags != "" {
		lines = append(lines, "Assumes "+flags+".")
	}
	return slices.Concat(lines, []string{""}, r.origin())
}

// apartFlag keeps pan's default search, which checks two properties, to the one that is proved.
func (r writer) apartFlag() string {
	switch proved, left := r.Proved(), r.Unproved(); {
	case slices.Contains(proved, "deadlock") && slices.Contains(left, "assertions"):
		return "-A for deadlock, so that it ignores the assertions"
	case slices.Contains(proved, "assertions") && slices.Contains(left, "deadlock"):
		return "-E for assertions, so that it ignores the end states"
	}
	return ""
}

func (r writer) macroFlags() string {
	var flags []string
	for _, define := range r.Model.Draft().Options.Defines {
		flags = append(flags, "-D"+define)
	}
	for _, name := range r.Model.Draft().Options.Undefines {
		flags = append(flags, "-U"+name)
	}
	return strings.Join(flags, " ")
}

// WriteFile writes [Recommendation.Text] to a file, wholly or not at all. It refuses a path that
// leads to one of the model's own files.
func (r *Recommendation) WriteFile(path string) error {
	if err := engine.CheckOutputs(result.Of(r).Model.Paths(), path); err != nil {
		return err
	}
	text, err := r.Text()
	if err != nil {
		return err
	}
	return save.File(path, text)
}

// WriteInPlace makes the alterations in the model's own files, and returns their paths; see
// [Options.InPlace]. It refuses unless every property of the model was proved, if a file has
// changed since it was read, and if an alteration that was not asked for discards text. Unless anySetting is true, it also refuses with [ErrOtherSettings].
func (r *Recommendation) WriteInPlace(anySetting bool) ([]string, error) {
	paths, err := writer{result.Of(r)}.inPlace(anySetting)
	return paths, public.Error(err)
}

func (r writer) inPlace(anySetting bool) ([]string, error) {
	if !r.Alters() {
		return nil, nil
	}
	if err := r.mayReplaceOriginal(anySetting); err != nil {
		return nil, err
	}
	changes, err := rewrite.InPlace(r.Result)
	if err != nil {
		return nil, err
	}
	if err := save.Replace(changes); err != nil {
		return nil, err
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Before.Name)
	}
	return paths, nil
}

func (r writer) mayReplaceOriginal(anySetting bool) error {
	if r.Asked.Hunt {
		return errors.New("a model for finding bugs may miss some, so it cannot replace the original")
	}
	if left := r.Unproved(); len(left) > 0 {
		return fmt.Errorf("the model cannot be edited in place, as the edit is not proved for %s", engine.Listed(left))
	}
	for _, a := range r.Alterations {
		if r.Asked.Only == nil && a.Discards {
			return fmt.Errorf("the model cannot be edited in place, as %s discards some of it; set InPlace, or name the kind in Only", a.Kind)
		}
	}
	if anySetting {
		return nil
	}
	if flags := r.macroFlags(); flags != "" {
		return fmt.Errorf("%w: %s", ErrOtherSettings, flags)
	}
	if macros := rewrite.Settings(r.Model.Draft()); len(macros) > 0 {
		return fmt.Errorf("%w, and -D can give it others: %s", ErrOtherSettings, engine.Listed(macros))
	}
	return nil
}
