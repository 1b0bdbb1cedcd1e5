package chain

import (
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/calls"
	"github.com/chanopt/chanopt/internal/reduction/count"
	"github.com/chanopt/chanopt/internal/reduction/slim"
)

// class is a sort of difference, with the proofs that may cover it. If none does, the first explains why.
type class struct{ ways []way }

// way is a proof of a step.
type way struct {
	reduction.Prover // nil for a change of structure
	kind             reduction.Kind
	// backward is set if the step undoes such an edit. The proofs show that verdicts are equal, so that is as good.
	backward bool
	// slow is set if it searches the edited model.
	slow bool
}

func by(r reduction.Reduction) way { return way{r, r.Traits().Kind, false, r.Traits().Searches} }

func undoing(r reduction.Reduction) way {
	w := by(r)
	w.backward = true
	return w
}

func provedBy(ways ...way) *class { return &class{ways} }

// Structure is the kind of a change to channels.
const Structure reduction.Kind = "structure"

var (
	ofProcesses = provedBy(by(count.Processes{}), by(calls.Inline{}), by(slim.Slice))
	slice       = provedBy(by(slim.Slice), undoing(slim.Reset), undoing(slim.Scrub{}))
	unslice     = provedBy(undoing(slim.Slice))
	mute        = provedBy(by(slim.Mute))
	unmute      = provedBy(undoing(slim.Mute))
	blank       = provedBy(by(slim.Blank))
	unblank     = provedBy(undoing(slim.Blank))
	structure   = provedBy(way{kind: Structure}, way{kind: Structure, slow: true})
	late        = provedBy(by(slim.Late))
	sorting     = provedBy(by(slim.Sort))
	unsort      = provedBy(undoing(slim.Sort))
	cut         = provedBy(undoing(slim.Fuse), by(slim.Cut), undoing(slim.Bag))
	fuse        = provedBy(by(slim.Fuse), undoing(slim.Cut), by(slim.Bag))
	resume      = provedBy(by(slim.Resume))
	reset       = provedBy(by(slim.Reset), undoing(slim.Slice), by(slim.Scrub{}))
	// layout is braces that change nobody's control, which the proof of a reset allows for.
	layout = provedBy(by(slim.Reset))
	// foreign is a difference that no edit makes.
	foreign = provedBy()

	// By the side that has the statement.
	removal, muting = [2]*class{slice, unslice}, [2]*class{mute, unmute}
)

// order is that in which classes are tried: first what makes other proofs easier, and last what may bar them.
var order = []*class{ofProcesses, slice, mute, blank, unsort, structure, late, sorting, cut, fuse, layout, resume, reset, unblank, unmute, unslice}

// undoes reports whether the differences of a class are most likely edits of the other model.
func (c *class) undoes() bool { return len(c.ways) > 0 && c.ways[0].backward }
