// Package resolve turns a syntax tree into a program: it binds names, flattens variables, and
// builds for each body the control-flow graph that Spin builds with its optimisations off.
package resolve

import (
	"iter"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Program resolves a tree. It returns either a program or every error that it finds.
// A recovered tree never gives a program.
func Program(file *ast.File) (*model.Program, source.ErrorList) {
	r := newResolver(file, model.Older)
	if r.resolve(file); r.mayDiffer && !r.stopped && !file.Recovered {
		newer := newResolver(file, model.Newer)
		// A reading that was halted says nothing of what the newer Spin takes.
		if newer.resolve(file); newer.halted {
			r = newer
		} else {
			r = choose(file, r, newer)
		}
	}
	if file.Recovered && r.failures == 0 {
		r.errorf(source.Span{}, "the model has syntax errors")
	}
	if r.failures > 0 {
		return nil, r.errors.Sorted()
	}
	return r.program, nil
}

// References returns every name that can be bound, also in a tree with errors. A name in the
// body of an inline is listed once for each call.
func References(file *ast.File) []model.Reference {
	r := newResolver(file, model.Older)
	r.referred = map[source.Span]bool{}
	r.resolve(file)
	return r.references
}

type resolver struct {
	program *model.Program
	errorLog
	reading
	caveats map[model.Caveat]bool
	dSteps  int // in the bodies whose graphs are built

	globals  *scope
	scope    *scope // the innermost
	current  *body  // nil outside a body
	bodies   []*body
	property *model.Property // whose formula is being resolved
	init     *model.Proctype
	// deferred are the checks and bindings that need all proctypes and channels to be declared.
	deferred []func()
	remotes  []remoteLabel
	numbered int     // the nodes of all bodies so far
	squeezed []*node // those that a remote reference has put between the others

	slots, variables, parts, links budget
	channels                       int // in the first state
	widestMessage                  int

	clock  preprocess.Clock
	halted bool

	macros  iter.Seq[string]
	speller preprocess.Speller

	references []model.Reference
	referred   map[source.Span]bool // nil unless references are wanted
}

func newResolver(file *ast.File, spin model.Spin) *resolver {
	r := &resolver{
		reading: reading{spin: spin, noted: map[errorKey]bool{}},
		program: &model.Program{Mtypes: map[string][]string{}},
		caveats: map[model.Caveat]bool{},
		globals: &scope{},
		slots:   maxSlots, variables: maxVariables, parts: maxParts, links: maxLinks,
		errorLog: errorLog{seen: map[errorKey]bool{}},
		clock:    preprocess.Clock{Halt: file.ReadWith.Halt},
		macros:   file.MacroNames(),
	}
	r.scope = r.globals
	if file.Main != nil {
		r.program.File = file.Main.Name
	}
	return r
}

func (r *resolver) resolve(file *ast.File) {
	var properties properties
	for _, u := range file.Units {
		if r.unit(u, &properties); r.stopped {
			return
		}
	}
	written := r.numbered
	r.program.Properties = r.properties(&properties)
	for _, finish := range r.deferred {
		finish()
	}
	r.program.Transitions = written + len(r.squeezed)
	r.layOut()
	// An error leaves jumps without targets.
	if r.failures > 0 || file.Recovered {
		return
	}
	for _, b := range r.bodies {
		b.buildGraph()
	}
	for _, remote := range r.remotes {
		remote.expr.Location = remote.body.locations[remote.node]
	}
}

func (r *resolver) unit(u ast.Unit, properties *properties) {
	switch u := u.(type) {
	case *ast.VarDecl:
		for _, d := range u.Vars {
			r.variable(u, d, opening)
		}
	case *ast.MtypeDecl:
		r.mtypes(u)
	case *ast.Typedef:
		r.typedef(u)
	case *ast.Proc:
		for _, earlier := range properties.written {
			earlier.Followers++
		}
		switch u.Kind {
		case ast.Never:
			r.claim(u, properties)
		case ast.Trace, ast.NoTrace:
			r.trace(u, properties)
		default:
			r.proctype(u)
		}
	case *ast.LTL:
		r.checkOperators(u)
		properties.addFormula(u, r.numbered)
	case *ast.CCode:
		r.embedCode(u)
	case *ast.CState:
		r.embedState(u)
	}
}
