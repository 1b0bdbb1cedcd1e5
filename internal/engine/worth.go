package engine

import (
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Worth says how much the properties that hold have to say.
type Worth struct {
	verify.Undone
	// StuckSought says that Stuck was looked for, as there is no deadlock.
	StuckSought bool
	// By property: why it holds vacuously, and why that is not known.
	Vacuous    []string
	VacuityErr []error
}

// Unless it is asked for, each of the two parts of an appraisal gets a few states, and a fraction of what the verdicts took.
const (
	fewStates = 50_000
	fraction  = 8
	moment    = time.Second
)

// Appraise looks behind the answers that hold, and returns nil if there is none. It takes the rest of the
// budget if whole is set, and otherwise little beside the time that was spent on the answers. It changes no verdict.
func (m *Model) Appraise(ctx context.Context, properties []*model.Property, answers []Verified, o verify.Options, whole bool, spent time.Duration) *Worth {
	w := &Worth{Vacuous: make([]string, len(answers)), VacuityErr: make([]error, len(answers))}
	var holding []int
	asked, most := verify.Asked{WithClaim: true}, int64(0)
	for i, a := range answers {
		if kind := properties[i].Kind; a.Verdict == verify.Holds {
			holding, most = append(holding, i), max(most, a.States)
			asked.Stuck = asked.Stuck || kind == model.Deadlock
			asked.WithClaim = asked.WithClaim && properties[i].NeedsCycleSearch() && kind != model.Acceptance
		}
	}
	if holding == nil {
		return nil
	}
	if o.MaxStates = 0; !whole {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*max(moment, spent/fraction))
		defer cancel()
		o.MaxStates = fewStates + most/fraction
	}
	holding = slices.DeleteFunc(holding, func(i int) bool { return properties[i].Kind != model.Formula && properties[i].Kind != model.Progress })
	share, cancel := budget.WithShare(ctx, 1, 2)
	defer cancel()
	// Each property has its part of what the earlier ones have left.
	left := o.MaxStates
	for n, i := range holding {
		own := o
		var states int64
		if !whole {
			own.MaxStates = max(left/int64(len(holding)-n), 1)
		}
		turn, end := budget.WithShare(share, 1, len(holding)-n)
		w.Vacuous[i], states, w.VacuityErr[i] = verify.Vacuity(turn, m.Program(), properties[i], own)
		end()
		left -= states
	}
	w.Undone, w.StuckSought = verify.FindUndone(ctx, m.Program(), o, asked), asked.Stuck
	return w
}
