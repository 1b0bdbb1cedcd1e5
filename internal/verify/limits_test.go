package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/budget"
)

const smallMemory = 16 << 20

func TestWhatOneMoveMakesIsAccountedFor(t *testing.T) {
	for name, text := range map[string]string{
		"the successors of one state": "int a[1000]; init { atomic { " + strings.Repeat("if :: a[0] = 2 * a[0] + 1 :: a[1]++ fi; ", 18) + "}; a[a[1]] > 0 }",
		"large processes":             "proctype P() { int a[100000]; a[0]++; a[a[0]] } init { byte i; atomic { for (i : 1 .. 200) { run P() } } }",
		"many layouts":                "proctype A() { false } proctype B() { false } init { atomic { do :: _nr_pr < 40 -> if :: run A() :: run B() fi :: else -> break od } }",
	} {
		p := loadText(t, text)
		for _, o := range []Options{{}, {NoReduce: true}} {
			r := Check(budget.WithMemory(t.Context(), smallMemory), p, named(t, p, "assertions"), o)
			if _, full := errors.AsType[*budget.OutOfMemoryError](r.Err); r.Verdict != Unknown || !full || r.States > 100 {
				t.Errorf("%s: got %s (%s) with %d states", name, r.Verdict, r.Reason, r.States)
			}
		}
	}
}

func TestALongCounterexampleOfLargeStatesIsAccountedFor(t *testing.T) {
	p := loadText(t, "int a[5000]; short n; init { a[0]++; do :: n < 4000 -> n++ :: else -> assert(a[n] > 0) od }")
	o := Options{NoReduce: true, Jobs: 1}
	if r := Check(budget.WithMemory(t.Context(), 2*smallMemory), p, named(t, p, "assertions"), o); r.Verdict != Unknown || r.States < 8000 || r.Err == nil {
		t.Errorf("got %s (%s) with %d states", r.Verdict, r.Reason, r.States)
	}
}

func TestASearchGoesOnWithoutReductionWhenItsTablesAreFull(t *testing.T) {
	// Every sequence of runs is a layout, with tables of its own.
	body := strings.Repeat("g > 0; ", 100)
	text := "bit g; proctype A() { end: %s g = 0 } proctype B() { end: %s g = 0 } active proctype C() { byte n; do :: n = (n + 1) %% 3; n < 9 od }" +
		" init { do :: _nr_pr < 10 -> if :: run A() :: run B() fi od } ltl p { [] !g }"
	p := loadText(t, fmt.Sprintf(text, body, body))
	for _, o := range []Options{{Jobs: 1}, {Jobs: 1, Thorough: true}} {
		roomy := check(t, p, "p", o)
		tight := Check(budget.WithMemory(t.Context(), smallMemory/2), p, named(t, p, "p"), o)
		if roomy.Verdict != Holds || tight.Verdict != Holds || tight.Transitions <= roomy.Transitions {
			t.Errorf("got %s with %d transitions, and in little memory %s (%s) with %d", roomy.Verdict, roomy.Transitions, tight.Verdict, tight.Reason, tight.Transitions)
		}
	}
}

func TestMemoryThatRunsOutBeforeTheSearchIsNoInterrupt(t *testing.T) {
	watched, cancel := context.WithCancelCause(t.Context())
	ctx, stop := context.WithCancel(watched)
	defer stop()
	cancel(&budget.OutOfMemoryError{Limit: 1})
	p := loadText(t, "init { skip }")
	if r := Check(ctx, p, named(t, p, "deadlock"), Options{}); r.Reason != "out of memory; raise --max-memory" {
		t.Errorf("got %s: %s", r.Verdict, r.Reason)
	}
}
