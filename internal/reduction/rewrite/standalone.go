package rewrite

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

const headerOpening = "/* Written by chanopt.\n"

var earlierHeader = regexp.MustCompile(`^` + regexp.QuoteMeta(headerOpening) + `(?: \*(?: .*)?\n)* \*/\n`)

// Standalone returns the model as one file that Spin runs from any folder with no flags, under a
// comment with the header's lines. The formulas and never claims named in without become comments.
//
// The result is read again from its bytes, and must be the draft less those claims. If the text means
// something else once its files are joined, it is written with its macros expanded.
func Standalone(d *Draft, header []string, without ...string) (*Draft, error) {
	keep := func(property string) bool { return !slices.Contains(without, property) }
	alone, err := d.standalone(flatten, func(s source.Span) string { return s.Outermost().Text() }, header, keep)
	// A claim that cannot be taken out of the user's text is better kept.
	if err != nil && len(without) == 0 {
		alone, err = d.standalone(expand, source.Span.Expanded, header, keep)
	}
	return alone, err
}

func (d *Draft) standalone(join func(*Draft) (*source.File, error), spell func(source.Span) string, header []string, keep func(string) bool) (*Draft, error) {
	if d.Options.Halt != nil {
		if err := d.Options.Halt(); err != nil {
			return nil, err
		}
	}
	whole, err := join(d)
	if err == nil && d.Tree.ReadWith.ExplicitSemicolons {
		whole, err = withoutContinuations(whole)
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(claimsOf(d.Tree, d.Program), func(c claim) bool { return !c.given() && !keep(c.name) }) {
		if whole, err = d.withoutClaims(whole, keep); err != nil {
			return nil, err
		}
	}
	edits := d.keepingLines(whole, []source.Edit{{End: len(earlierHeader.FindString(whole.Text)), New: headerComment(header)}})
	if formulas := givenFormulas(d, keep, spell); formulas != "" {
		edits = append(edits, appendix(whole, formulas))
	}
	saved, err := whole.Apply(edits)
	if err != nil {
		return nil, err
	}
	alone, err := d.readAlone(saved)
	if err != nil {
		return nil, err
	}
	return alone, sameModel(d, alone, keep)
}

// readAlone reads a text with no flags, and in a folder that holds nothing.
func (d *Draft) readAlone(saved []byte) (*Draft, error) {
	tree, program, err := load.Text(filepath.Join(os.DevNull, "written.pml"), string(saved), load.Options{Alone: true, Halt: d.Options.Halt})
	return NewDraft(tree, program, load.Options{}), err
}

// Bytes returns the main file as it would be saved.
func (d *Draft) Bytes() []byte { return d.Tree.Main.Original }

func headerComment(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := headerOpening
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		text += strings.TrimRight(" * "+defused(printable(line)), " ") + "\n"
	}
	return text + " */\n"
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// appendix adds text after the end of a file, on lines of its own.
func appendix(file *source.File, text string) source.Edit {
	return source.Edit{Start: len(file.Text), End: len(file.Text), New: lineCloser(file.Text) + "\n" + text}
}

// lineCloser returns what must follow a text so that more of it starts on a new line.
func lineCloser(text string) string {
	closer := ""
	if text != "" && !strings.HasSuffix(text, "\n") {
		closer = "\n"
	}
	if strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(text, "\n"), blanks), `\`) {
		closer += "\n"
	}
	return closer
}

// flattener puts the text of each included file in the place of its #include.
type flattener struct {
	*Draft
	given     map[string]bool // by -D
	seen      map[*source.File]bool
	undefined map[string]bool
}

// flatten returns the main file with its flags, its includes and the files of claims written in.
func flatten(d *Draft) (*source.File, error) {
	f := &flattener{Draft: d, given: map[string]bool{}, seen: map[*source.File]bool{}, undefined: map[string]bool{}}
	main, readings := d.Tree.Main.ForSpin(), d.readings()
	top := len(earlierHeader.FindString(main.Text))
	edits := []source.Edit{{Start: top, End: top, New: d.guardOfCopy() + f.flags()}}
	for _, e := range f.edits(readings[0]) {
		edits = append(edits, e.Edit)
	}
	edits = d.keepingLines(main, edits)
	for _, claims := range readings[1:] {
		edits = append(edits, appendix(main, f.text(claims)))
	}
	saved, err := main.Apply(edits)
	return source.NewFile(main.Name, saved), err
}

// flags returns the directives that stand for -D and -U. They give way to a later flag, which the
// guard refuses if the model is altered.
func (f *flattener) flags() string {
	var text strings.Builder
	for _, name := range flagged(f.Options) {
		if m := givenMacro(f.Tree, name); m != nil {
			f.given[name] = true
			if isPredefined(name) {
				text.WriteString("#undef " + name + "\n")
			}
			text.WriteString("#ifndef " + name + "\n" + m.Directive.Text() + lineCloser(m.Directive.Text()) + "#endif\n")
		} else if isPredefined(name) {
			text.WriteString("#undef " + name + "\n")
		}
	}
	return text.String()
}

func (f *flattener) edits(r *reading) []Edit {
	f.seen[r.file] = true
	var edits []Edit
	for i, d := range r.directives {
		included, obeyed := r.included[i]
		switch {
		case obeyed:
			edits = append(edits, f.include(d, included)...)
		case d.name == "pragma" && d.rest == "once":
			edits = append(edits, Replace(d.Range, "/* "+defused(d.Text())+" */"))
		case d.name == "undef":
			f.undefined[d.macro()] = true
		case d.name == "define" && f.given[d.macro()] && !isSkipped(f.Tree, d.Range):
			// The model's own definition wins, as it does over -D, but gcc would warn of it.
			edits = append(edits, Insert(r.file, d.Start, "#undef "+d.macro()+"\n"))
		}
	}
	return edits
}

// include keeps the comments on the line of a directive, and puts the file's text below it.
func (f *flattener) include(d directive, included *reading) []Edit {
	code := d.Range
	code.End = d.Start + len(strings.TrimRight(codeOf(d.Text()), blanks))
	if included == nil || f.isSpent(included) {
		return []Edit{Replace(code, "/* "+defused(code.Text())+": see above */")}
	}
	text := f.text(included) + "/* end of " + defused(printable(filepath.Base(included.file.Name))) + " */"
	return []Edit{Replace(code, "/* "+defused(code.Text())+" */"), Insert(d.File, d.End, "\n"+text)}
}

// isSpent reports whether the guard of a file keeps all of it out.
func (f *flattener) isSpent(r *reading) bool {
	if !f.seen[r.file] {
		return false
	}
	guard := r.guard(f.Tree)
	return guard != "" && !f.undefined[guard]
}

func (f *flattener) text(r *reading) string {
	var edits []source.Edit
	for _, e := range f.edits(r) {
		edits = append(edits, e.Edit)
	}
	text := ""
	if f.countsLines() {
		text = lineDirective(1)
	}
	saved, _ := source.NewFile(r.file.Name, []byte(r.file.Text)).Apply(f.keepingLines(r.file, edits)) // each edit is of a line of its own
	text += string(saved)
	return text + lineCloser(text)
}

// expand returns what the preprocessor makes of the model and its files of claims.
func expand(d *Draft) (*source.File, error) {
	o, budget := d.Tree.ReadWith, &preprocess.Budget{}
	p := preprocess.New(preprocess.Options{Defines: o.Defines, Undefines: o.Undefines, IncludeDirs: o.IncludeDirs, Overlay: d.overlay()}, budget)
	var text strings.Builder
	// No macro is left to obey a later flag.
	guard, _ := settingsOf(d.original, false).guard(true)
	text.WriteString(guard)
	for _, path := range slices.Concat([]string{d.Tree.Main.Name}, o.ClaimFiles) {
		for _, t := range p.Expand(p.Load(path)) {
			if t.NewLine {
				text.WriteByte('\n')
			} else if t.Spaced {
				text.WriteByte(' ')
			}
			text.WriteString(t.Text)
		}
		text.WriteByte('\n')
	}
	return source.NewFile(d.Tree.Main.Name, []byte(text.String())), budget.Errors.Err()
}
