package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// standIn is the name in a command of a model that has none which Spin could be given.
const standIn = "MODEL.pml"

// isPlain reports whether Spin can be given a word, which it hands to a shell and copies into C.
func isPlain(word string) bool { return engine.IsShellWord(word) && !strings.Contains(word, "%") }

// ownFlags returns the flags with which Spin reads the user's own file as the recommended model, if there are any such.
func (s *suggestion) ownFlags() (macros []string, possible bool) {
	f := s.flags
	for _, define := range f.Defines {
		macros = append(macros, "-D"+define)
	}
	for _, name := range f.Undefines {
		macros = append(macros, "-U"+name)
	}
	if f.ExplicitSemicolons {
		macros = append(macros, "-o7")
	}
	return macros, (!s.Alters() || f.write || f.diff) && s.path != "-" && len(f.IncludeDirs)+len(f.Formulas)+len(f.ClaimFiles) == 0 &&
		!slices.ContainsFunc(macros, func(word string) bool { return !isPlain(word) })
}

// target returns the file that holds the recommended model, or will, and the flags that it needs.
func (s *suggestion) target() (file string, macros []string) {
	file = cmp.Or(s.file, s.flags.output)
	if own, possible := s.ownFlags(); file == "" && possible {
		file, macros = s.path, own
	} else if file == "" {
		file = s.smallName() + ".pml"
	}
	switch file = filepath.ToSlash(file); {
	case file == "-", !isPlain(strings.ReplaceAll(file, " ", "_")): // Spin puts it in double quotes
		return standIn, macros
	case strings.HasPrefix(file, "-"):
		return "./" + file, macros
	}
	return file, macros
}

func (s *suggestion) spinCommand(c result.Check, fair bool) string {
	file, macros := s.target()
	return c.Command(file, fair, macros...)
}

func (s *suggestion) verifyCommand(properties ...string) string {
	file, macros := s.target()
	words := slices.Concat([]string{"verify", file}, macros, []string{"--property", strings.Join(properties, ",")})
	if s.Asked.Fairness == prove.FairOnly {
		words = append(words, "--fair")
	}
	if s.Asked.Lossy {
		words = append(words, "--lossy")
	}
	return commandLine(words...)
}

// step is a row of the next step.
type step struct {
	result.Check
	of *suggestion
}

var outlookTones = map[result.Outlook]report.Tone{
	result.Finishes: report.Good, result.Errs: report.Good, result.Likely: report.Good, result.Open: report.Caution, result.Unlikely: report.Bad,
}

// steps makes one of the searches for deadlock and assertions where they are expected to be the same.
func (s *suggestion) steps() []step {
	var steps []step
	for _, m := range s.models() {
		for _, c := range m.Next.Checks {
			if last := len(steps) - 1; last >= 0 && steps[last].of == m && steps[last].Property == "deadlock" && c.Property == "assertions" &&
				m.Next.Prospect(c) == m.Next.Prospect(steps[last].Check) && c.Flags[len(c.Flags)-1] == "-E" {
				steps[last].Property, steps[last].Flags = "deadlock, assertions", c.Flags[:len(c.Flags)-1]
			} else {
				steps = append(steps, step{c, m})
			}
		}
	}
	return steps
}

// nextSections shows the first searches in full, and on a terminal only counts the others.
func (s *suggestion) nextSections(whole bool) []report.Section {
	const shown = 3
	if s.isRefuted() || s.models()[0].Next == nil {
		return nil
	}
	section, steps := report.Section{Title: "The next step"}, s.steps()
	if s.flags.diff && !s.flags.write && s.Alters() {
		section.Title += ", once the diff is applied"
	}
	var rest []step
	if !whole && len(steps) > shown+1 {
		steps, rest = steps[:shown], steps[shown:]
	}
	for _, st := range steps {
		section.AddToned(outlookTones[st.Outlook], st.Property, st.of.Next.Prospect(st.Check))
		section.Add("", st.of.spinCommand(st.Check, false))
	}
	if rest != nil {
		section.Add(fmt.Sprint(len(rest), " more"), outlooksOf(rest)+"; "+cmp.Or(s.index, "--json")+" has each command")
	}
	if file, _ := s.models()[0].target(); file == standIn {
		section.Add("", "Save the model as "+standIn+", or under another name that is safe in a shell: Spin hands it to one.")
	}
	return []report.Section{section, s.verifySection(), s.bulkSection()}
}

