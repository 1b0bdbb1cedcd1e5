package cli

import (
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
)

func TestTheRateOfAResumedSearchIsThatOfThisRun(t *testing.T) {
	var m meter
	var line string
	for i, states := range []int64{9000, 9200, 9200, 9300} {
		line = m.line(progress{budget.Progress{Phase: "search", Nodes: states, Bytes: 2048}, 7}, time.Duration(i+1)*time.Second)
	}
	if want := "4s  search: level 7, 9300 states, 100/s, 2 KiB on disk"; line != want {
		t.Errorf("got %q, want %q", line, want)
	}
}
