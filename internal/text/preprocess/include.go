package preprocess

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

func (p *Preprocessor) include(d directive) {
	spelled, at, ok := p.includedName(d)
	if !ok {
		p.complain(d.at, spelled, "`#%s` needs the name of a file in double quotes", d.name)
		p.Incomplete = true
		return
	}
	name := spelled[1 : len(spelled)-1]
	var file *source.File
	found, err := p.find(spelled, d.name == "include_next")
	if err == nil {
		file, err = p.load(found.path, false)
	}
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
		if d.name == "import" {
			p.files.once[file], empty = true, empty || p.files.opened[file]
		}
		p.Seen.Includes = append(p.Seen.Includes, ast.Include{Directive: directive.Range(), File: file, Empty: empty})
		if !empty {
			p.open(file, source.NewExpansion(source.Include, file.Name, source.Span{}, directive), found)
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
	if !isFileName(spelled) {
		return spelled, at, false
	}
	return spelled, line[0].Span().To(line[len(line)-1].Span()), true
}

func isFileName(spelled string) bool {
	last := len(spelled) - 1
	return last > 1 && (spelled[0] == '"' && spelled[last] == '"' || spelled[0] == '<' && spelled[last] == '>')
}

// candidate is a place where an included file may be.
type candidate struct {
	path       string
	nextFolder int // the first -I folder that #include_next searches from there; -1 if that is a plain #include
}

// find returns the first place that has a file of this name, which has its quotes or brackets. With
// next, the search goes on from where the present file was found. As gcc does, it passes over a folder.
func (p *Preprocessor) find(spelled string, next bool) (candidate, error) {
	name, in := spelled[1:len(spelled)-1], p.input()
	if p.files.alone {
		return candidate{}, errMissing
	}
	if filepath.IsAbs(name) {
		return candidate{name, -1}, p.files.probe(name)
	}
	var candidates []candidate
	first := 0
	if next && in.nextFolder >= 0 {
		first = in.nextFolder
	} else if spelled[0] == '"' {
		candidates = append(candidates, candidate{join(filepath.Dir(in.path), name), 0})
	}
	for i := first; i < len(p.files.includeDirs); i++ {
		candidates = append(candidates, candidate{join(p.files.includeDirs[i], name), i + 1})
	}
	failure := errMissing
	for _, c := range candidates {
		switch err := p.files.probe(c.path); {
		case errors.Is(err, errFolder):
			failure = err
		case !errors.Is(err, errMissing):
			return c, err
		}
	}
	return candidate{}, failure
}

func (p *Preprocessor) exists(spelled string, next bool) bool {
	_, err := p.find(spelled, next)
	return err == nil
}

// mayBeSystemHeader reports whether gcc may find a file that is in none of the model's folders.
func mayBeSystemHeader(spelled string) bool {
	return spelled[0] == '<' || slices.ContainsFunc([]string{"/usr/include", "/usr/local/include"}, func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, spelled[1:len(spelled)-1]))
		return err == nil
	})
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
