package cli

import (
	"fmt"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/search/verify"
)

var verdictTones = map[verify.Verdict]report.Tone{verify.Holds: report.Good, verify.Fails: report.Bad, verify.Unknown: report.Caution}

func (v *verification) page(f *verifyFlags) *report.Page {
	page := &report.Page{Title: v.model.Name(), Summary: counted(len(v.properties), "property") + f.assumptions()}
	var verdicts report.Section
	for i, r := range v.results {
		verdicts.AddToned(verdictTones[r.Verdict], string(r.Verdict), v.properties[i].Name, counted(r.States, "state"), r.Reason)
		if kinds := r.Edited.Kinds; kinds != nil {
			verdicts.Add("", "searched after these proved edits: "+strings.Join(engine.Converted[string](kinds), ", "))
		}
		if c := coverageOf(r); c != nil {
			verdicts.Add("", c.String())
		}
		if why := v.vacuity(i); why != "" {
			verdicts.Add("", "but vacuously: "+why)
		}
		if note := v.errorsNote(i); note != "" {
			verdicts.Add("", note)
		}
		if r.Assertion != nil {
			verdicts.Add("", assertionNote(r.Assertion))
		}
		if r.Unmerged != "" {
			verdicts.Add("", fmt.Sprintf("without Spin's merging of statements (spin -o3) the verdict is: %s", r.Unmerged))
		}
		if f.search.value == string(verify.Random) && r.Verdict == verify.Fails {
			verdicts.Add("", fmt.Sprintf("to repeat it: --search random --seed %d --jobs 1", r.Seed))
		}
	}
	page.Add(verdicts)
	page.Add(v.violationSections()...)
	page.Add(v.worthSections()...)
	return page
}

func (v *verification) line() fileAnswer {
	verdict := v.verdict()
	var names []string
	reason := ""
	for i, r := range v.results {
		if r.Verdict == verdict {
			names = append(names, v.properties[i].Name)
			if verdict == verify.Unknown && reason == "" {
				reason = ": " + r.Reason
			}
			if v.vacuity(i) != "" {
				names[len(names)-1] += " (vacuously)"
			}
			if r.Assertion != nil && reason == "" {
				reason = "; " + assertionNote(r.Assertion)
			}
		}
	}
	return fileAnswer{string(verdict), verdictTones[verdict], strings.Join(names, ", ") + reason, v.json()}
}

func assertionNote(r *verify.Result) string {
	if r.Verdict == verify.Fails {
		return "but Spin's search for it reports an error, which is of the property assertions: " + r.Reason
	}
	return "Spin's search for it also checks the assertions, which are not settled: see --property assertions"
}
