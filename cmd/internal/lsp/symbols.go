package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// symbol is a declared name.
type symbol struct {
	name     string
	kind     protocol.SymbolKind
	at       source.Range // the name
	whole    source.Range
	detail   string // the declaration on one line
	typeName string // of a variable or a field
	parent   *symbol
	children []*symbol
}

// Promela's kinds of name, as the protocol's.
const (
	variableKind = protocol.SymbolKindVariable
	fieldKind    = protocol.SymbolKindField
	mtypeKind    = protocol.SymbolKindEnumMember
	typedefKind  = protocol.SymbolKindStruct
	proctypeKind = protocol.SymbolKindClass
	bodyKind     = protocol.SymbolKindNamespace // init, a claim or a trace block
	inlineKind   = protocol.SymbolKindFunction
	macroKind    = protocol.SymbolKindConstant
	labelKind    = protocol.SymbolKindKey
	formulaKind  = protocol.SymbolKindProperty
)

// spelled returns where a name is written, which for one from a macro is in the macro's body or arguments.
func spelled(name string, span source.Span) source.Range {
	for _, spelling := range span.Spellings() {
		if spelling.Text() == name {
			return spelling.Range
		}
	}
	return span.Range()
}

func (x *index) declare(parent *symbol, kind protocol.SymbolKind, name *ast.Ident, whole source.Range, detail string) *symbol {
	const longest = 200
	if len(detail) > longest {
		detail = strings.ToValidUTF8(detail[:longest], "") + " ..."
	}
	s := &symbol{name: name.Name, kind: kind, at: spelled(name.Name, name.Span()), whole: whole, detail: detail, parent: parent}
	if x.declared[s.at] == nil {
		x.declared[s.at] = s
	}
	if parent != nil {
		// Each call of an inline declares its variables again.
		for _, sibling := range parent.children {
			if sibling.at == s.at && sibling.name == s.name {
				return sibling
			}
		}
		parent.children = append(parent.children, s)
	}
	x.symbols = append(x.symbols, s)
	x.refer(s.at, s.at)
	return s
}

func (x *index) declareUnit(unit ast.Unit) {
	whole := unit.Span().Range()
	switch u := unit.(type) {
	case *ast.VarDecl:
		x.declareVariables(nil, variableKind, u)
	case *ast.MtypeDecl:
		for _, name := range u.Names {
			x.declare(nil, mtypeKind, name, name.Span().Range(), u.Span().Expanded())
		}
	case *ast.Typedef:
		s := x.declare(nil, typedefKind, u.Name, whole, u.Span().Expanded())
		for _, field := range u.Fields {
			x.declareVariables(s, fieldKind, field)
		}
	case *ast.Inline:
		x.declareInline(u)
	case *ast.Proc:
		x.declareProc(u)
	case *ast.LTL:
		x.declare(nil, formulaKind, nameOr(u.Name, u.Span().First()), whole, u.Span().Expanded())
	}
}

// nameOr lets a keyword stand for a missing name.
func nameOr(name *ast.Ident, keyword source.Span) *ast.Ident {
	if name != nil {
		return name
	}
	return &ast.Ident{Extent: ast.Extent{At: keyword}, Name: keyword.Expanded()}
}

func (x *index) declareVariables(parent *symbol, kind protocol.SymbolKind, decl *ast.VarDecl) {
	for _, d := range decl.Vars {
		x.declare(parent, kind, d.Name, d.Span().Range(), decl.Type.Span().Expanded()+" "+d.Span().Expanded()).typeName = decl.Type.Name
	}
}

func (x *index) declareProc(p *ast.Proc) {
	kind, head := bodyKind, p.Keyword
	if p.Kind == ast.Proctype || p.Kind == ast.Deterministic {
		kind, head = proctypeKind, p.Span().To(p.CloseParams)
	}
	s := x.declare(nil, kind, nameOr(p.Name, p.Keyword), p.Span().Range(), head.Expanded())
	ast.Inspect(p, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.VarDecl:
			x.declareVariables(s, variableKind, n)
		case *ast.Labeled:
			x.declare(s, labelKind, n.Label, n.Label.Span().Range(), n.Label.Name+":")
		case *ast.Call:
			if n.Inline != nil {
				x.refer(spelled(n.Name.Name, n.Name.Span()), spelled(n.Name.Name, n.Inline.Name.Span()))
			}
		}
		return true
	})
}

func (x *index) declareInline(inline *ast.Inline) {
	var params []string
	for _, p := range inline.Params {
		params = append(params, p.Name)
	}
	s := x.declare(nil, inlineKind, inline.Name, inline.Span().Range(), "inline "+inline.Name.Name+"("+strings.Join(params, ", ")+")")
	for _, p := range inline.Params {
		x.referWords(inline.Body.Range(), x.declare(s, variableKind, p, p.Span().Range(), p.Name+" /* a parameter of "+s.name+" */"))
	}
}

func documentSymbols(_ context.Context, n *snapshot, params *protocol.DocumentSymbolParams) protocol.DocumentSymbolResult {
	outline := protocol.DocumentSymbolSlice{}
	cursors := n.cursors(params.TextDocument, protocol.Position{}, protocol.Position{})
	if len(cursors) == 0 {
		return outline
	}
	for _, s := range cursors[0].names().symbols {
		if s.parent == nil && s.whole.File == cursors[0].at.File {
			outline = append(outline, s.outline(n.can))
		}
	}
	if n.can.nestedSymbols {
		return outline
	}
	return flattened(protocol.SymbolInformationSlice{}, outline, params.TextDocument, nil)
}

func flattened(list protocol.SymbolInformationSlice, outline []protocol.DocumentSymbol, in protocol.TextDocumentIdentifier, container *string) protocol.SymbolInformationSlice {
	for _, e := range outline {
		list = append(list, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: e.Name, Kind: e.Kind, ContainerName: container},
			Location:              protocol.Location{URI: in.URI, Range: e.Range},
		})
		list = flattened(list, e.Children, in, &e.Name)
	}
	return list
}

func (s *symbol) outline(can *abilities) protocol.DocumentSymbol {
	selection := s.at
	if !s.whole.Contains(selection) {
		selection = s.whole
	}
	entry := protocol.DocumentSymbol{Name: s.name, Detail: &s.detail, Kind: can.symbolKind(s.kind), Range: rangeOf(s.whole), SelectionRange: rangeOf(selection)}
	for _, child := range s.children {
		if s.whole.Contains(child.whole) {
			entry.Children = append(entry.Children, child.outline(can))
		}
	}
	return entry
}
