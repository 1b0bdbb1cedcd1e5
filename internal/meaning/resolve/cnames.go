package resolve

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chanopt/chanopt/internal/meaning/model"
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
	"_Atomic", "_Bool", "_Complex",
}

var verifierStructs = regexp.MustCompile(`^(P0|Q0|State|Trans|Trail|Svtack|H_el|flock|sigaction|sigevent|stat|timespec|timeval|tms)$`)

var numberedName = regexp.MustCompile(`^(P|Q|Air|minseq|maxseq)(0|[1-9][0-9]{0,2})$`)

// isGenerated reports whether Spin makes a macro of this name for a proctype, or for a type a struct for a proctype or a channel.
func (r *resolver) isGenerated(name string, isType bool) bool {
	if parts := numberedName.FindStringSubmatch(name); parts != nil && (isType || len(parts[1]) > 1) {
		n, _ := strconv.Atoi(parts[2])
		return parts[1] == "Q" && n <= len(r.program.Channels) || parts[1] != "Q" && n < len(r.program.Proctypes)
	}
	return !isType && slices.ContainsFunc(r.program.Proctypes, func(t *model.Proctype) bool { return name == "P"+t.Name })
}

// checkGenerated waits for all proctypes and channels.
func (r *resolver) checkGenerated(name *ast.Ident, isType bool) {
	if strings.ContainsAny(name.Name[:1], "PQAm") {
		r.deferred = append(r.deferred, func() {
			if r.isGenerated(name.Name, isType) {
				r.checkNameInC(name, true)
			}
		})
	}
}

// checkVariableName is checkNameInC for a variable. Spin puts a prefix before one of an inner block.
func (r *resolver) checkVariableName(name *ast.Ident) {
	if r.current == nil || r.scope == r.current.outermost {
		taken := []string{"_t"} // the fields that Spin adds to a process, or to the state
		if r.current == nil {
			taken = []string{"sv", "_a_t", "_cnt", "_vsz"}
		}
		r.checkGenerated(name, false)
		r.checkNameInC(name, slices.Contains(taken, name.Name))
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
