package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// part is a statement with all that is inside it, or the statements of one use of a macro.
type part struct {
	source.Range // zero if it cannot be edited
	owner        *model.Proctype
	inner        []*series
	edges        []*model.Edge // with those of the inner parts
	labelled     bool
	declares     bool
	branches     bool
	declaration  *ast.VarDecl
	// computes is set if it holds no label, no goto, and no statement on channels or processes.
	computes bool
	// breaks is set if it holds a break out of a loop around it.
	breaks bool
	// stands is set if the text makes sense without it.
	stands bool
}

// series is the parts of one sequence.
type series struct {
	parts []*part
	opens bool // its first statement decides whether an option or an atomic sequence starts
}

type process struct {
	*ast.Proc
	owner *model.Proctype
}

func (w *writer) processes() (found []process) {
	for _, unit := range w.draft.Tree.Units {
		i := slices.IndexFunc(w.program.Proctypes, func(t *model.Proctype) bool { return t.Span.First() == unit.Span().First() })
		if proc, is := unit.(*ast.Proc); is && i >= 0 {
			found = append(found, process{proc, w.program.Proctypes[i]})
		}
	}
	return found
}

// parter divides the body of a process.
type parter struct {
	owner   *model.Proctype
	byToken map[source.Span][]*model.Edge // the first of their span
}

func partsOf(proc process) *series {
	p := parter{proc.owner, map[source.Span][]*model.Edge{}}
	for _, e := range proc.owner.Edges {
		p.byToken[e.Span.First()] = append(p.byToken[e.Span.First()], e)
	}
	return p.series(proc.Body.Stmts, false)
}

func (p parter) series(stmts []ast.Stmt, opens bool) *series {
	s := &series{opens: opens}
	for i := 0; i < len(stmts); i++ {
		next := p.part(stmts[i], opens && i == 0)
		for end := i + 1; next.File == nil && end < len(stmts) && sameUse(stmts[i], stmts[end]); end++ {
			if at, editable := spelled(stmts[i].Span().To(stmts[end].Span())); editable {
				next = &part{Range: at, owner: p.owner, computes: true, stands: true}
				for _, stmt := range stmts[i : end+1] {
					member := p.part(stmt, false)
					next.add(&series{parts: []*part{member}})
					_, isElse := stmt.(*ast.Else)
					next.stands = next.stands && !isElse && !member.declares
				}
				i = end
			}
		}
		s.parts = append(s.parts, next)
	}
	return s
}

// sameUse reports whether two statements come from one use of a macro.
func sameUse(a, b ast.Stmt) bool { return a.Span().First().Range() == b.Span().First().Range() }

func (p parter) part(labelled ast.Stmt, opens bool) *part {
	stmt := unlabelled(labelled)
	if stmt == nil {
		return &part{owner: p.owner, labelled: true}
	}
	u := &part{owner: p.owner, labelled: stmt != labelled, computes: true, stands: true}
	u.Range, _ = spelled(stmt.Span())
	own := func(at source.Span) { u.edges = appendNew(u.edges, p.byToken[at]...) }
	switch s := stmt.(type) {
	case *ast.Block:
		u.add(p.series(s.Stmts, opens))
	case *ast.Call:
		u.add(p.series(s.Body.Stmts, opens))
	case *ast.Atomic:
		u.add(p.series(s.Body.Stmts, true))
	case *ast.Choice:
		for _, option := range s.Options {
			u.add(p.series(option.Stmts, true))
		}
		own(s.Span().Last())
		u.breaks, u.branches = u.breaks && !s.Loop, true
	case *ast.For:
		own(s.Span().First())
		u.add(p.series(s.Body.Stmts, false))
		u.breaks, u.branches = false, true
	case *ast.Unless:
		u.add(p.series([]ast.Stmt{s.Body}, true))
		u.add(p.series([]ast.Stmt{s.Escape}, true))
		u.computes = false
	case *ast.VarDecl:
		own(s.Span().First())
		for _, v := range s.Vars {
			own(v.Span().First())
		}
		u.declaration = s
		u.computes, u.stands, u.declares = s.Type.Span().Expanded() != "chan", false, true
	case *ast.Assign, *ast.IncDec, *ast.Condition, *ast.Printf, *ast.Printm, *ast.Select, *ast.Return:
		own(s.Span().First())
		_, u.branches = s.(*ast.Select)
	case *ast.Else, *ast.Break:
		own(s.Span().First())
		_, u.breaks = s.(*ast.Break)
		u.stands = false
	default:
		_, u.declares = s.(*ast.Exclusive)
		u.computes = false
	}
	return u
}

func (u *part) add(s *series) {
	u.inner = append(u.inner, s)
	for _, inner := range s.parts {
		u.edges, u.branches = append(u.edges, inner.edges...), u.branches || inner.branches
		u.computes, u.breaks = u.computes && inner.computes && !inner.labelled, u.breaks || inner.breaks
	}
}

// each visits the parts of a series, and those inside each for which visit returns true.
func (s *series) each(visit func(*part) bool) {
	for _, u := range s.parts {
		if visit(u) {
			for _, inner := range u.inner {
				inner.each(visit)
			}
		}
	}
}
