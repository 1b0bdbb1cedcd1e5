package soundness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/proof/prove"
)

// Campaign judges pairs, seed by seed, and counts.
type Campaign struct {
	// OnTrial, if set, is given each pair that was judged.
	OnTrial func(*Trial)

	Pairs, Varied, Differing     int // judged; of those, variations; of those judged, not preserved for some property
	Invalid, TooLarge, NoVerdict int // not judged
	// Sampled counts the pairs that were asked everything. The shares are of those.
	Sampled                int
	Properties, WholePairs Shares
	Checked                int // pairs whose analyses were held against real execution
	Failures               []Failure
	// The certificates of right answers that were accepted, of wrong ones that were rejected, and of right ones that were rejected.
	Certified, Caught int
	Uncertified       []Failure
}

// Static stands in Shares.Proved for any method but verdict.
const Static prove.Method = "fits, reorder or effect"

// Failure is a wrong answer or a panic, with the pair shrunk.
type Failure struct {
	Seed uint64
	Pair Pair
	What string
}

func (f Failure) String() string { return fmt.Sprintf("seed %d: %s\n%s", f.Seed, f.What, f.Pair) }

const (
	// variations is how many edits follow a pair.
	variations = 5
	// sampled is the n of "one seed in n is asked everything". The pairs of the others are asked only
	// what could make fits, reorder or effect give a wrong answer, which is several times cheaper.
	sampled = 20
)

// Run judges the pair of a seed. If reorder proves something of it, variations follow, each of the
// last pair that preserved every property.
func (c *Campaign) Run(ctx context.Context, seed uint64) {
	g := NewGenerator(seed)
	p := g.Pair()
	if t := c.judge(ctx, seed, p); t == nil || !t.isReorderable(ctx) {
		return
	}
	for range variations {
		varied := g.Vary(p)
		if varied == p {
			continue
		}
		if t := c.judge(ctx, seed, varied); t != nil {
			if c.Varied++; !t.Differs() {
				p = varied
			}
		}
	}
}

// isReorderable reports whether the two sides differ in their states, and reorder proves that they
// have the same deadlocks, which is where its rules matter.
func (t *Trial) isReorderable(ctx context.Context) bool {
	if len(t.spaces[0].states) == len(t.spaces[1].states) || t.ownDeadlock != [2]bool{} {
		return false
	}
	r := t.request
	r.Methods, r.Properties, r.Rounds = []prove.Method{prove.Reorder}, r.Properties[:1], rounds
	answers, err := prove.Compare(ctx, r)
	return err == nil && answers[0].Result.Proved()
}

// judge returns nil if the pair cannot be judged, or is a failure.
func (c *Campaign) judge(ctx context.Context, seed uint64, p Pair) *Trial {
	t, err := NewSharpTrial(ctx, p)
	proved := map[prove.Method][]bool{}
	for _, q := range Questions() {
		if q.Traps = seed%sampled != 0; err != nil || q.Traps && q.Method == prove.Verdict {
			continue
		}
		var j Judgement
		if j, err = t.Ask(ctx, q); j.Wrong != "" {
			failure := ShrinkWrong(ctx, t.Pair, q)
			failure.Seed = seed
			c.Failures = append(c.Failures, failure)
			return nil
		}
		if !q.OnlyGains && !q.Traps {
			proved[q.Method] = j.Proved
		}
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		c.TooLarge++
	case errors.Is(err, ErrNoVerdict):
		c.NoVerdict++
	case err != nil:
		c.Invalid++
	default:
		c.count(t, proved)
		return t
	}
	return nil
}

func (c *Campaign) count(t *Trial, proved map[prove.Method][]bool) {
	if c.Pairs++; t.Differs() {
		c.Differing++
	}
	if c.OnTrial != nil {
		c.OnTrial(t)
	}
	if len(proved) == 0 {
		return
	}
	static := make([]bool, len(t.truths))
	for i := range static {
		static[i] = proved[prove.Fits][i] || proved[prove.Reorder][i] || proved[prove.Effect][i]
	}
	proved[Static] = static
	c.Sampled++
	c.Properties.add(t.truths, proved)
	whole := map[prove.Method][]bool{}
	for method, by := range proved {
		whole[method] = []bool{!slices.Contains(by, false)}
	}
	if !t.Differs() {
		c.WholePairs.add([]truth{{}}, whole)
	}
}

// Shares counts what is truly preserved, and how much of it each method proves.
type Shares struct {
	Preserved int
	Proved    map[prove.Method]int
}

func (s *Shares) add(truths []truth, proved map[prove.Method][]bool) {
	if s.Proved == nil {
		s.Proved = map[prove.Method]int{}
	}
	for i, truth := range truths {
		if !truth.preserved() {
			continue
		}
		s.Preserved++
		for method, by := range proved {
			if by[i] {
				s.Proved[method]++
			}
		}
	}
}

func (s Shares) percent(method prove.Method) float64 {
	return 100 * float64(s.Proved[method]) / float64(max(s.Preserved, 1))
}

// ShrinkWrong shrinks a pair on which a question gets a wrong answer.
func ShrinkWrong(ctx context.Context, p Pair, q Question) Failure {
	wrong := func(p Pair) string {
		t, err := NewTrial(ctx, p)
		if err != nil {
			return ""
		}
		j, _ := t.Ask(ctx, q)
		return j.Wrong
	}
	p = Shrink(p, func(p Pair) bool { return wrong(p) != "" })
	return Failure{Pair: p, What: wrong(p)}
}

func (c *Campaign) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d pairs judged (%d variations, %d not preserved for some property), %d failures\n", c.Pairs, c.Varied, c.Differing, len(c.Failures))
	fmt.Fprintf(&text, "not judged: %d invalid, %d too large, %d without a verdict\n", c.Invalid, c.TooLarge, c.NoVerdict)
	fmt.Fprintf(&text, "%d had their analyses checked, and %d were asked everything\n", c.Checked, c.Sampled)
	fmt.Fprintf(&text, "certificates: %d accepted and %d rejected of right answers; %d of wrong ones rejected\n", c.Certified, len(c.Uncertified), c.Caught)
	fmt.Fprintf(&text, "share proved of their %d preserved properties, and of the %d that preserve all:\n", c.Properties.Preserved, c.WholePairs.Preserved)
	for _, method := range append(prove.AllMethods(), Static) {
		fmt.Fprintf(&text, "  %5.1f%%  %5.1f%%  %s\n", c.Properties.percent(method), c.WholePairs.percent(method), method)
	}
	return text.String()
}

// Check holds the static analyses and the stubborn sets of a pair against real execution, and
// records a failure if they are refuted.
func (c *Campaign) Check(ctx context.Context, seed uint64, t *Trial) {
	refuted := func(p Pair) error {
		t, err := explored(ctx, p)
		if err != nil {
			return nil //nolint:nilerr // a pair that cannot be explored refutes nothing
		}
		if err := t.CheckFootprints(ctx); err != nil {
			return err
		}
		_, err = t.CheckStubbornSets(0)
		return err
	}
	if c.Checked++; refuted(t.Pair) != nil {
		p := Shrink(t.Pair, func(p Pair) bool { return refuted(p) != nil })
		c.Failures = append(c.Failures, Failure{seed, p, refuted(p).Error()})
	}
}
