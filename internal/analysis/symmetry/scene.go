package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// scene is the part of the state graph in which symmetry is looked for: what may follow one state,
// going by the text. What no process can still write is a constant there. So are pids and the
// arguments of run, whose order is thus behind it. Any state will do, and it need not be symmetric.
type scene struct {
	*Setting
	layout  *machine.Layout
	first   machine.State
	written map[variable]bool
	// lasting is the number of processes that never die. They are the oldest.
	lasting int
	ends    bool // a process may come to its closing brace
}

// variable is a global, with pid -1, or a local of one process.
type variable struct {
	pid int
	*model.Var
}

func variableOf(pid int, v *model.Var) variable {
	if v.Owner == nil {
		pid = -1
	}
	return variable{pid, v}
}

// newScene returns nil if a process may still start another.
func newScene(s *Setting, r *machine.Runner) *scene {
	c := &scene{Setting: s, layout: r.Layout(), first: slices.Clone(r.State()), written: map[variable]bool{}}
	for _, slot := range s.Omitted {
		c.first[slot] = 0
	}
	for pid, p := range c.layout.Processes {
		ends := false
		for _, at := range ahead(r.Location(pid)) {
			ends = ends || at == p.Type.Final
			for _, e := range at.Edges {
				if e.Spawn != nil && s.Waived != Started {
					return nil
				}
				for _, target := range dataflow.Targets(e) {
					c.written[variableOf(pid, target.Var)] = s.tracks(target.Var)
				}
			}
		}
		if c.ends = c.ends || ends; !ends || s.DeathsUnseen || s.Waived == Deaths {
			c.lasting = pid + 1
		}
	}
	return c
}

// ahead returns a location and all that it leads to.
func ahead(from *model.Location) []*model.Location {
	return aheadBy(from, func(*model.Edge) bool { return true })
}

func aheadBy(from *model.Location, follows func(*model.Edge) bool) []*model.Location {
	found, seen := []*model.Location{from}, map[*model.Location]bool{from: true}
	for i := 0; i < len(found); i++ {
		for _, e := range found[i].Edges {
			if !seen[e.To] && follows(e) {
				found, seen[e.To] = append(found, e.To), true
			}
		}
	}
	return found
}

func (c *scene) firstSlot(v variable) int {
	if v.pid < 0 {
		return machine.GlobalSlot(v.Var)
	}
	return c.layout.Processes[v.pid].FirstSlot(v.Var)
}

// variables returns the globals, and the locals of each process.
func (c *scene) variables() []variable {
	var all []variable
	for _, v := range c.Survey.Program.Globals {
		all = append(all, variable{-1, v})
	}
	for pid, p := range c.layout.Processes {
		for _, v := range p.Type.Locals {
			all = append(all, variable{pid, v})
		}
	}
	return all
}

func (c *scene) locationIn(s machine.State, pid int) *model.Location {
	p := &c.layout.Processes[pid]
	return p.Type.Locations[s[p.Base]]
}

func (c *scene) liveAt(v *model.Var, at *model.Location) bool {
	return v.Owner == nil || c.Survey.Liveness.Live(v, at)
}

func (c *scene) liveIn(s machine.State, v variable) bool {
	return v.pid < 0 || c.liveAt(v.Var, c.locationIn(s, v.pid))
}
