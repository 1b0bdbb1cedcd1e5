package cost

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/pan"
)

// countMemory is the most that one count may hold. Beyond it, samples decide.
const countMemory = 256 << 20

// subject is one model, with a search for each property at hand.
type subject struct{ searches []*search }

// search is what is known of one of Spin's searches.
type search struct {
	name    string // of the property; empty for the search for deadlocks and assertions
	system  *pan.System
	counter *pan.Counter // nil unless a count is under way
	counted pan.Result
	stuck   bool // the count has run out of memory
	sampler *sampler
}

func newSearch(name string, system *pan.System) *search {
	return &search{name: name, system: system, sampler: newSampler(system)}
}

func newSubject(ctx context.Context, p *model.Program, o Options) (*subject, error) {
	s := &subject{}
	run := pan.Options{Fair: o.Fair, Lossy: o.Lossy}
	safety := false
	for _, property := range p.Properties {
		if o.Properties != nil && !slices.Contains(o.Properties, property.Name) {
			continue
		}
		if property.Kind == model.Deadlock || property.Kind == model.Assertions || property.Kind == model.Trace {
			safety = true
			continue
		}
		// A claim that has no automaton is sized by the model alone.
		if system, err := pan.NewSystem(ctx, p, property, run); err == nil {
			s.searches = append(s.searches, newSearch(property.Name, system))
		} else {
			safety = true
		}
	}
	if safety || len(s.searches) == 0 {
		system, err := pan.NewSystem(ctx, p, nil, run)
		if err != nil {
			return nil, err
		}
		s.searches = append(s.searches, newSearch("", system))
	}
	return s, ctx.Err()
}

func (s *subject) release() {
	for _, search := range s.searches {
		search.release()
	}
}

func (s *search) release() {
	s.closeCounter()
	s.sampler.release()
}

func (s *search) closeCounter() {
	if s.counter != nil {
		s.counter.Close()
		s.counter = nil
	}
}

// share is the part of an effort that each search gets.
func (s *subject) share(effort int64) int64 { return max(effort/int64(len(s.searches)), 1) }

func (s *subject) count(ctx context.Context, effort int64) error {
	return inParallel(s.searches, func(search *search) error {
		if search.sampler.fitted > 0 {
			if low, _ := search.sampler.size.bounds(); low > 2*float64(s.share(effort)) {
				return nil // the count would not finish
			}
		}
		return search.count(ctx, s.share(effort))
	})
}

func (s *search) count(ctx context.Context, limit int64) error {
	if s.counted.Complete || s.counted.States > limit || s.stuck {
		return nil
	}
	if s.counter == nil {
		s.counter = s.system.NewCounter(budget.WithMemory(ctx, countMemory))
	}
	result, err := s.counter.Run(ctx, limit)
	if result.States >= s.counted.States {
		s.counted = result
	}
	if _, full := errors.AsType[*budget.OutOfMemoryError](err); full {
		s.stuck, err = true, nil
	}
	if result.Complete || s.stuck {
		s.closeCounter()
	}
	return err
}

func (s *subject) sample(ctx context.Context, effort int64) error {
	return inParallel(s.searches, func(search *search) error {
		if search.counted.Complete {
			search.release()
			return nil
		}
		return search.sampler.run(ctx, s.share(effort))
	})
}

// countTo is count, whatever the samples say.
func (s *subject) countTo(ctx context.Context, effort int64) error {
	return inParallel(s.searches, func(search *search) error { return search.count(ctx, s.share(effort)) })
}

// pass counts each search until it has more than so many times the other's states, where that one is complete.
func (s *subject) pass(ctx context.Context, other *subject, times float64) error {
	return inParallel(s.searches, func(search *search) error {
		if theirs := other.named(search.name); theirs != nil && theirs.counted.Complete {
			return search.count(ctx, int64(times*float64(theirs.counted.States)))
		}
		return nil
	})
}

func (s *subject) isCounted() bool {
	return !slices.ContainsFunc(s.searches, func(search *search) bool { return !search.counted.Complete })
}

func (s *subject) named(name string) *search {
	if i := slices.IndexFunc(s.searches, func(search *search) bool { return search.name == name }); i >= 0 {
		return s.searches[i]
	}
	return nil
}

// counts is the estimate without the samples.
func (s *subject) counts() Estimate {
	sum := Estimate{Exact: true}
	for _, search := range s.searches {
		sum.Counted, sum.Exact = sum.Counted+search.counted.States, sum.Exact && search.counted.Complete
		sum.Bytes = max(sum.Bytes, search.counted.Bytes)
	}
	sum.States, sum.Low = float64(sum.Counted), float64(sum.Counted)
	return sum
}

func (s *subject) estimate() Estimate {
	sum := s.counts()
	sum.States, sum.Low = 0, 0
	for _, search := range s.searches {
		size := search.size()
		low, _ := size.bounds()
		sum.States, sum.Low = sum.States+size.states(), sum.Low+max(low, float64(search.counted.States))
	}
	return sum
}

func (s *subject) size() size {
	var sum size
	for _, search := range s.searches {
		sum = sum.plus(search.size())
	}
	return sum
}

func (s *search) size() size {
	counted := float64(s.counted.States)
	if s.counted.Complete {
		return exactly(counted)
	}
	return s.sampler.size.atLeast(counted)
}

// alike reports whether each search has as many states as the other's, or the very same walks.
func (s *subject) alike(other *subject) bool {
	return len(s.searches) == len(other.searches) && !slices.ContainsFunc(s.searches, func(ours *search) bool {
		switch theirs := other.named(ours.name); {
		case theirs == nil || ours.counted.Complete != theirs.counted.Complete:
			return true
		case ours.counted.Complete:
			return ours.counted.States != theirs.counted.States
		default:
			return !ours.sampler.alike(theirs.sampler)
		}
	})
}

// losesASearch reports whether one search is larger than the other's, whatever their sums are.
func (s *subject) losesASearch(other *subject) bool {
	return slices.ContainsFunc(s.searches, func(ours *search) bool {
		theirs := other.named(ours.name)
		return theirs != nil && (theirs.counted.Complete && ours.counted.States > theirs.counted.States || theirs.size().below(ours.size()))
	})
}
