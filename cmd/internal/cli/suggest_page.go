package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

const huntNotice = "This model is for finding bugs. Every violation in it is real, but a pass proves nothing."

// page returns the answer in words. A report has more than a terminal.
func (s *suggestion) page(whole bool) *report.Page {
	page := &report.Page{Title: s.Model.Name(), Summary: counted(len(s.Asked.Properties), "property") + s.flags.assumptions()}
	if s.topology != nil {
		page.Summary = topologySize(s.topology) + ", " + page.Summary
	}
	page.Add(s.warningSection())
	rows := mostRows
	if whole {
		rows = math.MaxInt
	}
	switch {
	case s.parts != nil:
		page.Add(s.folderSection())
	case !s.Alters():
		page.Add(report.Section{Note: s.nothingText()}, shortened(rejectionSection("Why each channel stays", s.Untouched), rows))
	}
	if s.parts != nil && whole && s.Alters() {
		page.Add(report.Section{Note: "The rest of this page is about the model for all the properties together."})
	}
	if s.Alters() && (s.parts == nil || whole) {
		page.Add(s.recommendedSections(whole)...)
	}
	if s.parts == nil || whole {
		page.Add(
			shortened(alterationSection("Proved, but left out because the gain is in doubt", s.Doubtful), rows),
			shortened(rejectionSection("Rejected", s.Rejected), rows),
		)
	}
	page.Add(s.tradeOffSection())
	page.Add(s.nextSections(whole)...)
	page.Add(s.confirmationSections()...)
	if whole && s.Alters() {
		page.Add(rejectionSection("Left as they are", s.Untouched), proofSection(s.Answers), exampleSection(s.evidence.names, s.evidence.example))
	} else if !whole {
		page.Add(s.patchSection(), report.Section{Note: s.lastWord()})
	}
	return page
}

// mostRows is how much a terminal shows of what was not done.
const mostRows = 5

func shortened(s report.Section, rows int) report.Section {
	if more := len(s.Rows) - rows; more > 1 {
		s.Rows = s.Rows[:rows]
		s.AddToned(report.Faint, fmt.Sprintf("and %d more, which --json and --report have", more))
	}
	return s
}

func (s *suggestion) recommendedSections(whole bool) []report.Section {
	ofMessages := func(a result.Alteration) bool { return a.OfStatements }
	structure := alterationSection("Alterations of structure", slices.DeleteFunc(slices.Clone(s.Alterations), ofMessages))
	structure.Evident = true
	messages := alterationSection("Edits to statements", slices.DeleteFunc(slices.Clone(s.Alterations), func(a result.Alteration) bool { return !ofMessages(a) }))
	gain := report.Section{Title: "The gain", Evident: true}
	if states, known := s.evidence.messageStates(); known && states[0] != states[1] {
		gain.Add("message states", grouped(states[0])+" -> "+grouped(states[1]))
	}
	if gain.Add("states in Spin", gainText(s.Gain)); whole {
		gain.Bars = s.charts()
	}
	sections := []report.Section{structure, messages, answerSection(s.Answers), gain}
	if s.FairNeedsNoReduce {
		sections = append(sections, report.Section{Note: result.NoReduceNotice})
	}
	return sections
}

func (s *suggestion) nothingText() string {
	if s.CutShort {
		return "Nothing was proved before the budget ran out. Try a larger --timeout or --max-memory, or fewer properties."
	}
	return "Nothing to recommend: no smaller model was proved."
}

func (s *suggestion) warningSection() report.Section {
	section := report.Section{Title: "Warnings", Evident: true}
	if s.flags.hunt && slices.ContainsFunc(s.models(), func(m *suggestion) bool { return m.Alters() }) {
		section.AddToned(report.Bad, "WARNING", huntNotice)
	}
	if left := s.Unproved(); s.flags.diff && len(left) > 0 {
		section.AddToned(report.Bad, "WARNING", "The diff is not proved for "+strings.Join(left, ", ")+", whose verdict it may change.")
	}
	var told []string
	for _, m := range s.models() {
		for _, a := range m.Alterations {
			// One about an xr or xs is about its place, and any other about the whole model.
			key := a.Warning
			if a.Removes {
				key += place(a.At)
			}
			if a.Warning != "" && !slices.Contains(told, key) {
				told = append(told, key)
				section.AddToned(report.Bad, "WARNING", a.Warning, place(a.At))
			}
		}
	}
	return section
}

