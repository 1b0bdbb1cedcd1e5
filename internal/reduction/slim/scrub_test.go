package slim

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

func TestEachConditionOfAScrubIsNeeded(t *testing.T) {
	for _, w := range []witness{
		{condition: deadOnAllRuns, name: "a path that runs", text: `P { byte x; «x = 1¦atomic { x = 1; x = 0 }»; if :: g == 1 -> assert(x == 1) :: else fi } Q { g = 1 }`},
		{condition: searchedFully, name: "a path that runs late", text: `P { byte x; «x = 1¦atomic { x = 1; x = 0 }»; do :: g < 250 -> g++ :: g == 250 -> break od; assert(x == 1) }
			Q { byte n; do :: n < 250 -> n++; g = 0 :: else -> break od }`},
		{condition: liveGuards, name: "a send that is no longer taken", text: `chan meet = [0] of { byte };
			P { byte x; «x = 1¦atomic { x = 1; x = 0 }»; end: meet!x } Q { end: meet?1; assert(false) }`},
	} {
		t.Run(w.name, func(t *testing.T) {
			w.changes = "assertions"
			old, edited := both(prelude + w.text)
			before, after := modelOf(t, draftOf(t, old)), modelOf(t, draftOf(t, edited))
			if checkScrub(t.Context(), before, after, w.setting, 0) == nil {
				t.Error("it is accepted")
			}
			if err := checkScrub(t.Context(), before, after, w.setting, w.condition); err != nil {
				t.Errorf("without the condition it is still refused: %v", err)
			}
			original, result := draftOf(t, old), draftOf(t, edited)
			reductiontest.Rejected(t, original, result, w.setting, certified(t, scrub, original, result, w.setting, w.condition))
			if verdict(t, before, w) == verdict(t, after, w) {
				t.Errorf("assertions is %v in both models", verdict(t, before, w))
			}
		})
	}
}

func TestScrubClearsWhatOnlyAPathThatNeverRunsWouldRead(t *testing.T) {
	const lookUp = `P { byte found; do :: c?g; if :: g != 0 -> found = g :: else fi; d!found od }
		Q { byte x; do :: c!1; d?x; assert(x == 1) :: c!SENT; d?x od }`
	for sent, want := range map[string]bool{"2": true, "0": false} {
		d := draftOf(t, prelude+strings.Replace(lookUp, "SENT", sent, 1))
		m := modelOf(t, d)
		after, err := d.Apply(editsOfAll(Scrub{}.Find(t.Context(), reduction.Version{Draft: d, Model: m}, reduction.Setting{})))
		if err != nil {
			t.Fatal(err)
		}
		if text := string(after.Bytes()); strings.Contains(text, "found = 0") != want || strings.Count(text, "assert") != 1 {
			t.Errorf("with c!%s the result is\n%s", sent, text)
		}
		if _, failure := (Scrub{}).Prove(t.Context(), m, modelOf(t, after), reduction.Setting{}); failure != nil {
			t.Errorf("with c!%s it is refused: %s", sent, failure.Cause)
		}
		reductiontest.Accepted(t, d, after, reduction.Setting{}, certified(t, scrub, d, after, reduction.Setting{}, 0))
	}
}

func editsOfAll(candidates []reduction.Candidate) (edits []rewrite.Edit) {
	for _, c := range candidates {
		edits = append(edits, c.Edits...)
	}
	return edits
}

// The flags give the graph more values than it keeps, and the loop's counter must not be among those that go.
func TestAnArrayThatALoopFillsIsDeadBefore(t *testing.T) {
	d := draftOf(t, prelude+`P { byte a[2], i; bit f0, f1, f2, f3, f4, f5, f6;
		do
		:: f0 = 1 :: f1 = 1 :: f2 = 1 :: f3 = 1 :: f4 = 1 :: f5 = 1 :: f6 = 1
		:: f0 && f1 && f2 && f3 && f4 && f5 && f6
		:: for (i : 0 .. 1) { a[i] = g }; c!a[0] + a[1]
		od } Q { do :: c?g; assert(g < 9); g = 1 od }`)
	found := Reset.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, reduction.Setting{})
	if text := string(applied(t, Reset, d, reduction.Setting{}, found...).Bytes()); !strings.Contains(text, "a[1] = 0") {
		t.Errorf("the array is not cleared:\n%s", text)
	}
}
