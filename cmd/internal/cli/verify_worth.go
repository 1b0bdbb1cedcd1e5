package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// vacuity says why a property holds vacuously, or is "".
func (v *verification) vacuity(property int) string {
	if v.worth == nil {
		return ""
	}
	return v.worth.Vacuous[property]
}

// omissionJSON is a part of the coverage that was not computed.
type omissionJSON struct {
	What     string `json:"what"` // unreached, stuck or vacuity
	Property string `json:"property,omitempty"`
	Reason   string `json:"reason"`
}

func (v *verification) omissions() (all []omissionJSON) {
	add := func(what, property string, err error) {
		switch short := errors.Is(err, verify.ErrMaxStates) || errors.Is(err, context.DeadlineExceeded); {
		case short && !v.flags.coverage:
			all = append(all, omissionJSON{what, property, "a short search was not enough; --coverage gives it the rest of the budget"})
		case err != nil:
			all = append(all, omissionJSON{what, property, budget.Reason(err)})
		}
	}
	add("unreached", "", v.worth.UnreachedErr)
	add("stuck", "", v.worth.StuckErr)
	for i, err := range v.worth.VacuityErr {
		add("vacuity", v.properties[i].Name, err)
	}
	return all
}

// worthSections show what the runs leave undone, and what is not known of that.
func (v *verification) worthSections() []report.Section {
	w := v.worth
	if w == nil {
		return nil
	}
	stuck := report.Section{Title: "Can be stuck for good, while other processes go on"}
	folded(&stuck, len(w.Stuck), "place", func(i int) {
		at := w.Stuck[i]
		stuck.AddToned(report.Caution, at.Instance, place(at.Span), at.Text, calledAt(at.Span))
	})
	var statements []verify.Unreached
	var endless []string
	for _, u := range w.Unreached {
		if u.End {
			endless = append(endless, u.Proctype)
		} else {
			statements = append(statements, u)
		}
	}
	unreached := report.Section{Title: "Never reached"}
	folded(&unreached, len(statements), "statement", func(i int) {
		u := statements[i]
		unreached.Add(u.Proctype, place(u.Span), u.Text, calledAt(u.Span))
	})
	switch {
	case statements != nil && endless != nil:
		unreached.Add("the end of " + someOf(endless))
	case endless != nil:
		unreached.Note, unreached.Evident = "Every statement is reached, but for the end of "+someOf(endless)+".", true
	case statements == nil && w.UnreachedErr == nil:
		unreached.Note, unreached.Evident = "Every statement is reached.", true
	}
	return []report.Section{stuck, unreached, v.omissionSection()}
}

func (v *verification) omissionSection() report.Section {
	s, omissions := report.Section{Title: "Not computed"}, v.omissions()
	for len(omissions) > 0 {
		reason := omissions[0].Reason
		var parts, properties []string
		omissions = slices.DeleteFunc(omissions, func(o omissionJSON) bool {
			switch {
			case o.Reason != reason:
			case o.Property != "":
				properties = append(properties, o.Property)
			default:
				parts = append(parts, map[string]string{"unreached": "unreached statements", "stuck": "stuck processes"}[o.What])
			}
			return o.Reason == reason
		})
		if properties != nil {
			parts = append(parts, "the vacuity of "+someOf(properties))
		}
		s.Add(strings.Join(parts, ", ") + ": " + reason)
	}
	return s
}

// worthJSON has a list only if it is known to be whole, or has something in it.
type worthJSON struct {
	Unreached   []unreachedJSON `json:"unreached,omitzero"`
	Stuck       []standingJSON  `json:"stuck,omitzero"`
	NotComputed []omissionJSON  `json:"not_computed,omitempty"`
}

type unreachedJSON struct {
	Proctype  string `json:"proctype"`
	Statement string `json:"statement"`
	placeJSON
	Calls []callJSON `json:"calls,omitempty"`
}

func (v *verification) worthJSON() *worthJSON {
	w := v.worth
	if w == nil {
		return nil
	}
	j := &worthJSON{NotComputed: v.omissions()}
	for _, u := range w.Unreached {
		j.Unreached = append(j.Unreached, unreachedJSON{u.Proctype, u.Text, newPlaceJSON(u.Span), newCallsJSON(u.Span)})
	}
	for _, at := range w.Stuck {
		j.Stuck = append(j.Stuck, standingJSON{at.Instance, at.Text, newPlaceJSON(at.Span), newCallsJSON(at.Span)})
	}
	if w.UnreachedErr == nil {
		j.Unreached = orEmpty(j.Unreached)
	}
	if w.StuckSought && w.StuckErr == nil {
		j.Stuck = orEmpty(j.Stuck)
	}
	return j
}
