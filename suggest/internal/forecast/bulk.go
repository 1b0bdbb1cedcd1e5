package forecast

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/pan"
	"github.com/chanopt/chanopt/internal/text/source"
)

const (
	bulkSteps, bulkSpacing = 16_000, 2
	fewestSamples          = 200
	mostParts              = 5
)

// part is a declared name, with its owner; the locations of a proctype have no name.
type part struct{ owner, name string }

// bulk returns the parts of the state that take the most values in a random walk, and the states that it sampled.
func (f *forecaster) bulk(ctx context.Context) ([]result.Part, int) {
	system, err := pan.NewSystem(ctx, f.program, nil, f.options())
	if err != nil {
		return nil, 0
	}
	w := system.NewWalker(ctx, 1)
	defer w.Close()
	t := tally{numbers: map[part]int{}, layouts: map[*machine.Layout][]int{}}
	samples := 0
	for steps := int64(0); err == nil && steps < bulkSteps; {
		steps += 1000
		for err = w.Run(ctx, steps, bulkSpacing); samples < w.Len(); samples++ {
			state, _ := w.Sample(samples)
			t.add(system.Machine.Layout(state), state)
		}
	}
	if samples < fewestSamples {
		return nil, 0
	}
	var all []result.Part
	for i, p := range t.parts {
		if len(t.values[i]) > 1 {
			all = append(all, f.described(p, len(t.values[i])))
		}
	}
	slices.SortStableFunc(all, func(a, b result.Part) int { return b.Values - a.Values })
	return all[:min(len(all), mostParts)], samples
}

// tally collects the values of each part, as hashes.
type tally struct {
	parts   []part
	numbers map[part]int
	values  []map[uint64]bool
	layouts map[*machine.Layout][]int // the part of each slot, or -1
}

func (t *tally) add(l *machine.Layout, state machine.State) {
	if t.layouts[l] == nil {
		t.layouts[l] = t.partsOf(l)
	}
	hashes := make([]uint64, len(t.parts))
	for slot, i := range t.layouts[l] {
		if i >= 0 {
			const prime = 1099511628211
			hashes[i] = (hashes[i] + uint64(uint32(state[slot])) + 1) * prime
			hashes[i] ^= hashes[i] >> 29
		}
	}
	for i, hash := range hashes {
		t.values[i][hash] = true
	}
}

func (t *tally) partsOf(l *machine.Layout) []int {
	number := func(p part) int {
		if _, known := t.numbers[p]; !known {
			t.numbers[p], t.parts, t.values = len(t.parts), append(t.parts, p), append(t.values, map[uint64]bool{})
		}
		return t.numbers[p]
	}
	parts := slices.Repeat([]int{-1}, len(l.Slots))
	for i, slot := range l.Slots {
		if slot.Var != nil {
			parts[i] = number(partOf(slot.Var))
		}
	}
	for _, c := range l.Channels {
		for i, n := c.Base, number(partOf(c.Decl.Var)); i < c.Cell(c.Capacity); i++ {
			parts[i] = n
		}
	}
	for _, p := range l.Processes {
		parts[p.Base] = number(part{owner: p.Type.Name})
	}
	return parts
}

func partOf(v *model.Var) part {
	if v.Owner == nil {
		return part{name: v.Path[0].Name}
	}
	return part{v.Owner.Name, v.Path[0].Name}
}

func (f *forecaster) described(p part, values int) result.Part {
	d := result.Part{Kind: "variable", Name: p.name, Values: values, At: p.placeIn(f.Model.Program())}
	switch {
	case p.name == "":
		d.Kind, d.Name = "proctype", p.owner
	case p.owner != "":
		d.Name = p.owner + "." + p.name
	}
	if slices.ContainsFunc(structure.Channels(f.program), func(ch *model.Channel) bool { return partOf(ch.Var) == p }) {
		d.Kind = "channel"
	}
	return d
}

func (p part) placeIn(program *model.Program) source.Span {
	for _, t := range program.Proctypes {
		if p == (part{owner: t.Name}) {
			return t.Span
		}
	}
	for _, v := range program.Vars {
		if p == partOf(v) {
			return v.Span
		}
	}
	return source.Span{}
}
