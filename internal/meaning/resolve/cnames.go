package resolve

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chanopt/chanopt/internal/text/ast"
)

// cMacros are the macros of the verifier and of the GNU C library that expand to something else than a name.
//
//go:embed cmacros.txt
var cMacros string

var sortedMacros = sync.OnceValue(func() []string { return strings.Fields(cMacros) })

// cKeywords are those of gcc -std=gnu99 that Promela does not have.
var cKeywords = []string{
	"asm", "auto", "case", "char", "const", "continue", "default", "double", "enum", "extern", "float", "long", "register",
	"restrict", "signed", "sizeof", "static", "struct", "switch", "typeof", "union", "void", "volatile", "while",
}

var verifierStructs = regexp.MustCompile(`^(P0|State|Trans|Trail|Svtack|H_el|flock|sigaction|sigevent|stat|timespec|timeval|tms)$`)

// checkVariableName is checkNameInC for a variable. Spin puts a prefix before one of an inner block.
func (r *resolver) checkVariableName(name *ast.Ident) {
	if r.current == nil || r.scope == r.current.outermost {
		r.checkNameInC(name, r.current == nil && name.Name == "sv")
	}
}

// checkNameInC notes a name that Spin copies into its verifier, where it cannot stand.
func (r *resolver) checkNameInC(name *ast.Ident, taken bool) {
	meaning := "a name of the verifier"
	if slices.Contains(cKeywords, name.Name) {
		meaning = "a keyword of C"
	} else if _, found := slices.BinarySearch(sortedMacros(), name.Name); found {
		meaning = "a macro of the verifier or the C library"
	} else if !taken {
		return
	}
	r.refusal(name.Span(), "`"+name.Name+"` is "+meaning+", so the C that Spin writes does not compile; rename it")
}
