package result

import (
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/pan"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Options say what to keep and what to try. The budget is the context's deadline and memory.
type Options struct {
	Properties []string         // those to preserve, which the model must have; not empty
	Only       []reduction.Kind // nil for all
	Keep       []string         // the channels, variables and proctypes to leave alone
	Hunt       bool             // every violation must be real, but some may be lost
	Fairness   prove.Fairness
	Lossy      bool
	// Intact leaves out the alterations that discard, as the result is to replace what the author wrote.
	Intact bool
}

// Advice is a recommendation. With no Alterations, the model is best left as it is.
type Advice struct {
	Alterations []Alteration
	// Answers are for Options.Properties, in order, and are about the text of Result.
	Answers []prove.Answer
	// Result is the recommended model; the original if there is nothing to recommend.
	Result *rewrite.Draft
	// Original is the model as it was given, and Final that of Result; nil if time ran out before the first was surveyed.
	Original, Final *prove.Model
	// Steps lead from the original to Result.
	Steps []certify.Step
	// Kept is Options.Keep in the names that Result has.
	Kept []string
	// Structured is the model with the alterations of structure, and the last one that differs from
	// Unstructured in nothing else. They are for drawing, and for showing a difference sub-trace.
	Unstructured, Structured *prove.Model
	Gain                     Gain
	// Counted is how far Spin's search for deadlocks in Result has been counted.
	Counted pan.Result
	// DeadlocksSoon is set if Spin soon finds the deadlock that is asked for, so that little work is worth while.
	DeadlocksSoon bool
	// Rejected are tempting alterations that were not proved, or that cost more than they save.
	Rejected []Rejection
	// Doubtful are proved, but left out because their benefit is not known.
	Doubtful []Alteration
	// Untouched says, for each channel that is left as it is, why.
	Untouched []Rejection
	TradeOffs []TradeOff
	// InACopy is what the alterations that discard would gain, where they were left out of the user's own files; or nil.
	InACopy *TradeOff
	// FairNeedsNoReduce is set if pan -f, which may be used, now refuses to run with Spin's reduction.
	FairNeedsNoReduce bool
	// CutShort is set if the budget ran out or the work was interrupted.
	CutShort bool
}

// Alteration is one change.
type Alteration struct {
	Kind reduction.Kind
	// OfStatements is set if it changes what statements do, and not only the structure.
	OfStatements bool
	Channels     []string
	Summary      string      // such as "link[0] with link[1]" or "pipe[0..4]: 4 slots to 1"
	Detail       string      // such as "relay:1 <-> relay:2"; may be empty
	At           source.Span // in the original model
	// Warning is set if the user must know more: a wrong xr was removed, or a trail will print other values.
	Warning string
	// Discards is set if it takes out text of the author's, or changes what is printed.
	Discards bool
	Removes  bool // it removes an xr or xs
	// Gain is how many times fewer states Spin stores for this edit of messages alone; 0 if not known.
	Gain float64
}

// Gain is what Spin is estimated to store before and after. Counts are 0 where they are not known.
type Gain struct {
	StatesBefore, StatesAfter int64
	ExactBefore, ExactAfter   bool    // counted to the end, by our imitation of Spin
	Ratio                     float64 // states before over states after; 0 if not known
	AtLeast                   bool    // the ratio is a lower bound
	BytesBefore, BytesAfter   int     // of a state
	OnlyBytes                 bool    // the number of states stays the same
}

// Rejection is an alteration that was not made, or a channel that was left alone.
type Rejection struct {
	Kind     reduction.Kind // empty for a channel that was left alone
	Channels []string
	Reason   string // a whole sentence without its place, such as "link[2] cannot be a rendezvous: both ends can send at once"
	At       source.Span
}

// TradeOff is a much smaller model that a property stands in the way of.
type TradeOff struct {
	Property    string
	AmongOthers bool     // more properties may stand in the way
	Unfair      bool     // it stands in the way only under weak fairness, and is among the Others
	Others      []string // the properties that the smaller model keeps
	Alterations []Alteration
	Ratio       float64 // how many times fewer states than the recommendation; 0 if not known
}
