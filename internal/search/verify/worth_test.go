package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/meaning/load"
)

func (u Undone) spelled() (unreached, stuck []string) {
	for _, s := range u.Unreached {
		unreached = append(unreached, s.Text)
	}
	for _, s := range u.Stuck {
		stuck = append(stuck, s.Instance+" "+s.Text)
	}
	slices.Sort(stuck)
	return unreached, stuck
}

func TestUndone(t *testing.T) {
	const busy = `active proctype Busy() { bit b; do :: b = !b od }`
	for _, c := range []struct{ name, text, unreached, stuck string }{
		{"a loop that could put the others off for ever", `byte g; active proctype A() { g = 1; g = 2 } ` + busy, "}", ""},
		{"past a failed assertion", `byte g; active proctype A() { assert(g); g = 1 }`, "", ""},
		{"stuck in one run of two", `byte g; active proctype A() { if :: g = 1 :: g = 2 fi; g == 1; g = 3 } ` + busy, "}", "A:0 g == 1"},
		{"at an end label", `byte g; active proctype A() { end: g == 1; g = 3 } ` + busy, "g = 3,},}", ""},
		{"blocked only now and then", `bit g; active proctype A() { do :: g == 1 od } active proctype B() { do :: g = !g od }`, "},}", ""},
		{"one of two that are alike", `bit g; active [2] proctype A() { atomic { !g; g = 1 }; do :: skip od }`, "}", "A:0 !g,A:1 !g"},
	} {
		for _, noReduce := range []bool{false, true} {
			u := FindUndone(t.Context(), loadText(t, c.text), Options{NoReduce: noReduce}, Asked{Stuck: true})
			unreached, stuck := u.spelled()
			if err := errors.Join(u.UnreachedErr, u.StuckErr); err != nil || strings.Join(unreached, ",") != c.unreached || strings.Join(stuck, ",") != c.stuck {
				t.Errorf("%s, NoReduce %v: unreached %q, stuck %q, %v", c.name, noReduce, unreached, stuck, err)
			}
		}
	}
}

func TestReductionLeavesTheSameUndone(t *testing.T) {
	compared, withStuck := 0, 0
	for seed := range uint64(200) {
		text := generate.New(seed, generate.Focus(seed%6)).Text()
		_, p, err := load.Text("m.pml", text, load.Options{})
		if err != nil {
			continue
		}
		whole := FindUndone(t.Context(), p, Options{NoReduce: true, MaxStates: 2000}, Asked{Stuck: true})
		if whole.StuckErr != nil {
			continue
		}
		reduced := FindUndone(t.Context(), p, Options{}, Asked{Stuck: true})
		if got, want := fmt.Sprint(reduced.spelled()), fmt.Sprint(whole.spelled()); got != want && check(t, p, "deadlock", Options{}).Verdict == Holds ||
			!slices.Equal(reduced.Unreached, whole.Unreached) {
			t.Fatalf("seed %d: got %s, want %s, in\n%s", seed, got, want, text)
		}
		compared, withStuck = compared+1, withStuck+min(len(whole.Stuck), 1)
	}
	if compared < 100 || withStuck < 3 {
		t.Errorf("%d models were compared, %d with a stuck process", compared, withStuck)
	}
}

func TestVacuity(t *testing.T) {
	const text = `byte x; bit never_set; active proctype A() { do :: x = 1; progress: x = 2; x = 0 od } `
	for formula, want := range map[string]string{
		"[] (never_set -> <> (x == 7))":  "`never_set` is never true",
		"[] (x < 3 || never_set)":        "it holds whatever `never_set` is",
		"(x == 7) U (x == 0)":            "it holds whatever `x == 7` is",
		"[] ((x == 1) -> <> (x == 2))":   "",
		"[] ((x != 1) || <> (x == 2))":   "",
		"[] (x < 3)":                     "",
		"[] <> (x == 1) && [] (x != 7) ": "",
		"":                               "",
	} {
		name, claim := "p", "ltl p { "+formula+" }"
		if formula == "" {
			name, claim = "progress", ""
		}
		p := loadText(t, text+claim)
		if why, _, err := Vacuity(t.Context(), p, named(t, p, name), Options{}); why != want || err != nil || check(t, p, name, Options{}).Verdict != Holds {
			t.Errorf("%q: got %q, %v", formula, why, err)
		}
	}
}

func TestOthersDifferInTheirCause(t *testing.T) {
	for _, c := range []struct {
		property, text string
		want           int
	}{
		{"assertions", `byte x; active [2] proctype A() { do :: x < 5 -> x++ :: assert(x < 2) :: assert(x < 4) od }`, 2},
		{"deadlock", `byte x; active [2] proctype A() { if :: x = 1 :: x = 2 fi; if :: x == 1 -> x == 7 :: else -> x == 8 fi }`, 3},
		{"p", `byte x; active proctype A() { do :: x = 1 :: x = 5 :: x = 6 od } ltl p { [] (x < 5) }`, 2},
		{"p", `byte x; active proctype A() { if :: do :: x = 1 od :: do :: x = 2 od :: x = 3 fi } ltl p { <> (x == 3) }`, 2},
	} {
		p := loadText(t, c.text)
		others, reason := Others(t.Context(), p, named(t, p, c.property), Options{}, check(t, p, c.property, Options{}), 9)
		if len(others)+1 != c.want || reason != "" {
			t.Errorf("%s: %d violations, want %d; %s", c.text, len(others)+1, c.want, reason)
		}
	}
}
