// Package verify is the model checker: it decides one property of a model by search.
package verify

import (
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Search is an order in which to explore.
type Search string

// The searches. The empty one is DFS.
const (
	DFS    Search = "dfs"
	BFS    Search = "bfs"    // gives a shortest counterexample
	DFID   Search = "dfid"   // depth first, ever deeper; gives a shortest counterexample
	Random Search = "random" // differently seeded searches race
)

// Merge says what to do about Spin's merging of statements, where that may change the verdict.
type Merge uint8

// The choices.
const (
	MergeAndCompare Merge = iota // the verdict with merging; Result.Unmerged tells of the other
	Merged                       // the verdict of Spin's default
	Unmerged                     // the verdict of spin -o3
)

// Options say how to check. The zero value is a reduced search of the model as declared, on every core.
type Options struct {
	Structure structure.Structure // nil for the declared one
	Fair      bool                // only weakly fair runs count (pan -f)
	Lossy     bool                // a send to a full channel is lost (spin -m)
	// WithTrace lets a violated trace block fail any property, as pan always does, and WithAssertions a
	// failed assertion of a process, as pan does unless it is run with -A.
	WithTrace, WithAssertions bool
	EmptyEnds                 bool // an end with a message in a channel is a deadlock (pan -q)
	// NoReduce explores every state: no stubborn sets, no symmetry, no resets of dead variables, and no slice.
	NoReduce bool
	// Thorough finds stubborn sets by the costly fixpoint from the start. Otherwise a search that
	// does so runs beside a large one, on a share of the time.
	Thorough bool
	// Forgetful tries to do without data first. Otherwise a search that does so runs beside a large one.
	Forgetful bool
	// Hunt gives part of the budget of a large search to incomplete ones, which may find a violation sooner.
	Hunt      bool
	Merge     Merge
	Search    Search
	Seed      uint64 // of the first Random search; each further job takes the next number
	Compact   bool   // store hashes only: the verdict is never Holds
	Jobs      int    // 0 for every core
	MaxStates int64  // 0 for no limit
	Store     *Store // nil to search in memory

	without    condition
	rider      rider // nil for none
	withClaim  bool  // see Watch
	fairOnly   bool  // no search without fairness comes first
	merged     bool  // the program is as Spin merges it
	asymmetric bool  // no symmetry is used
	wary       bool  // none that rests on a hope
	waived     symmetry.Condition
}

// Verdict is the answer for a property.
type Verdict string

// The verdicts.
const (
	Holds   Verdict = "holds"
	Fails   Verdict = "fails"
	Unknown Verdict = "unknown"
)

// Result is what a check found.
type Result struct {
	Verdict Verdict
	// Reason says what the violation is, why the verdict is unknown, or what a property holds without.
	Reason string
	// Err is what cut the search short, such as the context's error, a *budget.OutOfMemoryError or
	// ErrMaxStates. It is nil where the model itself allows no verdict.
	Err error

	States, Transitions int64
	Bytes               int64   // the most that the search held
	Stored              *Stored // nil unless it was in a Store

	// Run is the violation, and Trail its description. Both are nil unless the verdict is Fails.
	// If the whole would not fit in memory, Run is nil and Trail has only the end.
	Run   *trail.Run
	Trail *trail.Trail
	// Fault is the run-time error or failed assertion that ends the violation, if one does.
	Fault machine.Fault
	At    *source.Span
	// Visited are the statements at which some process stands in the course of the violation.
	Visited []*model.Edge

	// Hunted is nil if no hunt has begun.
	Hunted *Coverage

	Seed     uint64  // of the Random search that finished first
	Omission float64 // after a whole Compact search, the chance that it missed a state
	// Unmerged is the verdict without Spin's merging of statements, if that was computed and differs.
	Unmerged Verdict
}
