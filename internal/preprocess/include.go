package preprocess

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/source"
)

func (p *Preprocessor) include(d directive) {
	spelled, at, ok := p.includedName(d)
	if !ok {
		p.complain(d.at, spelled, "`#include` needs the name of a file in double quotes")
		p.Incomplete = true
		return
	}
	name := spelled[1 : len(spelled)-1]
	file, err := p.find(name, d.in.file, spelled[0] == '"')
	switch {
	case errors.Is(err, errTooLarge):
		p.budget.Stopf(at, "cannot include %s: %v", Quote(name), err)
	case err != nil:
		p.budget.Errorf(at, "cannot include %s: %v", Quote(name), err)
		p.Incomplete = true
	case len(p.inputs) > maxIncludeDepth:
		p.budget.Stopf(at, "includes are nested more than %d deep; does %s include itself?", maxIncludeDepth, Quote(name))
	case len(p.Seen.Includes) == maxIncludes:
		p.budget.Stopf(at, "the model includes files more than %d times", maxIncludes)
	default:
		directive, empty := d.at.To(at), p.files.once[file]
		p.Seen.Includes = append(p.Seen.Includes, ast.Include{Directive: directive.Range(), File: file, Empty: empty})
		if !empty {
			p.open(file, source.NewExpansion(source.Include, file.Name, source.Span{}, directive))
		}
	}
}

// includedName returns the name with its quotes or angle brackets.
func (p *Preprocessor) includedName(d directive) (spelled string, at source.Span, ok bool) {
	in := d.in
	if c := in.peekInLine(); c == '"' || c == '<' {
		// A backslash or // in the name is not an escape or a comment.
		rest := in.text[in.pos+1:]
		if n := strings.IndexAny(rest, "\">\n"); n > 0 && rest[n] != '\n' {
			name := p.token(in, lexeme{start: in.pos, end: in.pos + n + 2})
			in.pos += n + 2
			return name.Text, name.Span(), true
		}
	}
	line := p.restOfLine(in)
	spelled = Spell(p.expandAll(line))
	if len(spelled) <= 2 {
		return spelled, at, false
	}
	ends := spelled[:1] + spelled[len(spelled)-1:]
	return spelled, line[0].Span().To(line[len(line)-1].Span()), ends == `""` || ends == "<>"
}

func (p *Preprocessor) find(name string, from *source.File, quoted bool) (*source.File, error) {
	if filepath.IsAbs(name) {
		return p.load(name, false)
	}
	folders := p.files.includeDirs
	if quoted {
		folders = append([]string{filepath.Dir(from.Name)}, folders...)
	}
	for _, folder := range folders {
		if file, err := p.load(join(folder, name), false); !errors.Is(err, errMissing) {
			return file, err
		}
	}
	return nil, errMissing
}

// join is filepath.Join, except where .. follows a symbolic link, and so does not undo it.
func join(folder, name string) string {
	path := filepath.Join(folder, name)
	if !strings.Contains(name, "..") {
		return path
	}
	actual, err := filepath.EvalSymlinks(folder + string(filepath.Separator) + name)
	if err != nil {
		return path
	}
	if same, _ := filepath.EvalSymlinks(path); same != actual {
		return actual
	}
	return path
}
