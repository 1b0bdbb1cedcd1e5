package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// What the parts of the tables take in memory, roughly.
const (
	processBytes    = 300
	actionBytes     = 250
	nextAccessBytes = 100
	entryBytes      = 16 // of a list of ranges or channels
)

// keptBytes is how large the tables may be before At starts afresh for a new layout.
const keptBytes = 256 << 20

// scene is the analysis of one layout.
type scene struct {
	*Analysis
	layout        *machine.Layout
	visible       bitset.Set
	hasRendezvous bool
	processes     []*process
	offsprings    map[*model.Proctype]*action
}

// process is one live process in a scene, with its arcs resolved to the scene's slots.
type process struct {
	*machine.Process
	pid          int
	graph        *flow.Graph
	actions      []*action // by arc ID, as far as needed
	death        *action
	nextAccesses []*nextAccess // by node ID, as far as needed
	futures      []*future     // by node ID, as far as needed
	waiting      map[*model.Location][]machine.Range
	traps        map[*flow.Node]*action
	reachedIn    []int // by node ID: the last round of findFree that got there
}

// scene returns the analysis of a layout. It lacks processes if the tables are full.
func (a *Analysis) scene(l *machine.Layout) *scene {
	if s := a.scenes[l]; s != nil {
		return s
	}
	s := &scene{Analysis: a, layout: l, visible: a.visibility.Slots(l), offsprings: map[*model.Proctype]*action{}}
	a.spend(int64(8*len(s.visible) + processBytes*len(l.Processes)))
	s.hasRendezvous = slices.ContainsFunc(l.Channels, func(c machine.Channel) bool { return c.Capacity == 0 })
	for pid := 0; pid < len(l.Processes) && !a.full; pid++ {
		s.processes = append(s.processes, &process{Process: &l.Processes[pid], pid: pid, graph: a.graph(l, pid)})
	}
	a.scenes[l] = s
	return s
}

// graph returns the graph of a process, which all layouts that agree up to that process share.
func (a *Analysis) graph(l *machine.Layout, pid int) *flow.Graph {
	prefix := l.Prefix(pid + 1)
	if a.graphs[prefix] == nil {
		a.graphs[prefix] = a.unfolding.NewGraph(a.machine, l, pid)
		a.spend(a.graphs[prefix].Bytes())
	}
	return a.graphs[prefix]
}

// node returns the node of a process in a state, for which its graph may have to grow.
func (s *scene) node(p *process, state machine.State) *flow.Node {
	before := p.graph.Bytes()
	n := p.graph.Node(state, s.tracked)
	if grown := p.graph.Bytes() - before; grown > 0 {
		s.spend(grown)
	}
	return n
}

// spend accounts for tables that have just grown.
func (a *Analysis) spend(bytes int64) {
	a.bytes += bytes
	a.full = a.full || a.room != nil && !a.room(bytes)
}

// Full reports whether Options.Room has refused. The analysis then finds no set any more.
func (a *Analysis) Full() bool { return a.full }

func (a *Analysis) forget() {
	a.graphs, a.scenes, a.bytes = map[*machine.Layout]*flow.Graph{}, map[*machine.Layout]*scene{}, 0
}
