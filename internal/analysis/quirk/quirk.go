// Package quirk finds where Spin rejects a program, departs from the semantics of package machine,
// or answers by the order of its search or by undefined C. Nothing that chanopt shows of such a
// program need be true of Spin. It errs only by finding too much.
package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Effect says what Spin makes of a place.
type Effect uint8

// The effects.
const (
	Rejects  Effect = iota // Spin, the C compiler or the verifier refuses the model: there is no verdict
	Misreads               // Spin's verdict may differ from the language's, either way
	Misses                 // Spin may miss an error, but those that it reports are real
	Varies                 // the older Spin may have another verdict than the newer, which chanopt follows
	RunsC                  // Spin runs embedded C, which chanopt never does
)

// Finding is one place where Spin cannot be followed.
type Finding struct {
	At     source.Span
	Reason string // a clause, with the cure
	Effect Effect
	// Property is the only one that is affected; nil if any may be.
	Property *model.Property
	// Channel, if set, is a rendezvous without which all would be well.
	Channel *model.Channel
	// Searched is set if the harm depends on values, and package verify looks for it as it searches.
	Searched bool
	// Conflates is set if Spin takes every step rightly, and errs only by taking different states for one.
	Conflates bool
	// Possible is set if the analysis may only have failed to rule the harm out.
	Possible bool

	needs need
	// rendezvous, if set, returns the channel that brings the harm about under a structure, or nil.
	rendezvous func(structure.Structure) *model.Channel
	// long, if set, are channels of which one must hold more than one message.
	long []*model.Channel
}

// need is the fact about the whole model that a finding waits for.
type need uint8

const (
	nothing need = iota
	anyRendezvous
	anyHint
)

// Quirks are the findings in one program, under every structure. They are immutable.
type Quirks struct {
	// Reorders is set if Spin's reduction may run some step ahead of another process.
	Reorders bool

	survey   *flow.Survey
	program  *model.Program
	started  []*model.Proctype // those that may ever have a process
	findings []Finding
}

func newQuirks(s *flow.Survey) *Quirks {
	return &Quirks{survey: s, program: s.Program, started: slices.DeleteFunc(slices.Clone(s.Program.Proctypes), func(t *model.Proctype) bool {
		return s.Complete && !slices.ContainsFunc(s.Instances, func(in *flow.Instance) bool { return in.Type == t })
	})}
}

// Of examines the program of a survey, which need not be complete.
func Of(s *flow.Survey) *Quirks {
	q := newQuirks(s)
	for _, c := range s.Program.Caveats {
		f := Finding{At: c.Span, Reason: c.Reason, Effect: Misreads}
		switch {
		case c.OlderOnly:
			f.Effect = Varies
		case c.Refused:
			f.Effect = Rejects
		case c.WithRendezvous:
			f.needs = anyRendezvous
		}
		q.add(f)
	}
	bounds := ranges.Anywhere(s)
	q.findEmbeddedC()
	q.findLimits()
	q.findLostClaims()
	q.findBarsToRendezvous()
	q.findLooseQueries()
	q.findWrongUndoing(bounds)
	q.findUncheckedFields()
	q.findMissingChannels()
	q.findWrongResets()
	q.findUnstored()
	q.findMaskedBits()
	q.findOpenHandshakes()
	q.findEndlessHandovers()
	for _, property := range s.Program.Properties {
		if c := property.Caveat; c != nil {
			q.add(Finding{At: c.Span, Reason: c.Reason, Effect: map[bool]Effect{true: Rejects, false: Misreads}[c.Refused], Property: property})
		}
		q.findInnerAccept(property)
		q.findMovedMarks(property)
		q.findPolledRendezvous(property)
		q.findWaitingFaults(property, bounds)
	}
	q.findHaste()
	return q
}

func (q *Quirks) add(f Finding) { q.findings = append(q.findings, f) }

// Under returns the findings under a structure (nil for the declared one) that bear on every
// property, or on one of those given.
func (q *Quirks) Under(s structure.Structure, properties ...*model.Property) []Finding {
	if s == nil {
		s = q.survey.Machine.Options.Structure
	}
	some := amongThese(structure.Channels(q.program))(s)
	hinted := q.program.HasHints()
	var found []Finding
	for _, f := range q.findings {
		if !f.bearsOn(s, properties) || f.needs == anyHint && !hinted {
			continue
		}
		if f.needs == anyRendezvous {
			f.Channel = some
		} else if f.rendezvous != nil {
			f.Channel = f.rendezvous(s)
		}
		if f.Channel != nil || f.needs != anyRendezvous && f.rendezvous == nil {
			found = append(found, f)
		}
	}
	return found
}

// AgainstRendezvous returns what would be found if the model had any rendezvous, or nil.
func (q *Quirks) AgainstRendezvous(properties ...*model.Property) *Finding {
	return q.waitingFor(anyRendezvous, q.survey.Machine.Options.Structure, properties)
}

// AgainstHints returns what would be found under a structure if the model had any xr or xs, or nil.
func AgainstHints(survey *flow.Survey, s structure.Structure, properties ...*model.Property) *Finding {
	q := newQuirks(survey)
	q.findLooseQueries()
	return q.waitingFor(anyHint, s, properties)
}

func (q *Quirks) waitingFor(fact need, s structure.Structure, properties []*model.Property) *Finding {
	for _, f := range q.findings {
		if f.needs == fact && f.bearsOn(s, properties) {
			return &f
		}
	}
	return nil
}

func (f *Finding) bearsOn(s structure.Structure, properties []*model.Property) bool {
	return (f.Property == nil || slices.Contains(properties, f.Property)) &&
		(f.long == nil || slices.ContainsFunc(f.long, func(c *model.Channel) bool { return s.Capacity(c.ID) > 1 }))
}

// amongThese returns a search for a rendezvous among some channels.
func amongThese(channels []*model.Channel) func(structure.Structure) *model.Channel {
	return func(s structure.Structure) *model.Channel {
		if i := slices.IndexFunc(channels, func(c *model.Channel) bool { return s.Capacity(c.ID) == 0 }); i >= 0 {
			return channels[i]
		}
		return nil
	}
}

// locality is how Spin sorts the statements if it merges all that it can.
func (q *Quirks) locality(exclusive imitate.Exclusive) *imitate.Locality {
	return imitate.NewLocality(q.program, exclusive, false)
}

func quoted(at source.Span) string { return "`" + at.Expanded() + "`" }

// eachExpr visits each expression of a property, and with nil each of a process.
func (q *Quirks) eachExpr(visit func(*model.Expr, *model.Property)) {
	for _, t := range q.started {
		t.Walk(func(x *model.Expr) { visit(x, nil) })
	}
	for _, property := range q.program.Properties {
		property.Walk(func(x *model.Expr) { visit(x, property) })
	}
}
