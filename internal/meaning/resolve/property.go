package resolve

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// properties collects the properties that the text spells out.
type properties struct {
	written  []*model.Property // claims and formulas
	formulas map[*model.Property]lateFormula
	trace    *model.Property
	// Spin numbers an unnamed claim among all claims, and an unnamed formula among the unnamed.
	claims, unnamedFormulas int
}

// lateFormula waits for the end of the file. So many nodes are numbered before it.
type lateFormula struct {
	*ast.LTL
	numbered int
}

func (p *properties) addFormula(f *ast.LTL, numbered int) {
	property := &model.Property{Kind: model.Formula, Span: f.Span()}
	if f.Name != nil {
		property.Name = f.Name.Name
	} else {
		property.Name = fmt.Sprintf("ltl_%d", p.unnamedFormulas)
		p.unnamedFormulas++
	}
	if p.formulas == nil {
		p.formulas = map[*model.Property]lateFormula{}
	}
	p.written, p.formulas[property] = append(p.written, property), lateFormula{f, numbered}
}

func (r *resolver) claim(c *ast.Proc, p *properties) {
	name := fmt.Sprintf("never_%d", p.claims)
	if p.claims++; c.Name != nil {
		name = c.Name.Name
	}
	p.written = append(p.written, &model.Property{Name: name, Kind: model.Claim, Body: r.observer(c, name, claimRole), Span: c.Span()})
}

func (r *resolver) trace(t *ast.Proc, p *properties) {
	if p.trace != nil {
		r.errorf(t.Keyword, "a model can have only one `trace` or `notrace` block").
			note(p.trace.Span, "this is the first")
	}
	const name = "trace"
	p.trace = &model.Property{Name: name, Kind: model.Trace, Body: r.observer(t, name, traceRole), Negated: t.Kind == ast.NoTrace, Span: t.Span()}
}

// observer resolves a body that is no process.
func (r *resolver) observer(p *ast.Proc, name string, role role) *model.Proctype {
	t := &model.Proctype{ID: -1, Name: name, Span: p.Span()}
	r.newBody(t, role).resolveBody(p)
	if len(t.Locals) > 0 {
		r.errorf(t.Locals[0].Span, "only a process can have variables; declare `%s` globally", t.Locals[0].Name)
	}
	return t
}

// properties lists all the properties. It resolves the formulas, which see every global name.
func (r *resolver) properties(p *properties) []*model.Property {
	all := []*model.Property{{Name: "deadlock", Kind: model.Deadlock}, {Name: "assertions", Kind: model.Assertions}}
	if l := r.processLabel(progressMark); l != nil {
		all = append(all, &model.Property{Name: "progress", Kind: model.Progress, Span: l.span})
	}
	if l := r.processLabel(acceptMark); l != nil {
		all = append(all, &model.Property{Name: "acceptance", Kind: model.Acceptance, Span: l.span})
	}
	if p.trace != nil {
		all = append(all, p.trace)
	}
	named := map[string]*model.Property{}
	for _, property := range p.written {
		if first := named[property.Name]; first != nil {
			r.errorf(property.Span, "there is already a property called `%s`", property.Name).
				note(first.Span, "this is the first")
		}
		named[property.Name] = property
		if f := p.formulas[property]; f.LTL != nil {
			r.numbered = f.numbered
			r.ltl(property, f.LTL)
		}
		if slices.ContainsFunc(all, func(other *model.Property) bool { return other.Name == property.Name }) {
			property.Name += model.ClaimSuffix
		}
	}
	return append(all, p.written...)
}

// processLabel returns the first label of a process that makes the mark.
func (r *resolver) processLabel(mark marks) *label {
	for _, b := range r.bodies {
		for _, l := range b.labels {
			if b.role == processRole && marksOf(l.name) == mark {
				return l
			}
		}
	}
	return nil
}
