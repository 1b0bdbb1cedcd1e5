package verify

import (
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

func TestNever(t *testing.T) {
	const queue = `chan c = [3] of { bit }; active proctype P() { c!0; c!0 } active proctype Q() { c?_; c?_ }`
	for _, c := range []struct {
		name, text    string
		times, length int
		want          string
	}{
		{"never taken", `byte x; active proctype P() { if :: x > 0 -> x = 7 :: else fi; false }`, 0, 0, ""},
		{"behind an endless loop of another", `byte x; active proctype P() { x = 7 } active proctype Q() { bit b; do :: b = !b od }`, 0, 0, "x = 7"},
		{"behind a failed assertion", `byte x; active proctype P() { assert(false); x = 7 }`, 0, 0, "x = 7"},
		{"merged", `active proctype P() { byte x, y; y = 1; x = 7; y = x }`, 0, 0, "x = 7"},
		{"as often as allowed", `byte x; active [3] proctype P() { x = 7 }`, 3, 0, ""},
		{"once too often", `byte x; active [3] proctype P() { x = 7 }`, 2, 0, "x = 7"},
		{"long enough", queue, 0, 2, ""},
		{"too long in one order", queue, 0, 1, "c"},
		{"too long within a move", `chan c = [3] of { bit }; active proctype P() { atomic { c!0; c!0; c?_ } }`, 0, 1, "c"},
		{"an error", `chan c, d = [1] of { bit }; active proctype P() { c!0 }`, 0, 0, "error"},
	} {
		p := loadText(t, c.text)
		w := Watch{Times: c.times}
		for _, e := range p.Edges() {
			if e.Text == "x = 7" {
				w.Edges = append(w.Edges, e)
			}
		}
		if c.length > 0 {
			w.Lengths = map[*model.Channel]int{structure.Channels(p)[0]: c.length}
		}
		got := ""
		switch seen, err := Never(t.Context(), p, w, Options{}); {
		case err != nil:
			got = "error"
		case seen != nil && seen.Edge != nil:
			got = seen.Edge.Text
		case seen != nil:
			got = seen.Channel.Name()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
