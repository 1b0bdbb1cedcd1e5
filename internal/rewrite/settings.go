package rewrite

import (
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/source"
)

// Settings returns, sorted, the macros that make the model another one under other -D flags: those
// that were given, and those that a conditional tests before the model itself has settled them.
func Settings(d *Draft) []string {
	s := &settings{tree: d.Tree, settled: map[string]bool{}, found: map[string]bool{}, tested: map[fileLine][]string{}}
	for _, flag := range slices.Concat(d.Options.Defines, d.Options.Undefines) {
		s.found[wordPattern.FindString(flag)] = true
	}
	for _, name := range d.Tree.Tested {
		if at := name.Span().Outermost(); at.File != nil {
			line := fileLine{at.File, at.File.LineAt(at.Start)}
			s.tested[line] = append(s.tested[line], name.Name)
		}
	}
	for _, r := range d.readings() {
		s.follow(r, 0)
	}
	return slices.Sorted(maps.Keys(s.found))
}

type fileLine struct {
	file *source.File
	line int
}

type settings struct {
	tree           *ast.File
	tested         map[fileLine][]string
	settled, found map[string]bool
}

// follow goes through a reading that stands inside depth conditionals.
func (s *settings) follow(r *reading, depth int) {
	if guard := r.guard(s.tree); guard != "" {
		s.settled[guard] = true
		depth--
	}
	for i, d := range r.directives {
		for line := d.File.LineAt(d.Start); line <= d.File.LineAt(d.End); line++ {
			for _, name := range s.tested[fileLine{d.File, line}] {
				if !s.settled[name] {
					s.found[name] = true
				}
			}
		}
		if depth += d.nesting(); depth == 0 && (d.name == "define" || d.name == "undef") {
			s.settled[d.macro()] = true
		}
		if included := r.included[i]; included != nil {
			s.follow(included, depth)
		}
	}
}
