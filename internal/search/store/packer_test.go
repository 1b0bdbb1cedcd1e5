package store

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

func program(t *testing.T, text string) *model.Program {
	t.Helper()
	_, p, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestKeysGiveBackTheirStates(t *testing.T) {
	for seed := range uint64(300) {
		p, random := program(t, generate.New(seed, generate.Safety).Text()), rand.New(rand.NewPCG(seed, 0))
		var view machine.View
		if seed%2 == 0 {
			view = machine.View{Unknowns: true, Tracked: &machine.Tracked{}}
			for _, v := range p.Vars {
				view.Tracked.Vars = append(view.Tracked.Vars, v.Type.Kind == model.Chan || random.IntN(3) > 0)
			}
		}
		m := machine.New(p, machine.Options{Stamped: seed%4 == 0})
		r, packer, other := m.NewRunner(view), NewPacker(m, view), NewPacker(m, view)
		r.Start()
		keys := [][]byte{packer.Pack(nil, r.State())}
		for step := 0; step < 30 && len(keys) > 0; step++ {
			state, _ := packer.Unpack(keys[random.IntN(len(keys))])
			r.Load(state)
			keys = nil
			moves.New(r).Each(func(move *moves.Move) bool {
				if move.Failure.Fault.Fatal() {
					return true
				}
				key := packer.PackSuccessor(nil, r)
				back, rest := other.Unpack(append(key, 42))
				if !slices.Equal(back, r.State()) || !bytes.Equal(rest, []byte{42}) || !bytes.Equal(key, other.Pack(nil, r.State())) {
					t.Fatalf("seed %d: %v comes back as %v", seed, r.State(), back)
				}
				keys = append(keys, key)
				return len(keys) < 20
			})
		}
	}
}

func TestKeysHoldOnlyWhatChanges(t *testing.T) {
	p := program(t, "int fixed[9] = 7; bit b; hidden int h; unsigned u : 5; active proctype A() { b++; u++; h++ }")
	m := machine.New(p, machine.Options{})
	r := m.NewRunner(machine.View{})
	r.Start()
	hidden := p.Vars[slices.IndexFunc(p.Vars, func(v *model.Var) bool { return v.Hidden })]
	// One byte names the layout. The other has b, u, and one of four locations.
	if key := NewPacker(m, machine.View{}, hidden).Pack(nil, r.State()); len(key) != 2 {
		t.Errorf("the key has %d bytes", len(key))
	}
}

func TestThePackersTablesAreBounded(t *testing.T) {
	p := program(t, "proctype A() { byte a[100]; a[0]++ } proctype B() { short b[100]; b[0]++ } init { run A(); run B() }")
	m := machine.New(p, machine.Options{})
	packer, layouts := NewPacker(m, machine.View{}), []*machine.Layout{m.LayoutByID(0)}
	for i := 0; len(layouts) < 1000; i++ {
		layouts = append(layouts, m.Extend(layouts[i], p.Proctypes[0]), m.Extend(layouts[i], p.Proctypes[1]))
	}
	for _, l := range slices.Concat(layouts[1:], layouts[1:9]) { // the first come again once they are dropped
		state := make(machine.State, len(l.Slots))
		state[machine.ProcessTable], state[l.Processes[len(l.Processes)-1].Base] = l.ID, 1
		if back, _ := packer.Unpack(packer.Pack(nil, state)); !slices.Equal(back, state) {
			t.Fatalf("a state of layout %d comes back as %v", l.ID, back)
		}
	}
	if bytes := packer.Bytes(); bytes < formatBytes || bytes > formatBytes*9/8 {
		t.Errorf("the tables take %d bytes", bytes)
	}
}
