package cli

import (
	"fmt"
	"strings"

	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/report"
	"github.com/chanopt/chanopt/internal/verify"
)

var verdictTones = map[verify.Verdict]report.Tone{verify.Holds: report.Good, verify.Fails: report.Bad, verify.Unknown: report.Caution}

func (v *verification) page(f *verifyFlags) *report.Page {
	page := &report.Page{Title: v.model.Name(), Summary: counted(len(v.properties), "property") + f.assumptions()}
	var verdicts report.Section
	for i, r := range v.results {
		verdicts.AddToned(verdictTones[r.Verdict], string(r.Verdict), v.properties[i].Name, counted(r.States, "state"), r.Reason)
		if r.Unmerged != "" {
			verdicts.Add("", fmt.Sprintf("without Spin's merging of statements (spin -o3) the verdict is: %s", r.Unmerged))
		}
		if f.search.value == string(verify.Random) && r.Verdict == verify.Fails {
			verdicts.Add("", fmt.Sprintf("to repeat it: --search random --seed %d --jobs 1", r.Seed))
		}
	}
	page.Add(verdicts)
	for i, r := range v.results {
		if r.Trail != nil {
			page.Add(runSection("How "+v.properties[i].Name+" fails", r.Trail))
			if v.properties[i].Kind == model.Deadlock {
				page.Add(stuckSection(r.Trail))
			}
		}
	}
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
		}
	}
	return fileAnswer{string(verdict), verdictTones[verdict], strings.Join(names, ", ") + reason, v.json()}
}

type verificationJSON struct {
	File       string        `json:"file"`
	Properties []verdictJSON `json:"properties"`
	Warnings   []warningJSON `json:"warnings,omitempty"`
}

type verdictJSON struct {
	Name        string         `json:"name"`
	Verdict     verify.Verdict `json:"verdict"`
	States      int64          `json:"states"`
	Transitions int64          `json:"transitions"`
	Bytes       int64          `json:"bytes"`
	Reason      string         `json:"reason,omitempty"`
	Unmerged    verify.Verdict `json:"unmerged,omitempty"`
	Seed        uint64         `json:"seed,omitempty"`
	Omission    float64        `json:"omission,omitempty"`
	Run         *runJSON       `json:"run,omitempty"`
}

type warningJSON struct {
	Message string `json:"message"`
	placeJSON
}

func (v *verification) json() verificationJSON {
	j := verificationJSON{File: v.model.Name()}
	for i, r := range v.results {
		j.Properties = append(j.Properties, verdictJSON{
			v.properties[i].Name, r.Verdict, r.States, r.Transitions, r.Bytes, r.Reason, r.Unmerged, r.Seed, r.Omission, newRunJSON("", r.Trail, 0),
		})
	}
	for _, p := range v.badHints {
		j.Warnings = append(j.Warnings, warningJSON{hintWarning(p), newPlaceJSON(p.Hint.Span)})
	}
	return j
}