func outlooksOf(steps []step) string {
	counts := map[report.Tone]int{}
	for _, st := range steps {
		counts[outlookTones[st.Outlook]]++
	}
	var parts []string
	for i, tone := range []report.Tone{report.Good, report.Caution, report.Bad} {
		if counts[tone] > 0 {
			parts = append(parts, fmt.Sprint(counts[tone], []string{" likely to finish", " in doubt", " unlikely to finish"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}

func (s *suggestion) verifySection() report.Section {
	section := report.Section{Title: "Settled without Spin, by a short run of verify"}
	for _, m := range s.models() {
		for _, verdict := range []verify.Verdict{verify.Fails, verify.Holds} {
			var names []string
			for _, c := range m.Next.Checks {
				if c.Verified == verdict {
					names = append(names, c.Property)
				}
			}
			if names != nil {
				section.AddToned(verdictTones[verdict], string(verdict), m.verifyCommand(names...))
			}
		}
	}
	return section
}

// bulkSection is about the first model that is big.
func (s *suggestion) bulkSection() (section report.Section) {
	at := slices.IndexFunc(s.models(), func(m *suggestion) bool { return len(m.Next.Bulk) > 0 })
	if at < 0 {
		return section
	}
	m := s.models()[at]
	section.Title = fmt.Sprintf("What makes %s big, in a sample of %s", cmp.Or(m.file, "it"), counted(m.Next.Samples, "state"))
	for _, p := range m.Next.Bulk {
		what := map[string]string{"variable": "value", "channel": "content", "proctype": "combination"}[p.Kind]
		values := counted(p.Values, what)
		if p.Kind == "proctype" {
			values += " of locations"
		}
		section.Add(p.Kind, p.Name, values, place(p.At))
	}
	return section
}

type nextStepJSON struct {
	Checks  []checkJSON `json:"checks"`
	Memory  int64       `json:"memory"`
	Bulk    []partJSON  `json:"bulk,omitempty"`
	Samples int         `json:"samples,omitempty"`
}

type checkJSON struct {
	Property      string         `json:"property"`
	Command       string         `json:"command"`
	Flags         []string       `json:"flags"`
	FairCommand   string         `json:"fair_command,omitempty"`
	Outlook       result.Outlook `json:"outlook"`
	Summary       string         `json:"summary"`
	States        int64          `json:"states,omitempty"`
	Bytes         int64          `json:"bytes,omitempty"`
	Depth         int64          `json:"depth,omitempty"`
	Verdict       verify.Verdict `json:"verdict,omitempty"`
	VerifyCommand string         `json:"verify_command,omitempty"`
}

type partJSON struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Values int    `json:"values"`
	placeJSON
}

func (s *suggestion) nextJSON() *nextStepJSON {
	if s.Next == nil || s.parts != nil {
		return nil
	}
	j := &nextStepJSON{Memory: s.Next.Memory, Samples: s.Next.Samples}
	for _, c := range s.Next.Checks {
		one := checkJSON{
			Property: c.Property, Command: s.spinCommand(c, false), Flags: c.Flags, Outlook: c.Outlook, Summary: s.Next.Prospect(c),
			States: c.States, Bytes: c.Memory, Depth: c.Depth, Verdict: c.Verified,
		}
		if c.FairFlags != nil {
			one.FairCommand = s.spinCommand(c, true)
		}
		if c.Verified != "" {
			one.VerifyCommand = s.verifyCommand(c.Property)
		}
		j.Checks = append(j.Checks, one)
	}
	for _, p := range s.Next.Bulk {
		j.Bulk = append(j.Bulk, partJSON{p.Kind, p.Name, p.Values, newPlaceJSON(p.At)})
	}
	return j
}
