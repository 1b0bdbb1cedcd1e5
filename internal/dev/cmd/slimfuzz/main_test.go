package main

import (
	"testing"

	"github.com/chanopt/chanopt/internal/reduction/slim"
)

func fuzz(t *testing.T, models int) *tally {
	t.Helper()
	all := newTally()
	for seed := uint64(1); all.models < models && all.skipped < 10*models; seed++ {
		if err := all.try(t.Context(), seed); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	for _, fault := range all.faults {
		t.Error(fault)
	}
	if all.holds == 0 || all.fails == 0 || all.refused == 0 {
		t.Errorf("too little was compared: %v", all)
	}
	rejected := 0
	for _, n := range all.rejected {
		rejected += n
	}
	if all.accepted <= 4*rejected {
		t.Errorf("too few certificates are accepted: %v", all)
	}
	return all
}

func TestNoVerdictChanges(t *testing.T) {
	all := fuzz(t, 80)
	for _, kind := range []*slim.Edit{slim.Slice, slim.Reset, slim.Blank, slim.Mute, slim.Fuse} {
		if all.proposed[kind] == 0 || all.mutated[kind] == 0 {
			t.Errorf("no %s was tried: %v", kind, all)
		}
	}
	// A slice or a fusion can open the way for another, which the search takes in its next turn.
	if all.again > all.models/10 {
		t.Errorf("too many stages leave work undone: %v", all)
	}
}
