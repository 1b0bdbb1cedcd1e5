package prove

import (
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Method is a way to answer.
type Method string

// The methods, cheapest first.
const (
	Fits    Method = "fits"
	Reorder Method = "reorder"
	Effect  Method = "effect"
	Verdict Method = "verdict"
	// Edit is the proof of an edit to statements. Compare does not use it.
	Edit Method = "edit"
)

// AllMethods returns every method of Compare, cheapest first.
func AllMethods() []Method { return []Method{Fits, Reorder, Effect, Verdict} }

// Result says whether a property has the same verdict in both structures.
type Result string

// The results.
const (
	Preserved    Result = "preserved"
	NotPreserved Result = "not-preserved"
	Unknown      Result = "unknown"
	// ViolationsAreReal is all that a proof with OnlyGains shows.
	ViolationsAreReal Result = "violations-are-real"
	// Provisional is all that a proof shows which has skipped the hints or ignored a rule.
	Provisional Result = "provisional"
)

// Proved reports whether the proof that was asked for succeeded, which may be less than Preserved.
func (r Result) Proved() bool { return r != Unknown && r != NotPreserved }

// proved is the result of a proof that succeeds.
func (r *Request) proved() Result {
	switch {
	case r.SkipHints != [2]bool{} || r.Ignored != 0:
		return Provisional
	case r.OnlyGains:
		return ViolationsAreReal
	}
	return Preserved
}

// Request is a comparison. For one model under two structures, Initial and Candidate are the same.
type Request struct {
	Initial, Candidate *Model
	// Structure is the candidate's; nil for the one that it declares.
	Structure  structure.Structure
	Properties []string
	Methods    []Method // nil for all
	Fair       bool
	Lossy      bool
	// OnlyGains asks for one obligation only: that every violation in the candidate is real.
	OnlyGains bool
	// NoNewDeadlock makes "deadlock" mean also that each deadlock of the candidate is one of the initial model.
	NoNewDeadlock bool
	// SkipHints leaves the xr and xs of the initial model and of the candidate unjudged.
	SkipHints [2]bool
	// Unaligned lets the models differ in any way, and leaves only the method Verdict.
	Unaligned bool
	// StopAtFirst ends the comparison as soon as one property cannot be proved within the rounds.
	StopAtFirst bool
	Rounds      int // 0 for as many as the context allows
	Jobs        int // 0 for every core
	Ignored     rules.Ignored
}

// Answer is the outcome for one property.
type Answer struct {
	Property string
	Result   Result
	Method   Method // empty if unknown
	Nodes    int    // all that the proof stored
	// Reason is one sentence: why it is preserved or not, or where the proof stopped and what may help.
	Reason string
	// Stop is where the proof stopped, for an unknown answer.
	Stop *Stop
	// Run is the violation that only one model has; RunInCandidate says which.
	Run            *trail.Trail
	RunInCandidate bool
	// Evidence is that of the proofs by the four methods.
	Evidence []*Evidence
}

// Stop is why a method could not finish.
type Stop struct {
	Cause string // a clause, without its place
	At    source.Span
	// Condition is the number under which the manual states the condition of an edit that is not met; may be empty.
	Condition string
	// Channels are those of the candidate whose difference moves could not be avoided.
	Channels []*model.Channel
	// OutOfEffort is set if more time or memory might help.
	OutOfEffort bool
	// Stuck is set if the candidate seems to get stuck where the initial model goes on.
	Stuck bool
	// Promising is set if, at some abstraction, a reordering ran out of nodes with nothing in its way.
	Promising bool
}
