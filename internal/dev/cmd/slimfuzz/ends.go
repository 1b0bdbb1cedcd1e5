package main

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// ends returns the data of each state in which nothing can move, with the messages in no order; or nil if
// a run fails or there are too many states. A fusion keeps them all, which is far more than a verdict says.
func ends(p *model.Program, lossy bool) map[string]bool {
	m := machine.New(p, machine.Options{Lossy: lossy})
	x := space.NewModel(m.NewRunner(machine.View{}), store.NewPacker(m, machine.View{}))
	failed := false
	x.OnMove = func(move *moves.Move) bool {
		failed = failed || move.Failure.Fault != machine.NoFault && move.Failure.Fault != machine.AssertionViolated
		return !failed && x.Keep()
	}
	found, seen := map[string]bool{}, map[string]bool{}
	for pending := []string{string(x.First())}; len(pending) > 0; pending = pending[1:] {
		x.Open([]byte(pending[0]))
		if x.Expand(); failed || x.Moves.Looped || len(seen) > 4*maxStates {
			return nil
		}
		if x.Stuck {
			found[dataOf(x.Runner)] = true
		}
		for i := range x.Len() {
			if key := string(x.Key(i)); !seen[key] {
				seen[key], pending = true, append(pending, key)
			}
		}
	}
	return found
}

func dataOf(r *machine.Runner) string {
	var values []int32
	for i, slot := range r.Layout().Slots {
		if slot.Var != nil && !slot.Var.Hidden {
			values = append(values, r.State()[i])
		}
	}
	var messages []string
	for c, place := range flow.InTransit(r) {
		messages = append(messages, fmt.Sprint(c.Decl.ID, r.State()[c.Cell(place):][:len(c.Decl.Fields)]))
	}
	slices.Sort(messages)
	return fmt.Sprint(values, messages)
}
