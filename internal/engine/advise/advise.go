package advise

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/pan"
)

// search is the state of one call of Suggest.
type search struct {
	Options
	ctx      context.Context
	original *version
	// baseline is what the recommendation must beat: the original, less any xr or xs that has to go.
	baseline *version
	// best is the recommendation so far. Every step to it has been proved on its text.
	best *version
	// rival is the best of another line of search, while best is that of this one.
	rival *version
	// undoubted is the last version that rests on no doubt which has been put off.
	undoubted *version
	judge     *judge
	// rounds is the effort of each proof. promising says that a proof failed for want of more.
	rounds    int
	promising bool
	meters    meters
	// errsSoon is set if Spin soon finds a deadlock, which it is asked for.
	errsSoon bool
	// curtailed is set once the model has been found too small for a longer search.
	curtailed bool
	// hurried is set once a stage has been cut short to leave time for the others.
	hurried bool
	// culprit is the property that stopped a proof last, and is likeliest to stop the next.
	culprit string
	trials  trials
	// exhausted is, by reduction, the last version in which more effort would find no more.
	exhausted map[reduction.Prover]*version
	// abandoned are the kinds that are not worth the effort that their proofs have asked for.
	abandoned map[Kind]bool
	turns     map[Kind]int // in which a kind was made
	// fair are the properties that each step must keep under weak fairness. keepsSteps is set while there may yet be some.
	fair       []string
	keepsSteps bool
	notes      notes
	afterPhase func()
}

// Suggest searches until it is done or the context ends, and returns the best that it has proved.
// The error is for options that do not fit the model.
func Suggest(ctx context.Context, draft *rewrite.Draft, options Options) (*Advice, error) {
	return suggest(ctx, draft, options, pan.Result{})
}

// suggest is spared a count of the model if that is known.
func suggest(ctx context.Context, draft *rewrite.Draft, options Options, counted pan.Result) (*Advice, error) {
	if err := checkOptions(draft.Program, options); err != nil {
		return nil, err
	}
	s, err := newSearch(ctx, draft, options)
	if err != nil {
		return &Advice{Result: draft, Answers: unchanged(options.Properties), CutShort: true}, nil // running out of time is an answer
	}
	defer s.close()
	s.judge.safety.Know(s.judge.ctx, draft.Program, counted)
	s.run()
	s.keepOnlyIfBetter()
	return s.advice(), nil
}

// newSearch fails only if the context ends.
func newSearch(ctx context.Context, draft *rewrite.Draft, options Options) (*search, error) {
	original, err := newVersion(ctx, draft)
	if err != nil {
		return nil, err
	}
	original.Keep, original.Model.Lineage = options.Keep, prove.NewLineage()
	searches, estimates := divideMemory(ctx)
	return &search{
		Options: options, ctx: searches, judge: newJudge(estimates, options),
		original: original, baseline: original, best: original, culprit: deadlock,
		meters: newMeters(), exhausted: map[reduction.Prover]*version{}, abandoned: map[Kind]bool{}, turns: map[Kind]int{}, afterPhase: func() {},
	}, nil
}

func (s *search) close() {
	s.trials.close()
	s.judge.close()
}

func (s *search) run() {
	m := s.original.Model
	s.notes.obstacle = prove.Unsupported(s.ctx, m, s.Lossy, s.Properties...)
	if s.notes.obstacle == nil && !slices.Equal(s.Properties, []string{"assertions"}) {
		s.notes.obstacle = m.Undefined(s.ctx, s.Lossy)
	}
	if s.notes.obstacle != nil || !s.removeBadHints() {
		return
	}
	s.limitEffort()
	if hearing := m.HearsFairness(s.ctx, s.Properties); len(hearing) > 0 && s.Fairness != prove.UnfairOnly {
		s.improveUnderFairness(hearing)
	} else {
		s.improve()
	}
}

func checkOptions(p *model.Program, options Options) error {
	if len(p.Startup) == 0 {
		return errors.New("the model starts no process")
	}
	for _, name := range options.Properties {
		if !slices.ContainsFunc(p.Properties, func(property *model.Property) bool { return property.Name == name }) {
			return fmt.Errorf("the model has no property %q", name)
		}
	}
	for _, kind := range options.Only {
		if !slices.Contains(AllKinds(), kind) {
			var names []string
			for _, known := range AllKinds() {
				names = append(names, string(known))
			}
			return fmt.Errorf("%q is no kind of alteration: the kinds are %s", kind, strings.Join(names, ", "))
		}
	}
	return checkKeep(p, options.Keep)
}

func (s *search) allows(kind Kind) bool { return s.Only == nil || slices.Contains(s.Only, kind) }

func (s *search) advice() *Advice {
	best := s.best
	a := &Advice{
		Alterations: best.sortedAlterations(), Answers: s.answers(), Result: best.Draft, Final: best.Model, Kept: best.Keep, Steps: best.steps,
		Original: s.original.Model, Unstructured: s.original.Model, Structured: s.original.Model,
	}
	if best.structured != nil {
		a.Unstructured, a.Structured = best.unstructured, best.structured
	}
	a.CutShort = s.hurried || s.ctx.Err() != nil
	a.Gain = s.judge.gain(s.original, best)
	a.Counted, a.DeadlocksSoon = s.judge.safety.Counted(best.Model.Program), s.errsSoon
	if a.TradeOffs = s.notes.tradeOffs; !s.Hunt {
		a.TradeOffs = append(a.TradeOffs, s.tradeOffs()...)
	}
	cycles := slices.ContainsFunc(s.original.Model.Properties(s.Properties), func(p *model.Property) bool { return p.NeedsCycleSearch() })
	a.FairNeedsNoReduce = cycles && s.Fairness != prove.UnfairOnly &&
		imitate.HasRendezvous(best.Model.Program, nil) && !imitate.HasRendezvous(s.original.Model.Program, nil)
	a.Rejected, a.Doubtful, a.Untouched = s.rejected(), s.notMade(s.notes.doubtful), s.untouched()
	return a
}