func alterationSection(title string, alterations []result.Alteration) report.Section {
	s := report.Section{Title: title}
	hasDetail := slices.ContainsFunc(alterations, func(a result.Alteration) bool { return a.Detail != "" })
	for _, a := range alterations {
		if a.OfStatements {
			s.AddToned(report.Strong, string(a.Kind), place(a.At), editText(a))
			continue
		}
		cells := []string{string(a.Kind), a.Summary}
		if hasDetail {
			cells = append(cells, a.Detail)
		}
		s.AddToned(report.Strong, append(cells, place(a.At))...)
	}
	return s
}

// editText is too long for a column, and so comes last.
func editText(a result.Alteration) string {
	text := a.Summary
	if a.Detail != "" {
		text += ": " + a.Detail
	}
	if a.Gain > 0 {
		text += " (about " + timesFewer(a.Gain) + " states)"
	}
	return text
}

func rejectionSection(title string, rejections []result.Rejection) report.Section {
	s := report.Section{Title: title}
	for _, r := range rejections {
		text := r.Reason
		if at := place(r.At); at != "" {
			text += " (" + at + ")"
		}
		s.Add(text)
	}
	return s
}

func gainText(g result.Gain) string {
	switch {
	case g.OnlyBytes:
		return fmt.Sprintf("no fewer; each takes %d bytes in place of %d (estimate)", g.BytesAfter, g.BytesBefore)
	case g.Ratio == 0 && g.ExactAfter:
		return "now " + grouped(g.StatesAfter) + " (estimate); the original's were not counted"
	case g.Ratio == 0:
		return "the gain could not be estimated"
	case g.ExactBefore && g.ExactAfter:
		return fmt.Sprintf("%s -> %s, %s (estimate)", grouped(g.StatesBefore), grouped(g.StatesAfter), timesFewer(g.Ratio))
	case g.AtLeast:
		return "at least " + timesFewer(g.Ratio) + " (estimate)"
	case g.ExactAfter:
		return "now " + grouped(g.StatesAfter) + ", perhaps " + timesFewer(g.Ratio) + " (estimate); the original's were only sampled"
	}
	return "about " + timesFewer(g.Ratio) + " (estimate)"
}

func (s *suggestion) charts() []report.Chart {
	var charts []report.Chart
	if g := s.Gain; g.Ratio > 0 {
		charts = append(charts, report.Chart{Title: "States in Spin (estimate)", Bars: []report.Bar{
			{Label: "before", Value: 1, Text: "100%"}, {Label: "after", Value: 1 / g.Ratio, Text: "about " + engine.Rounded(100/g.Ratio) + "%"},
		}})
	}
	if g := s.Gain; g.BytesBefore > 0 && g.BytesAfter > 0 {
		charts = append(charts, countChart("Bytes in a state (estimate)", "before", "after", [2]int{g.BytesBefore, g.BytesAfter}))
	}
	if states, known := s.evidence.messageStates(); known {
		charts = append(charts, countChart("Message states", "before", "after", states))
	}
	return charts
}

func (s *suggestion) tradeOffSection() report.Section {
	section, folder := report.Section{Title: "Trade-offs"}, ""
	tell := func(text, command string) {
		section.Add(text)
		section.AddToned(report.Strong, "  "+command)
	}
	gain := func(t result.TradeOff) string {
		if t.Ratio > 0 {
			return "about " + timesFewer(t.Ratio) + " states again (estimate)"
		}
		return "a smaller model, of unknown size"
	}
	for _, t := range s.TradeOffs {
		switch folder = cmp.Or(folder, s.folderCommand(t)); {
		case t.Unfair:
			tell("Weak fairness, for "+t.Property+", stands in the way of "+gain(t)+". If you never run pan -f:", s.tradeOffCommand(t))
		case s.parts != nil:
		case t.AmongOthers:
			section.Add("For " + t.Others[len(t.Others)-1] + " alone, more edits (" + kindsOf(t.Alterations) + ") give " + gain(t) + ".")
		default:
			tell(t.Property+" alone stands in the way of "+gain(t)+". For the other properties:", s.tradeOffCommand(t))
		}
	}
	if folder != "" {
		tell("To write a model for each property:", folder)
	}
	if t := s.InACopy; t != nil {
		tell("Left out, as they discard some of what you wrote or print: "+kindsOf(t.Alterations)+". In a copy they give "+gain(*t)+":", s.writeCommand())
	}
	return section
}

func (s *suggestion) tradeOffCommand(t result.TradeOff) string {
	if t.Unfair && s.parts != nil {
		return s.command(s.flags.selection(s.Model), prove.UnfairOnly, s.flags.output)
	} else if t.Unfair {
		return s.command(s.flags.selection(s.Model), prove.UnfairOnly, s.smallName()+".pml")
	}
	return s.command(t.Others, s.Asked.Fairness, s.smallName()+".pml")
}

