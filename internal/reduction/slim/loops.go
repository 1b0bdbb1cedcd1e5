package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// highestBound is the last value that is tried as the end of a count.
const highestBound = 255

func (m *mobility) checkFinite(steps []step) error {
	if loop := m.endless(steps); loop != nil {
		return m.refuse(finite, loop[0].Edge.Span, "`%s` may be repeated for ever within the atomic sequence", loop[0].Edge.Text)
	}
	return nil
}

// endless returns some of the steps that a process may take for ever, or nil. The survey has unfolded the short
// loops. Every other needs a counter, whose steps can then be left out, as they are taken only so often.
func (m *mobility) endless(steps []step) []step {
	for _, loop := range loopsAmong(steps) {
		if slot, counts := m.counterOf(loop); counts {
			loop = m.endless(slices.DeleteFunc(loop, func(s step) bool { return machine.Covers(s.Writes, slot) }))
		}
		if loop != nil {
			return loop
		}
	}
	return nil
}

func (m *mobility) counterOf(loop []step) (slot int, found bool) {
	tried := map[int]bool{}
	for _, s := range loop {
		if slot, stride := m.countOf(s); stride != 0 && !tried[slot] {
			if tried[slot] = true; m.isBounded(loop, slot, stride) {
				return slot, true
			}
		}
	}
	return 0, false
}

// loopsAmong returns the steps of each strongly connected component that has a cycle.
func loopsAmong(steps []step) [][]step {
	numbers := map[*flow.Node]int{}
	var successors [][]int
	for _, s := range steps {
		for _, n := range []*flow.Node{s.From, s.To} {
			if _, has := numbers[n]; !has {
				numbers[n], successors = len(successors), append(successors, nil)
			}
		}
		successors[numbers[s.From]] = append(successors[numbers[s.From]], numbers[s.To])
	}
	components := scc.FromLists(successors).Components()
	loops := make([][]step, len(components.Cyclic))
	for _, s := range steps {
		if c := components.Of[numbers[s.From]]; c == components.Of[numbers[s.To]] {
			loops[c] = append(loops[c], s)
		}
	}
	return slices.DeleteFunc(loops, func(loop []step) bool { return loop == nil })
}

// countOf returns the plain variable to which a step adds 1 or -1, and which of the two; or else 0.
func (p *proof) countOf(s step) (slot, stride int) {
	if s.Edge.Action != model.Assign || len(s.Edge.Stores) != 1 {
		return 0, 0
	}
	target, sum := s.Edge.Stores[0].Target, s.Edge.Stores[0].Value
	stride = map[model.Op]int{model.OpAdd: 1, model.OpSub: -1}[sum.Op]
	if stride == 0 || target == nil || len(target.Args) > 0 || !model.Same(sum.Args[0], target) || sum.Args[1].Op != model.OpConst || sum.Args[1].Value != 1 {
		return 0, 0
	}
	return p.firstSlot(s.in, target.Var), stride
}

// isBounded reports whether a loop only counts a slot one way, and has a value from which it cannot count on.
// A count that never ended would come to every value of its type.
func (m *mobility) isBounded(loop []step, slot, stride int) bool {
	from := map[*flow.Node][]step{}
	var counted []*flow.Node
	for _, s := range loop {
		if from[s.From] = append(from[s.From], s); machine.Covers(s.Writes, slot) {
			if own, by := m.countOf(s); own != slot || by != stride {
				return false
			}
			counted = append(counted, s.To)
		}
	}
	countsOn := func(value int32) bool {
		seen := map[*flow.Node]bool{}
		for pending := slices.Clone(counted); len(pending) > 0; pending = pending[1:] {
			for _, s := range from[pending[0]] {
				if machine.Covers(s.Writes, slot) {
					return true
				}
				if _, takeable := m.trial.After(s.in, s.Arc, slot, value); takeable && !seen[s.To] {
					seen[s.To], pending = true, append(pending, s.To)
				}
			}
		}
		return false
	}
	for value := int32(-1); value <= highestBound; value++ {
		if m.survey.Layout.Slots[slot].Var.Type.Truncate(value) == value && !countsOn(value) {
			return true
		}
	}
	return false
}
