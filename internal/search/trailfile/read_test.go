package trailfile

import (
	"errors"
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/verify"
)

const fuzzed = `chan c = [0] of { bit }; byte x;
active proctype A() { atomic { c!1; x++ }; d_step { x++; x = x / (x - 2) }; accept: do :: x = 1 :: timeout -> break od }
active proctype B() { c?1; assert(x == 1); x = 0 }
ltl p { []<> (x == 0) }`

// FuzzTrail checks that any text is refused with its line, or is a run that can be judged and written again.
func FuzzTrail(f *testing.F) {
	_, p, err := load.Text("m.pml", fuzzed, load.Options{})
	if err != nil {
		f.Fatal(err)
	}
	for _, property := range p.Properties {
		if r := verify.Check(f.Context(), p, property, verify.Options{}); r.Run != nil {
			text, _ := Write(r.Run, property.Name)
			f.Add(string(text))
		}
	}
	for _, text := range []string{"", "-1:-1:-1", "1:0:0\n-1:-1:-1\n", "-2:9:-2\n1:0:0", "1:-1:0", "1:0:0\n-4:-4:-4", "1:0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := Read(t.Context(), p, text, false)
		if err != nil {
			if misfit, is := errors.AsType[*Error](err); !is || misfit.Line < 1 {
				t.Fatal(err)
			}
			return
		}
		violated, _ := verify.Judge(t.Context(), p.Properties, &read.Run, verify.Options{})
		for _, property := range violated {
			again, _ := Write(&read.Run, property.Name)
			if same, err := Read(t.Context(), p, string(again), false); err != nil || same.Leftover != nil {
				t.Fatalf("%v in\n%s", err, again)
			}
		}
	})
}
