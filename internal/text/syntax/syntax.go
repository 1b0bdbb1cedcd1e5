// Package syntax reads Promela, as Spin 6.5 does, into a syntax tree.
package syntax

import (
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Options say how to read a model.
type Options = ast.ReadOptions

// formulaFile names the place of a formula that is in no file.
const formulaFile = "formula"

// ParseFile reads the model at path. The tree is never nil: after errors it holds what could be read.
func ParseFile(path string, options Options) (*ast.File, source.ErrorList) {
	return newReader(options).model(path, options)
}

// Parse is ParseFile for a model whose main file has been read already.
func Parse(name string, src []byte, options Options) (*ast.File, source.ErrorList) {
	r := newReader(options)
	r.Provide(name, src)
	return r.model(name, options)
}

// ParseFormula reads a lone formula, which sees the macros of options.Defines.
// It returns nil with any error.
func ParseFormula(formula string, options Options) (ast.Expr, source.ErrorList) {
	r := newReader(options)
	x := r.formula(formula)
	if errs := r.errors(); len(errs) > 0 {
		return nil, errs
	}
	return x, nil
}

// reader takes one model through the preprocessor, the scanner and the parser.
type reader struct {
	*preprocess.Preprocessor
	scanner *scanner
}

func newReader(options Options) *reader {
	budget := &preprocess.Budget{Clock: preprocess.Clock{Halt: options.Halt}}
	flags := preprocess.Options{
		Defines: options.Defines, Undefines: options.Undefines, IncludeDirs: options.IncludeDirs, Overlay: options.Overlay, Alone: options.Alone,
	}
	return &reader{preprocess.New(flags, budget), newScanner(budget, options.ExplicitSemicolons)}
}

func (r *reader) model(path string, options Options) (*ast.File, source.ErrorList) {
	file := &ast.File{Main: r.Load(path), ReadWith: options}
	file.Units = r.units(file.Main)
	for _, claims := range options.ClaimFiles {
		file.Units = append(file.Units, r.claims(claims)...)
	}
	for _, formula := range options.Formulas {
		if x := r.formula(formula); x != nil {
			file.Units = append(file.Units, &ast.LTL{Extent: extent(x.Span()), Formula: x, Extra: true})
		}
	}
	r.CheckFlags()
	errs := r.errors()
	r.Explain(errs)
	file.Preprocessing, file.Continued, file.Recovered = r.Seen, r.scanner.continued, len(errs) > 0
	return file, errs
}

func (r *reader) errors() source.ErrorList { return r.scanner.Errors.Sorted() }

func (r *reader) units(file *source.File) (units []ast.Unit) {
	expanded := r.Expand(file)
	if r.Incomplete {
		r.scanner.Mute()
	}
	stretches := r.scanner.scanFile(file, expanded)
	r.withParser(func(p *parser) { units = p.file(stretches) })
	return units
}

func (r *reader) claims(path string) []ast.Unit {
	file, before := r.Load(path), len(r.scanner.Errors)
	units, found := r.units(file), false
	for _, unit := range units {
		switch unit := unit.(type) {
		case *ast.Proc:
			unit.Extra, found = true, found || unit.Kind == ast.Never
		case *ast.LTL:
			unit.Extra, found = true, true
		}
	}
	if !found && !file.Virtual && len(r.scanner.Errors) == before {
		r.scanner.Errorf(source.Range{File: file}.Span(), "there is no never claim in this file")
	}
	return units
}

func (r *reader) formula(formula string) (x ast.Expr) {
	file := source.NewVirtualFile(formulaFile, formula)
	r.scanner.formula = true
	tokens := r.scanner.scanFile(file, r.Expand(file))[0]
	r.scanner.formula = false
	r.withParser(func(p *parser) { x = p.loneFormula(tokens) })
	return x
}

func (p *parser) loneFormula(tokens []token) ast.Expr {
	lex := p.open(tokens)
	x, err := climb(p, lex, true, (*climber).expression)
	if err == nil && !lex.Peek().EOF() {
		err = &failure{at: lex.Cursor(), expected: "an operator"}
	}
	if err != nil {
		p.report(err, -1, "a formula")
		return nil
	}
	return x
}
