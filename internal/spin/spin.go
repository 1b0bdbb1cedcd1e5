// Package spin runs the real Spin on a model and reads its answers.
//
// Spin hands file names and macro definitions to a shell, and copies file names into C. So this
// package runs the C preprocessor itself, with no shell, and shows Spin only the result, under a
// fixed name in a scratch folder. Embedded C is compiled and run, unless the model is Untrusted.
package spin

import (
	"errors"
	"time"
)

// ErrMissing is wrapped by the error that says that Spin or a C compiler is not installed.
var ErrMissing = errors.New("a program is missing")

// ErrNoProperty is wrapped by the error of a search for a property that the model lacks.
var ErrNoProperty = errors.New("the model has no property")

// RejectedError says that the preprocessor, Spin or the C compiler refuses the model.
type RejectedError struct {
	Reason string // the first line that names the fault
	Output string
}

func (e *RejectedError) Error() string { return "Spin rejects the model: " + e.Reason }

// Model is a model and how to preprocess it.
type Model struct {
	// Path is the model's file. With Text it only says where includes are found, and may be empty.
	Path        string
	Text        []byte   // read in place of the file, unless nil
	Defines     []string // NAME or NAME=VALUE
	Undefines   []string // applied after Defines
	IncludeDirs []string
	// ExplicitSemicolons has Spin read with -o7.
	ExplicitSemicolons bool
	// Preprocessed says that Text has no directive, macro or comment, which saves two runs of the compiler.
	Preprocessed bool
	// Untrusted runs no C but Spin's own: a model that could have any gives ErrEmbeddedC.
	Untrusted bool
}

// Options say how Spin verifies. The zero value is Spin's default search.
type Options struct {
	NoReduce bool // no partial-order reduction: -DNOREDUCE
	Plain    bool // none of the generator's optimisations: spin -o1 -o2 -o3
	NoMerge  bool // no merging of statements: spin -o3
	Fair     bool // weak fairness: pan -f
	Lossy    bool // a send to a full channel is lost: spin -m
	Exhaust  bool // go on after an error, to count every state: pan -c0
	// EmptyChannels lets a valid end state have no message left: pan -q.
	EmptyChannels bool
	// KeepTrace leaves a trace block in the search for every property, as pan does.
	KeepTrace bool

	Program      string        // the Spin to run; empty means the one on the PATH
	Compiler     string        // builds the verifier; empty means the one that preprocesses
	Optimisation int           // the C compiler's level: 0 suits small models, 2 timing
	HashBits     int           // log2 of the hash table's first size; 0 means 18
	Bitstate     int           // log2 of the bits of a search with -DBITSTATE, which never says Holds; 0 means an exact one
	Depth        int           // the deepest search; 0 means as deep as the model needs
	Timeout      time.Duration // for the search of one property; 0 means one minute
	MemoryMB     int           // for one search; 0 means 2048
}

// Search is one run of pan, for a caller that wants several kinds of one Verifier.
type Search struct {
	// Property may be empty: pan then looks for no more than it always does.
	Property string
	// NoClaim says that Property is not the claim of that name, if there is one.
	NoClaim bool
	// Whole runs pan as users do, with no property kept apart: assertions count under a claim,
	// and so does a trace block. With no Property that is plain pan, and with a claim spin -run -ltl.
	Whole bool
	// These four take the place of the Options of the same names.
	Fair, NoReduce, EmptyChannels bool
	Compiler                      string
}

// The properties that are not claims.
const (
	Deadlock   = "deadlock"
	Assertions = "assertions"
	Progress   = "progress"
	Acceptance = "acceptance"
	Trace      = "trace"
)

// NoFairReduction is the Error of a search that is Rejected only for want of NoReduce.
const NoFairReduction = "Spin cannot combine its reduction with weak fairness in a model with a rendezvous"

// Verdict is Spin's answer for one property.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Fails    Verdict = "fails"
	Unknown  Verdict = "unknown"  // the search was cut short
	Invalid  Verdict = "invalid"  // Spin refutes an xr or xs of the model
	Rejected Verdict = "rejected" // Spin refuses the model, or these options for it
)

// Result is what one search found.
type Result struct {
	Property string
	Verdict  Verdict
	Error    string // the first error, or why the verdict is not Holds

	// States and Transitions cover the whole state space only if the verdict is Holds, or with Exhaust.
	States      int64
	Transitions int64
	VectorBytes int
	MemoryMB    float64

	// Generate and Compile are repeated in the results of all properties that share the work.
	Generate, Compile, Run time.Duration
}
