// Package slim edits the messages of a model, so that Spin stores fewer states where the channels
// cannot change. Propose finds edits, and Check proves the text that was written without trusting it.
package slim

import (
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/internal/source"
)

// Kind is a kind of edit.
type Kind string

// The kinds.
const (
	Reset Kind = "reset" // clear a variable within the step that last uses it
	Blank Kind = "blank" // send a constant in a field that nobody reads
	Mute  Kind = "mute"  // leave out the sends to a channel that nobody reads
	Fuse  Kind = "fuse"  // put a receive and its handling in one atomic
)

// Setting says what must be preserved, and how Spin will run.
type Setting struct {
	Properties  []string // by name; none means all that the model has
	Fair, Lossy bool
}

// Proposal is a group of edits that gain together. Those of one call never overlap.
type Proposal struct {
	Kind             Kind
	Channels         []string
	Summary, Warning string
	At               source.Span
	Edits            []rewrite.Edit
}

// Propose returns the edits of one kind that may lower Spin's count. m is the model of d.Program.
func Propose(ctx context.Context, kind Kind, d *rewrite.Draft, m *prove.Model, s Setting) []Proposal {
	return nil
}

// Check returns nil if after differs from before by edits of one kind alone, which change the verdict
// of no listed property and add no deadlock. The error says where and why that was not proved.
func Check(ctx context.Context, kind Kind, before, after *prove.Model, s Setting) error {
	return errors.New("no proof is known for " + string(kind))
}
