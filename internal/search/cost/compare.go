package cost

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Verdict says how one model compares with another.
type Verdict uint8

// The verdicts.
const (
	Doubtful   Verdict = iota
	Better             // fewer states
	Worse              // more states, or as many and longer ones
	Same               // as many states, as long
	FewerBytes         // as many states, and shorter ones
)

func (v Verdict) String() string {
	return [...]string{"doubtful", "better", "worse", "same", "fewer bytes"}[v]
}

// Comparison is how a compares with b.
type Comparison struct {
	Verdict Verdict
	Ratio   float64 // the states of a over those of b, as estimated: below 1 if a is smaller
	Counted bool    // the verdict rests on counts, and not on samples
	A, B    Estimate
}

// Count is Compare by counts alone, and is doubtful if neither ends within the effort. The larger
// model is counted only until it has clearly more states, so the ratio may be nearer to 1 than is true.
func (e *Estimator) Count(ctx context.Context, a, b *model.Program, effort int64) (Comparison, error) {
	first, second, err := e.both(ctx, a, b)
	if err != nil {
		return Comparison{}, err
	}
	for i, level := range levels(effort) {
		if i > 0 && (first.isCounted() || second.isCounted()) {
			break
		}
		if err := inParallel(slices.Compact([]*subject{first, second}), func(s *subject) error { return s.countTo(ctx, level) }); err != nil {
			return Comparison{}, err
		}
	}
	if err := errors.Join(first.pass(ctx, second, margin), second.pass(ctx, first, margin)); err != nil {
		return Comparison{}, err
	}
	c := Comparison{A: first.counts(), B: second.counts()}
	c.Ratio = c.A.States / c.B.States
	switch {
	case c.A.Exact && c.A.Counted < c.B.Counted:
		c.Verdict = Better
	case c.B.Exact && c.B.Counted < c.A.Counted:
		c.Verdict = Worse
	case c.A.Exact && c.B.Exact:
		c.Verdict = byBytes(c.A.Bytes, c.B.Bytes)
	default:
		return Comparison{}, nil
	}
	c.Counted = true
	return c, nil
}

// margin is how far Count goes on past the smaller model, so that a slight difference is known as such.
const margin = 1.1

// Compare says whether Spin would store less for a than for b. It stops as soon as it knows.
func (e *Estimator) Compare(ctx context.Context, a, b *model.Program, effort int64) (Comparison, error) {
	first, second, err := e.both(ctx, a, b)
	if err != nil {
		return Comparison{}, err
	}
	// Most candidates are smaller than a model that has been counted, and then need no samples.
	if err := first.pass(ctx, second, 1); err != nil {
		return Comparison{}, err
	} else if first.isCounted() && second.isCounted() {
		return compare(first, second), nil
	}
	both := slices.Compact([]*subject{first, second})
	var c Comparison
	for _, level := range levels(effort) {
		err := inParallel(both, func(s *subject) error {
			if err := s.count(ctx, level); err != nil {
				return err
			}
			return s.sample(ctx, min(level, e.MostSteps))
		})
		if err == nil {
			err = errors.Join(first.pass(ctx, second, 1), second.pass(ctx, first, 1))
		}
		if err != nil {
			return Comparison{}, err
		}
		c = compare(first, second)
		tooShort := first.alike(second) && level < QuickEffort // for walks to show a rare difference
		if c.Verdict != Doubtful && !tooShort || c.A.Exact && c.B.Exact {
			break
		}
	}
	return c, nil
}

func (e *Estimator) both(ctx context.Context, a, b *model.Program) (first, second *subject, err error) {
	if first, err = e.subject(ctx, a); err == nil {
		second, err = e.subject(ctx, b)
	}
	return first, second, err
}

func compare(a, b *subject) Comparison {
	c := Comparison{A: a.estimate(), B: b.estimate()}
	c.Ratio = c.A.States / c.B.States
	fewer, more := c.A.Exact && c.A.Counted < c.B.Counted, c.B.Exact && c.B.Counted < c.A.Counted
	c.Counted = fewer || more || c.A.Exact && c.B.Exact
	switch {
	case a.alike(b):
		c.Verdict, c.Ratio = byBytes(c.A.Bytes, c.B.Bytes), 1
	case (fewer || !c.Counted && a.size().below(b.size())) && !a.losesASearch(b):
		c.Verdict = Better
	case more || !c.Counted && b.size().below(a.size()):
		c.Verdict = Worse
	}
	return c
}

func byBytes(a, b int) Verdict {
	switch {
	case a < b:
		return FewerBytes
	case a > b:
		return Worse
	}
	return Same
}