// folderCommand is "" if a model for each property would not get round the trade-off, or has been written.
func (s *suggestion) folderCommand(t result.TradeOff) string {
	if t.Unfair || s.parts != nil {
		return ""
	}
	return s.command(s.flags.selection(s.Model), s.Asked.Fairness, s.smallName()+"/")
}

func (s *suggestion) writeCommand() string {
	return s.command(s.flags.selection(s.Model), s.Asked.Fairness, s.smallName()+".pml")
}

// smallName is proposed for what is written, with an ending.
func (s *suggestion) smallName() string {
	if s.path == "-" {
		return "small"
	}
	return strings.TrimSuffix(s.path, filepath.Ext(s.path)) + ".small"
}

// command returns the command line that writes the model for these properties.
func (s *suggestion) command(properties []string, fairness prove.Fairness, output string) string {
	f, words := s.flags, []string{"suggest", s.path}
	each := func(flag string, values []string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	each("-D", f.Defines)
	each("-U", f.Undefines)
	each("-I", f.IncludeDirs)
	if f.ExplicitSemicolons {
		words = append(words, "--explicit-semicolons")
	}
	// A property from outside is always checked, so it is left out by not giving it.
	outsiders := f.outsiders(s.Model)
	if properties == nil || !slices.ContainsFunc(outsiders, func(name string) bool { return !slices.Contains(properties, name) }) {
		each("--ltl", f.Formulas)
		each("--never", f.ClaimFiles)
	}
	each("--property", slices.DeleteFunc(slices.Clone(properties), func(name string) bool { return slices.Contains(outsiders, name) }))
	each("--only", f.only)
	each("--keep", f.keep)
	for i, set := range []bool{fairness == prove.FairOnly, fairness == prove.UnfairOnly, f.lossy, f.hunt} {
		if set {
			words = append(words, []string{"--fair", "--fair=false", "--lossy", "--hunt"}[i])
		}
	}
	if f.timeout != defaultTimeout {
		words = append(words, "--timeout", f.timeout.String())
	}
	if f.memory != defaultMemory {
		words = append(words, "--max-memory", strings.ReplaceAll(f.memory.String(), " ", ""))
	}
	return commandLine(append(words, "-o", output)...)
}

// patchSection says how to apply a diff that patch -p0 or git apply would not take as it is.
func (s *suggestion) patchSection() report.Section {
	section := report.Section{Title: "The diff"}
	if folder := s.patch.Folder; folder != "" {
		section.Add("Its paths start at " + folder + ". Pipe it into one of:")
		section.AddToned(report.Strong, "  "+engine.ShellLine("patch", "-p0", "-d", folder))
		section.AddToned(report.Strong, "  "+engine.ShellLine("git", "-C", folder, "apply"))
	}
	return section
}

func (s *suggestion) lastWord() string {
	words := ""
	if slices.ContainsFunc(s.models(), func(m *suggestion) bool { return m.CutShort && (m.Alters() || s.parts != nil) }) {
		words = "The budget ran out: this is the best that was proved so far. "
	}
	_, runsAsItIs := s.ownFlags()
	switch f := s.flags; {
	case s.index != "":
		return words + "Wrote " + counted(len(s.parts), "model") + ", and " + s.index + " with Spin's command for each property."
	case len(s.written) > 0 && !s.Alters():
		return "Wrote " + strings.Join(s.written, ", ") + ", unaltered."
	case len(s.written) > 0 && (runsAsItIs || f.output != ""):
		return words + "Wrote " + strings.Join(s.written, ", ") + "."
	case len(s.written) > 0:
		words += "Wrote " + strings.Join(s.written, ", ") + ". "
	case runsAsItIs || s.isRefuted() || f.output != "":
		return strings.TrimSpace(words)
	}
	if !s.Alters() || s.flags.write || s.flags.diff {
		return words + "Write the file for Spin with: " + s.writeCommand()
	}
	return words + "Write it with: " + s.writeCommand()
}

func (s *suggestion) line() fileAnswer {
	if s.isRefuted() {
		return fileAnswer{"BUG", report.Bad, refutedNotice, s.json()}
	}
	note := ""
	if s.CutShort {
		note = "; the budget ran out"
	}
	if !s.Alters() {
		return fileAnswer{"kept", report.Plain, "nothing to recommend" + note, s.json()}
	}
	for _, row := range s.warningSection().Rows {
		note += "; WARNING: " + row.Cells[1]
	}
	return fileAnswer{"smaller", report.Good, kindsOf(s.Alterations) + "; states in Spin: " + gainText(s.Gain) + note, s.json()}
}
