package result

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// NextStep says how to run Spin on a recommended model, and what to expect. None of it is proved.
type NextStep struct {
	Checks []Check
	Memory int64 // the bytes that Spin is taken to have
	States int64 // of the search for deadlocks, if that was counted to its end; else 0
	// Bulk is what takes the most values in a sample of so many states; nil for a small model.
	Bulk    []Part
	Samples int
}

// Outlook is how a run of Spin is expected to end.
type Outlook string

// The outlooks.
const (
	Finishes Outlook = "finishes" // its states were counted to the end, and fit
	Errs     Outlook = "error"    // the count met an error, at which Spin stops
	Likely   Outlook = "likely"   // by an estimate, it fits several times over
	Unlikely Outlook = "unlikely"
	Open     Outlook = "unknown"
)

// Check is Spin's search for one property.
type Check struct {
	Property string
	// Flags stand between spin and the file. FairFlags are for weak fairness, where that is proved too and can matter.
	Flags, FairFlags []string
	Outlook          Outlook
	Reason           string // why the outlook is open, if not for the size
	// States is a count if the search Finishes or Errs, a lower bound if the outlook is Open, and else an estimate.
	// Memory, in bytes, and Depth go with it. All are 0 if nothing is known.
	States, Memory, Depth int64
	Perhaps               int64 // an estimate of the states that is too near the limit to tell; 0 if there is none
	// Verified is the verdict, if a short run of verify has reached one, after so many states.
	Verified       verify.Verdict
	VerifiedStates int64
}

// Part is a piece of the state, in all its elements and instances.
type Part struct {
	Kind   string // variable, channel or proctype
	Name   string
	Values int         // for a proctype, the combinations of its processes' locations
	At     source.Span // in the original model; zero if an alteration has added it
}

// Command returns the line that runs the check on a file, with or without FairFlags. Spin's own flags
// for the preprocessor may be given too.
func (c Check) Command(file string, fair bool, macros ...string) string {
	flags := c.Flags
	if fair {
		flags = c.FairFlags
	}
	return engine.ShellLine(slices.Concat([]string{"spin"}, macros, flags, []string{file})...)
}

// fewestStates is the least that an unfinished count must have to be worth telling.
const fewestStates = 1000

// Prospect says in a clause what to expect of a check.
func (n *NextStep) Prospect(c Check) string {
	memory, limit := budget.FormatBytes(roughBytes(c.Memory)), budget.FormatBytes(n.Memory)
	switch {
	case c.Reason != "":
		return "no forecast, as " + c.Reason
	case c.Outlook == Open && c.States < fewestStates:
		return "no forecast, as too few states were counted"
	case c.Outlook == Finishes:
		return fmt.Sprintf("Spin should finish: about %s, depth %s, %s", roughStates(c.States), engine.Rounded(float64(c.Depth)), memory)
	case c.Outlook == Errs:
		return "Spin should stop at an error, within about " + roughStates(c.States)
	case c.Outlook == Likely:
		return fmt.Sprintf("Spin is likely to finish: an estimated %s, depth %s, %s", roughStates(c.States), engine.Rounded(float64(c.Depth)), memory)
	case c.Outlook == Unlikely:
		return fmt.Sprintf("Spin is unlikely to finish in %s: an estimated %s", limit, roughStates(c.States))
	}
	text := fmt.Sprintf("Spin may or may not finish in %s: over %s", limit, roughStates(c.States))
	if c.Perhaps > c.States {
		text += ", perhaps " + engine.Rounded(float64(c.Perhaps))
	}
	return text + "; depth over " + engine.Rounded(float64(c.Depth))
}

func roughStates(n int64) string {
	return engine.Rounded(float64(n)) + " " + english.PluralWord(int(n), "state", "")
}

// roughBytes rounds up to 10 MiB.
func roughBytes(n int64) int64 { return (n/(10<<20) + 1) * (10 << 20) }
