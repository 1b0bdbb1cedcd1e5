package rewrite

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/imitate"
	"github.com/chanopt/chanopt/internal/source"
)

const headerOpening = "/* Written by chanopt.\n"

var earlierHeader = regexp.MustCompile(`^` + regexp.QuoteMeta(headerOpening) + `(?: \*(?: .*)?\n)* \*/\n`)

// Standalone returns the model as one file that Spin runs from any folder with no flags, under a
// comment with the header's lines. Formulas and never claims that are not wanted become comments,
// unless another verdict may depend on their being there. A nil wanted keeps all.
func Standalone(d *Draft, header []string, wanted func(property string) bool) ([]byte, error) {
	gone := map[string]bool{}
	for _, p := range d.Program.Properties {
		gone[p.Name] = wanted != nil && !wanted(p.Name) && !imitate.Steers(d.Program, p)
	}
	keep := func(property string) bool { return !gone[property] }
	whole, err := flatten(d)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(claimsOf(d.Tree, d.Program), func(c claim) bool { return !c.given() && !keep(c.name) }) {
		if whole, err = withoutClaims(whole, keep); err != nil {
			return nil, err
		}
	}
	edits := []source.Edit{{End: len(earlierHeader.FindString(whole.Text)), New: headerComment(header)}}
	if formulas := givenFormulas(d, keep); formulas != "" {
		edits = append(edits, appendix(whole, formulas))
	}
	return whole.Apply(edits)
}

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
	tree      *ast.File
	given     map[string]bool // by -D
	seen      map[*source.File]bool
	undefined map[string]bool
}

// flatten returns the main file with its flags, its includes and the files of claims written in.
func flatten(d *Draft) (*source.File, error) {
	f := &flattener{tree: d.Tree, given: map[string]bool{}, seen: map[*source.File]bool{}, undefined: map[string]bool{}}
	main, readings := readable(d.Tree.Main), d.readings()
	top := len(earlierHeader.FindString(main.Text))
	edits := []source.Edit{{Start: top, End: top, New: f.flags(d.Options.Undefines)}}
	for _, e := range f.edits(readings[0]) {
		edits = append(edits, e.Edit)
	}
	for _, claims := range readings[1:] {
		edits = append(edits, appendix(main, f.text(claims)))
	}
	saved, err := main.Apply(edits)
	return source.NewFile(main.Name, saved), err
}

// readable returns the same text in a form that Spin reads: not UTF-16, and with no final Ctrl-Z.
func readable(file *source.File) *source.File {
	saved := file.Original
	if isUTF16(saved) {
		return source.NewFile(file.Name, []byte(file.Text))
	}
	if lines := bytes.TrimRight(saved, "\r\n"); bytes.HasSuffix(lines, []byte("\x1a")) {
		return source.NewFile(file.Name, bytes.TrimRight(lines, "\x1a"))
	}
	return file
}

// flags returns the directives that stand for -D and -U.
func (f *flattener) flags(undefines []string) string {
	var text strings.Builder
	for _, m := range f.tree.Macros {
		if name := m.Name.Name; m.Directive.File.Virtual {
			if f.given[name] {
				text.WriteString("#undef " + name + "\n")
			}
			f.given[name] = true
			text.WriteString(m.Directive.Text() + lineCloser(m.Directive.Text()))
		}
	}
	for _, flag := range undefines {
		name := wordPattern.FindString(flag)
		delete(f.given, name)
		text.WriteString("#undef " + name + "\n")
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
		case d.name == "define" && f.given[d.macro()] && !isSkipped(f.tree, d.Range):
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
	guard := r.guard(f.tree)
	return guard != "" && !f.undefined[guard]
}

func (f *flattener) text(r *reading) string {
	text := edited(source.Range{File: r.file, End: len(r.file.Text)}, f.edits(r))
	return text + lineCloser(text)
}
