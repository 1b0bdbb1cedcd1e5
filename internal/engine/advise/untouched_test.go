package advise_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/pan"
)

// refuteIdle fails the test if a walk finds a message in a channel that the answer calls idle, and counts those channels.
func refuteIdle(t *testing.T, d *rewrite.Draft) int {
	t.Helper()
	advice, err := advise.Suggest(t.Context(), d, advise.Options{Properties: []string{"deadlock"}, Only: []advise.Kind{"drop"}})
	if err != nil {
		return 0
	}
	var idle []string
	for _, r := range advice.Untouched {
		if strings.Contains(r.Reason, "never sent to") {
			idle = append(idle, r.Channels...)
		}
	}
	for _, a := range advice.Alterations {
		if a.Detail == "never used" {
			idle = append(idle, a.Channels...)
		}
	}
	system, err := pan.NewSystem(t.Context(), d.Program, nil, pan.Options{})
	if err != nil || idle == nil {
		return 0
	}
	w, original := system.NewWalker(t.Context(), 1), reduction.Version{Draft: d, Model: advice.Original}
	defer w.Close()
	_ = w.Run(t.Context(), 4000, 1) // a walk that is cut short has samples too
	for i := range w.Len() {
		state, _ := w.Sample(i)
		for _, c := range system.Machine.Layout(state).Channels {
			if state[c.Base] > 0 && slices.Contains(idle, original.ChannelNames(c.Decl)[0]) {
				t.Fatalf("%s holds a message in\n%s", c.Decl.Name(), d.Bytes())
			}
		}
	}
	return len(idle)
}

func TestNoChannelThatIsCalledIdleHoldsAMessage(t *testing.T) {
	const diagonal = `typedef Row { chan to[2] = [1] of { bit } }; Row from[2]; chan spare = [1] of { bit };
active [2] proctype P() { from[_pid].to[1 - _pid]!1; from[1 - _pid].to[_pid]?_ }`
	idle := refuteIdle(t, read(t, diagonal))
	for seed := range uint64(40) {
		idle += refuteIdle(t, read(t, generate.New(seed, generate.Focus(seed%6)).Text()))
	}
	if idle == 0 {
		t.Error("no channel was called idle")
	}
}

func TestNoChannelOfTheCorpusThatIsCalledIdleHoldsAMessage(t *testing.T) {
	idle := 0
	for _, path := range testenv.CorpusSample(t) {
		if tree, program, err := load.File(path, load.Options{}); err == nil && program.ChannelCount() > 0 {
			idle += refuteIdle(t, rewrite.NewDraft(tree, program, load.Options{}))
		}
	}
	t.Log(idle, "channels")
}
