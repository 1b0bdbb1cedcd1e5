package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
)

func (g *Group) classesOf(f *finder) (classes []Class) {
	for _, family := range f.families {
		classes = append(classes, g.classOf(f, family.swaps, family.pids))
	}
	if len(f.turns) > 0 {
		classes = append(classes, g.classOf(f, f.turns, nil))
	}
	return classes
}

// classOf names what some generators move. The pids are nil unless those are the swaps of a family.
func (g *Group) classOf(f *finder, generators []mapping, pids []int) Class {
	class := Class{Full: pids != nil, Size: float64(len(generators) + 1), Hopeful: f.hopeful}
	if class.Full {
		class.Size = factorial(len(pids))
	}
	moves := func(a term) bool { return slices.ContainsFunc(generators, func(m mapping) bool { return m[a] != a }) }
	for pid, p := range f.layout.Processes {
		if moves(f.processes[pid]) {
			class.Processes = append(class.Processes, flow.InstanceName(p.Type, pid))
		}
	}
	for i := range f.layout.Channels {
		if moves(f.channels[i]) {
			class.Channels = append(class.Channels, flow.ChannelName(f.layout, &f.layout.Channels[i]))
		}
	}
	for _, c := range g.cells {
		if c.of == nil {
			continue
		}
		name := c.of.Name
		if c.of.Owner != nil {
			name = c.of.Owner.Name + "." + name
		}
		if !slices.Contains(class.Variables, name) &&
			(c.of.Owner == nil && moves(c.atom) || slices.ContainsFunc(generators, func(m mapping) bool { return g.renames(m, c.sort) })) {
			class.Variables = append(class.Variables, name)
		}
	}
	return class
}
