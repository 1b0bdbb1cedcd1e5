package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// violations are those of one property, the first included.
type violations struct {
	found   []verify.Result
	written []*trailJSON // likewise; nil where none is
	// cutShort says why there may be more, though fewer were found than asked for.
	cutShort string
}

// findViolations gives each property that fails a like share of the rest of the budget.
func (v *verification) findViolations(ctx context.Context, o verify.Options) {
	v.violations = make([]violations, len(v.results))
	var failing []int
	for i, r := range v.results {
		if r.Trail != nil {
			failing = append(failing, i)
		}
	}
	for n, i := range failing {
		own, first := &v.violations[i], v.results[i].Result
		if v.flags.errors > 1 {
			share, cancel := budget.WithShare(ctx, 1, len(failing)-n)
			own.found, own.cutShort = v.model.MoreViolations(share, v.properties[i], first, o, v.flags.errors-1)
			cancel()
		}
		own.found = append([]verify.Result{first}, own.found...)
		own.written = make([]*trailJSON, len(own.found))
	}
}

// writeTrails writes the first violation, and under --errors the others too, each with its number before the file's ending.
func (a *app) writeTrails(v *verification) (err error) {
	name, number := v.flags.trail, 0
	if name == "" {
		return nil
	}
	for i, own := range v.violations {
		for n, r := range own.found {
			path, ending := name, filepath.Ext(name)
			if number++; number > 1 && v.flags.errors == 1 {
				return err
			} else if number > 1 {
				path = fmt.Sprint(strings.TrimSuffix(name, ending), ".", number, ending)
			}
			if written, unwritten := writeTrail(path, v.model, &v.flags.propertyFlags, v.properties[i], r); unwritten == nil {
				own.written[n] = written
			} else {
				err = errors.Join(err, unwritten)
			}
		}
	}
	if number == 0 {
		a.stderr.printf("chanopt: there is no violation, so %s is not written\n", printableLines(name))
	}
	return err
}

// errorsNote says what the search for more violations of a property has found, or is "".
func (v *verification) errorsNote(property int) string {
	own := v.violations[property]
	note := "1 violation"
	if len(own.found) > 1 {
		note = counted(len(own.found), "violation") + " that differ in their cause"
	}
	switch {
	case v.flags.errors == 1 || own.found == nil:
		return ""
	case own.cutShort != "":
		return note + "; there may be more: " + own.cutShort
	case len(own.found) < v.flags.errors:
		return note + "; no other was found"
	}
	return note
}

func (v *verification) violationSections() (sections []report.Section) {
	for i, own := range v.violations {
		for n, r := range own.found {
			title := "A violation of " + v.properties[i].Name
			if len(own.found) > 1 {
				title = fmt.Sprintf("Violation %d of %s (%s)", n+1, v.properties[i].Name, r.Reason)
			}
			sections = append(append(sections, violationSections(title, r.Trail, v.flags.messages)...), trailSection(own.written[n]))
		}
	}
	return sections
}

type violationJSON struct {
	Reason string     `json:"reason"`
	Run    *runJSON   `json:"run"`
	Trail  *trailJSON `json:"trail,omitempty"`
}

// addViolations fills in all that a property's JSON says of them.
func (v *verification) addViolations(j *verdictJSON, property int) {
	own := v.violations[property]
	for n, r := range own.found {
		if run := newViolationJSON(r.Trail, v.flags.messages); n == 0 {
			j.Run, j.Trail, j.MayBeMore = run, own.written[n], own.cutShort
		} else {
			j.More = append(j.More, violationJSON{r.Reason, run, own.written[n]})
		}
	}
}
