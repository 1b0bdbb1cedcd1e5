// Package certificate is the format in which the provers hand a proof to the checker; docs/certificates.md
// describes it. It is all that the two sides have in common beyond the parser and the semantics.
package certificate

import (
	"encoding/binary"
	"encoding/json"
	"hash/fnv"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// Version is that of the format.
const Version = 1

// Certificate is a chain of steps from the original to the result.
type Certificate struct {
	Head
	Steps []Step
}

// Head says what is claimed.
type Head struct {
	Original   Input    `json:"original"`
	Result     Input    `json:"result"`
	Properties []string `json:"properties"`
	// The verdicts are those of pan -f, of plain pan, or both.
	Fair      bool `json:"fair,omitempty"`
	Unfair    bool `json:"unfair,omitempty"`
	Lossy     bool `json:"lossy,omitempty"`
	OnlyGains bool `json:"onlyGains,omitempty"` // all that is claimed is that the result's violations are real
	// WithoutHints is set if the original's verdicts are those that it has without its xr and xs.
	WithoutHints bool `json:"withoutHints,omitempty"`
}

// Input says how to read one of the two models.
type Input struct {
	Defines            []string `json:"defines,omitempty"`
	Undefines          []string `json:"undefines,omitempty"`
	IncludeDirs        []string `json:"includeDirs,omitempty"`
	Formulas           []string `json:"formulas,omitempty"`
	ClaimFiles         []string `json:"claimFiles,omitempty"`
	ExplicitSemicolons bool     `json:"explicitSemicolons,omitempty"`
}

// Step leads from one model to the next.
type Step struct {
	Model    string  `json:"model,omitempty"`    // the text after the step; empty for the result itself
	Backward bool    `json:"backward,omitempty"` // the proofs lead from that model to the one before
	Proofs   []Proof `json:"-"`
}

// Proof shows that a step keeps some properties.
type Proof struct {
	Kind       string          `json:"kind"`
	Properties []string        `json:"properties"`
	Fair       bool            `json:"fair,omitempty"`
	Merged     bool            `json:"merged,omitempty"` // it is about the models as Spin merges them (rule M1)
	Alike      bool            `json:"alike,omitempty"`  // and both are merged as if they had a rendezvous
	Evidence   json.RawMessage `json:"evidence,omitempty"`
	Rows       [][]int64       `json:"-"`
}

// LockStep is the evidence for fits and reorder. Each pair has the model before the step first.
type LockStep struct {
	Extra    [2]map[int]uint16 `json:"extra"`              // the fields that the other model lacks, by place in Messages
	Searches []Search          `json:"searches,omitempty"` // none if fits counts
	ByParts  bool              `json:"byParts,omitempty"`  // there are searches for each part of the one claim
}

// Search is one exploration of the lock step.
type Search struct {
	Vars     [2][]int          `json:"vars"`   // those that are tracked, by ID
	Fields   [2]map[int][]bool `json:"fields"` // likewise, by place in Messages
	Immortal bool              `json:"immortal,omitempty"`
	Rows     int               `json:"rows,omitempty"` // how many of the rows are its own
}

// Messages numbers the sends, receives and polls of a program.
func Messages(p *model.Program) (all []*model.Message) {
	for _, e := range p.Edges() {
		if e.Message != nil {
			all = append(all, e.Message)
		}
	}
	p.Walk(func(e *model.Expr) {
		if e.Message != nil {
			all = append(all, e.Message)
		}
	})
	return all
}

// NodeName finds the row for a node of the lock step. Two nodes with one name get the same set, which
// is checked at each.
func NodeName(leader, follower *machine.Runner, marks ...int) int64 {
	var key []byte
	for _, n := range marks {
		key = binary.AppendVarint(key, int64(n))
	}
	for _, p := range leader.Layout().Processes { // in place of the first slot, which depends on the order of a search
		key = binary.AppendUvarint(key, uint64(p.Type.ID))
	}
	sum := fnv.New64a()
	sum.Write(moves.AppendKey(moves.AppendKey(key, leader.State()[1:]), follower.State()[1:]))
	return int64(sum.Sum64() >> 11) // so that every reader of JSON can hold it
}
