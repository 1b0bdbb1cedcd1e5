package advise

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/cost"
)

func (s *search) hintOptions() hints.Options {
	return hints.Options{Properties: s.required(), Fair: s.fair != nil, Lossy: s.Lossy}
}

// removeBadHints takes out every xr and xs that could change a verdict, for nothing can be proved
// of Spin's answers while one is there. It reports whether the search can go on.
func (s *search) removeBadHints() bool {
	problems := hints.Check(s.best.Model.Survey, s.hintOptions())
	if len(problems) == 0 {
		return true
	}
	s.notes.obstacle = &prove.Stop{Cause: "nothing can be proved while this stands: " + problems[0].Reason, At: problems[0].Hint.Span}
	if !s.allows(Exclusive) {
		return false
	}
	s.rounds = 1
	// One hint can be safe only thanks to another. Those that are merely in doubt may stay only in a model that is left as it is.
	doubtful := !slices.ContainsFunc(problems, func(p hints.Problem) bool { return p.Kind != hints.Unproved })
	for ; len(problems) > 0; problems = hints.Check(s.best.Model.Survey, s.hintOptions()) {
		if !s.remove(problems) {
			s.best = s.original
			return false
		}
	}
	if s.best.droppedDoubtfulHints = doubtful; !doubtful {
		s.baseline, s.notes.obstacle = s.best, nil
	}
	return true
}

// remove makes the best version one without the hints. Hints change no behaviour, and the proof says so of the text.
func (s *search) remove(problems []hints.Problem) bool {
	v, err := s.undeclared(s.best, problems, true)
	if err != nil || v.Draft.Writable() != nil {
		return false
	}
	answers, f := s.step(s.setting(), nil, s.best, v, func(o reduction.Setting) ([]prove.Answer, *reduction.Failure) {
		r := o.Request(s.best.Model)
		r.Candidate, r.SkipHints = v.Model, [2]bool{true, true}
		return reduction.Outcome(prove.Compare(s.ctx, r))
	})
	if f != nil {
		return false
	}
	v.steps[len(v.steps)-1].DropsHints = true
	for i := range answers {
		answers[i].Result = prove.Preserved // of the model's behaviour, which is all that can be asked of one with a bad hint
		answers[i].Reason = "the model behaves as before, and Spin's reduction no longer rests on an xr or xs that it should not trust"
	}
	v.record(answers)
	s.best = v
	return true
}

func (s *search) undeclared(v *version, problems []hints.Problem, warn bool) (*version, error) {
	var gone []*model.Hint
	var made []Alteration
	for _, p := range problems {
		a := s.alteration(v, Exclusive, v.Model.Survey.DeclaredAt(p.Hint.Channel))
		a.Removes, a.At = true, s.inOriginal(p.Hint.Span, a.At)
		a.Summary = "remove " + hints.Keyword(p.Hint.Send) + " " + p.Hint.Channel.Span.Expanded() + " from " + p.Proctype.Name
		if warn {
			a.Warning = hintWarning(p)
		}
		gone, made = append(gone, p.Hint), append(made, a)
	}
	edits, err := rewrite.Undeclare(v.Draft, gone)
	if err != nil {
		return nil, err
	}
	return v.edited(s.ctx, edits, made...)
}

func hintWarning(p hints.Problem) string {
	what := "this " + hints.Keyword(p.Hint.Send)
	switch {
	case p.Kind == hints.Illegal:
		what = "Spin rejects " + what
	case p.Kind == hints.Wrong && p.Certain:
		what += " is wrong"
	case p.Kind == hints.Wrong:
		what += " may be wrong"
	case p.Kind == hints.Unsafe:
		what += " is unsafe, and can make Spin miss an error"
	default:
		what += " could not be proved"
	}
	return what + ": " + p.Reason
}

// withoutSpoiltHints removes the hints that an alteration has made wrong.
func (s *search) withoutSpoiltHints(v *version) (*version, error) {
	if problems := hints.Check(v.Model.Survey, s.hintOptions()); len(problems) > 0 {
		return s.undeclared(v, problems, false)
	}
	return v, nil
}

// withHints returns the version with every xr and xs that is safe and that Spin can use; v itself if there is none.
func (s *search) withHints(v *version) *version {
	if !s.allows(Exclusive) {
		return v
	}
	survey := v.Model.Survey
	offers := slices.DeleteFunc(hints.Opportunities(survey, s.hintOptions()), func(o hints.Opportunity) bool {
		return !o.Gains || v.Keep.Proctype(o.Proctype) || slices.ContainsFunc(survey.DeclaredAt(o.Channel), v.Keep.Channel)
	})
	edits, err := rewrite.Declare(v.Draft, survey, offers)
	if err != nil {
		offers = slices.DeleteFunc(offers, func(o hints.Opportunity) bool {
			_, err := rewrite.Declare(v.Draft, survey, []hints.Opportunity{o})
			return err != nil
		})
		edits, err = rewrite.Declare(v.Draft, survey, offers)
	}
	if err != nil || len(edits) == 0 {
		return v
	}
	hinted, err := v.edited(s.ctx, edits, s.describeHints(v, offers)...)
	if err != nil || len(hints.Check(hinted.Model.Survey, s.hintOptions())) > 0 {
		return v
	}
	return hinted
}

// describeHints makes one alteration of the offers of each proctype.
func (s *search) describeHints(v *version, offers []hints.Opportunity) []Alteration {
	var made []Alteration
	for len(offers) > 0 {
		t := offers[0].Proctype
		var words []string
		var channels []*model.Channel
		for ; len(offers) > 0 && offers[0].Proctype == t; offers = offers[1:] {
			words = append(words, hints.Keyword(offers[0].Send)+" "+offers[0].Text)
			channels = append(channels, v.Model.Survey.DeclaredAt(offers[0].Channel)...)
		}
		a := s.alteration(v, Exclusive, channels)
		a.Summary, a.Detail, a.At = strings.Join(words, ", "), "in "+t.Name, t.Span
		for _, original := range s.original.Model.Program.Proctypes {
			if original.Name == t.Name {
				a.At = original.Span
			}
		}
		made = append(made, a)
	}
	return made
}

// dropIdleHints takes back the hints that this stage added, if the structure does as well without.
func (st *stage) dropIdleHints() {
	plain := st.unhinted
	if plain == nil || plain.Model == st.best.Model || plain.Model == st.from.Model {
		return
	}
	if c := st.judge.glance(st.best, plain); c.Verdict != cost.Better && c.Verdict != cost.Doubtful && st.proveText(st.from, plain) == nil {
		plain.ratio = st.best.ratio * c.Ratio
		st.best = plain
	}
}
