package verify

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
)

// lock opens after 30 right digits in a row, and counts the wrong ones. No exact search gets far.
const lock = `byte right; int wrong;
active proctype P() {
	byte digit;
	do
	:: atomic {
		if :: digit = 0 :: digit = 1 :: digit = 2 :: digit = 3 fi;
		if
		:: right == 30
		:: right < 30 && digit == right * right / 3 % 4 -> right++
		:: else -> right = 0; wrong = wrong * 5 + digit + 1
		fi;
		digit = 0 }
	:: wrong == 7 -> skip
	:: right == 31 -> right = 0
	od
}
ltl closed { [] (right < 30) }
ltl closes { []<> (right < 30) }
ltl bounded { [] (right < 31 || wrong == 1) }`

// hunting has no other rival that could answer.
func hunting(t *testing.T, memory int64, property string, o Options) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(budget.WithMemory(t.Context(), memory), time.Minute)
	defer cancel()
	p := loadText(t, lock)
	o.Hunt, o.Compact = true, o.Search != Random
	return Check(ctx, p, named(t, p, property), o)
}

func TestHuntFindsWhatTheExactSearchDoesNot(t *testing.T) {
	for _, o := range []Options{{}, {Fair: true}, {Search: Random}, {Search: Random, NoReduce: true}} {
		for _, property := range []string{"closed", "closes"} {
			r := hunting(t, 1<<30, property, o)
			if r.Verdict != Fails || r.Hunted == nil || len(r.Run.Steps) < 30 {
				t.Errorf("%s with %+v: %s, %s", property, o, r.Verdict, r.Reason)
			}
		}
	}
}

func TestASeedRepeatsAHunt(t *testing.T) {
	raced := hunting(t, 1<<30, "closed", Options{Search: Random, Seed: 5, Jobs: 3})
	again := hunting(t, 1<<30, "closed", Options{Search: Random, Seed: raced.Seed, Jobs: 1})
	if raced.Verdict != Fails || !reflect.DeepEqual(raced.Run.Steps, again.Run.Steps) {
		t.Errorf("%s, then %s with another run", raced.Verdict, again.Verdict)
	}
}

func TestHuntProvesNothingAndTellsItsCoverage(t *testing.T) {
	for _, o := range []Options{{Jobs: 2}, {Search: Random, Jobs: 1}} {
		r := hunting(t, 1<<21, "bounded", o)
		if c := r.Hunted; r.Verdict != Unknown || r.Reason != "out of memory; raise --max-memory" ||
			c == nil || c.States == 0 || c.States > c.Visits || c.Depth == 0 || c.Taken == 0 || c.Taken >= c.Statements {
			t.Errorf("%+v: %s, %s, %+v", o, r.Verdict, r.Reason, c)
		}
	}
}
