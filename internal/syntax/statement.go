package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/preprocess"
)

type anyStatement struct {
	Form statementForm `parser:"@@"`
}

// statementForm is one form of statement, as the grammar reads it.
type statementForm interface {
	stmt(p *parser, at ast.Extent) ast.Stmt
}

// statementForms are tried in turn, so the common ones come first.
func statementForms() []statementForm {
	return []statementForm{
		&simple{}, &choice{}, &jump{}, &atomic{}, &declarationForm{}, &assertion{}, &printf{}, &call{}, &braced{},
		&forLoop{}, &selection{}, &exclusive{}, &printm{}, &setPriority{}, &returnForm{}, &cCode{},
	}
}

func (p *parser) statement(lex *lexer.PeekingLexer) (statement, error) {
	start := lex.Cursor()
	if p.nesting > 2*preprocess.MaxNesting {
		p.Stopf(p.peek(lex).span, "blocks and labels are nested more than %d deep", 2*preprocess.MaxNesting)
		return nil, &failure{}
	}
	p.nesting++
	parsed, err := production[anyStatement](p, lex)
	p.nesting--
	if err != nil {
		return nil, err
	}
	return parsed.Form.stmt(p, extent(p.span(start, lex.Cursor()))), nil
}

// bad reports a statement that the grammar here accepts and Spin's does not.
func (p *parser) bad(at ast.Extent, format string, args ...any) ast.Stmt {
	p.Errorf(at.At, format, args...)
	return &ast.BadStmt{Extent: at}
}

func (d *declarationForm) stmt(p *parser, at ast.Extent) ast.Stmt {
	if decl, ok := p.variables(d.Declaration); ok {
		return decl
	}
	return &ast.BadStmt{Extent: at}
}

// simple is every statement that starts with an expression. What follows that tells them apart.
type simple struct {
	Head    guard       `parser:"@@"`
	Value   *assigned   `parser:"( '=' @@"`
	Send    *send       `parser:"| @@"`
	Receive *receive    `parser:"| @@"`
	Step    lexer.Token `parser:"| @('++' | '--')"`
	Colon   lexer.Token `parser:"| @':'"`
	Labeled statement   `parser:"  @@? )?"`
}

type assigned struct {
	Value guard `parser:"  @@"`
	Call  *call `parser:"| @@"`
}

type send struct {
	Tokens   []lexer.Token
	Operator lexer.Token  `parser:"@('!' | '!!')"`
	Args     []expression `parser:"@@ ((',' @@)+ | '(' @@ (',' @@)* ')')?"`
}

type receive struct {
	Operator lexer.Token `parser:"@('?' | '??')"`
	Received received    `parser:"@@"`
}

type received struct {
	Copy bool    `parser:"  @'<'"`
	Args pattern `parser:"  @@ '>' | @@"`
}

func (s *simple) stmt(p *parser, at ast.Extent) ast.Stmt {
	switch {
	case present(s.Colon):
		return s.label(p, at)
	case s.Value == nil && s.Send == nil && s.Receive == nil && !present(s.Step):
		return &ast.Condition{Extent: at, X: s.Head}
	case !ast.IsReference(s.Head):
		return p.bad(at, "%s is not a variable, so it cannot be assigned to or used as a channel", preprocess.Quote(s.Head.Span().Expanded()))
	case s.Send != nil:
		return &ast.Send{
			Extent: at, Channel: s.Head, Operator: p.token(s.Send.Operator).span, Sorted: s.Send.Operator.Value == "!!",
			Args: exprs(s.Send.Args), ArgList: p.extent(s.Send.Tokens[1:]).At,
		}
	case s.Receive != nil:
		list := s.Receive.Received.Args.message()
		return &ast.Receive{
			Extent: at, Channel: s.Head, Operator: p.token(s.Receive.Operator).span, Random: s.Receive.Operator.Value == "??",
			Copy: s.Receive.Received.Copy, Args: list.args, ArgList: list.at,
		}
	case present(s.Step):
		return &ast.IncDec{Extent: at, Target: s.Head, Decrement: s.Step.Value == "--"}
	case s.Value.Call != nil:
		return s.Value.Call.assigning(p, at, s.Head)
	}
	return &ast.Assign{Extent: at, Target: s.Head, Value: s.Value.Value}
}

func (s *simple) label(p *parser, at ast.Extent) ast.Stmt {
	label, ok := s.Head.(*ast.Ident)
	if !ok {
		return p.bad(at, "%s cannot be a label; a label is one name", preprocess.Quote(s.Head.Span().Expanded()))
	}
	if isDeclaration(s.Labeled) {
		p.Errorf(label.At, "a declaration cannot have a label; put `skip;` after the label")
	}
	return &ast.Labeled{Extent: at, Label: label, Stmt: s.Labeled}
}

func isDeclaration(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.VarDecl, *ast.Exclusive:
		return true
	}
	return false
}

type braced struct {
	Open  lexer.Token `parser:"@'{'"`
	Steps sequence    `parser:"@@"`
	Close lexer.Token `parser:"@'}'"`
}

func (b *braced) block(p *parser) *ast.Block {
	block := b.Steps.(*ast.Block)
	block.Open, block.Close = p.token(b.Open).span, p.token(b.Close).span
	block.At = block.Open.To(block.Close)
	return block
}

func (b *braced) stmt(p *parser, _ ast.Extent) ast.Stmt { return b.block(p) }

type atomic struct {
	Keyword string `parser:"@('atomic' | 'd_step')"`
	Body    braced `parser:"@@"`
}

func (a *atomic) stmt(p *parser, at ast.Extent) ast.Stmt {
	return &ast.Atomic{Extent: at, DStep: a.Keyword == "d_step", Body: a.Body.block(p)}
}

// choice leaves it to the scanner to pair if with fi and do with od.
type choice struct {
	Keyword string    `parser:"@('if' | 'do')"`
	Options []*option `parser:"@@+ ('fi' | 'od')"`
}

type option struct {
	Start lexer.Token `parser:"@'::'"`
	Steps sequence    `parser:"@@"`
}

func (c *choice) stmt(p *parser, at ast.Extent) ast.Stmt {
	converted := &ast.Choice{Extent: at, Loop: c.Keyword == "do"}
	for _, o := range c.Options {
		stmts := o.Steps.(*ast.Block).Stmts
		span := p.token(o.Start).span.To(stmts[len(stmts)-1].Span())
		converted.Options = append(converted.Options, &ast.Option{Extent: extent(span), Stmts: stmts})
	}
	return converted
}

type jump struct {
	Keyword string      `parser:"@('else' | 'break') | @'goto'"`
	Label   lexer.Token `parser:"@Name"`
}

func (j *jump) stmt(p *parser, at ast.Extent) ast.Stmt {
	switch j.Keyword {
	case "else":
		return &ast.Else{Extent: at}
	case "break":
		return &ast.Break{Extent: at}
	}
	return &ast.Goto{Extent: at, Label: p.ident(j.Label)}
}

type forLoop struct {
	Var   reference `parser:"'for' '(' @@"`
	Range forRange  `parser:"@@ ')' ';'?"`
	Body  braced    `parser:"@@"`
}

type forRange struct {
	From expression `parser:"  ':' @@"`
	To   expression `parser:"  '..' @@"`
	In   reference  `parser:"| 'in' @@"`
}

func (f *forLoop) stmt(p *parser, at ast.Extent) ast.Stmt {
	return &ast.For{Extent: at, Var: f.Var, From: f.Range.From, To: f.Range.To, In: f.Range.In, Body: f.Body.block(p)}
}

type selection struct {
	Tokens []lexer.Token
	Var    reference  `parser:"'select' '(' @@"`
	From   expression `parser:"':' @@"`
	To     expression `parser:"'..' @@ ')'"`
}

func (s *selection) stmt(p *parser, at ast.Extent) ast.Stmt {
	const mostUnrolled = 32
	converted := &ast.Select{Extent: at, Var: s.Var, From: s.From, To: s.To}
	if from, to, ok := s.numerals(p); ok {
		if from > to {
			p.Errorf(at.At, "the range of this `select` is empty")
		}
		converted.Unrolled = to-from <= mostUnrolled
	}
	return converted
}

// numerals returns the bounds of a select that is simple enough for Spin's lexer to rewrite it.
func (s *selection) numerals(p *parser) (from, to int64, ok bool) {
	name, isName := s.Var.(*ast.Ident)
	low, lowOK := numeral(s.From)
	high, highOK := numeral(s.To)
	brokenUp := slices.ContainsFunc(s.Tokens[2:], func(t lexer.Token) bool { return p.token(t).has(startsLine) })
	plain := isName && !strings.Contains(name.Name, "_") && !brokenUp && !p.token(s.Tokens[0]).has(inExpansion)
	return low, high, plain && lowOK && highOK
}

func numeral(x ast.Expr) (int64, bool) {
	if n, ok := x.(*ast.Number); ok && '0' <= n.Text[0] && n.Text[0] <= '9' {
		return int64(n.Value), true
	}
	return 0, false
}

type exclusive struct {
	Keyword  string      `parser:"@('xr' | 'xs')"`
	Channels []reference `parser:"@@ (',' @@)*"`
}

func (e *exclusive) stmt(_ *parser, at ast.Extent) ast.Stmt {
	return &ast.Exclusive{Extent: at, Send: e.Keyword == "xs", Channels: exprs(e.Channels)}
}

type assertion struct {
	X guard `parser:"'assert' @@"`
}

func (a *assertion) stmt(_ *parser, at ast.Extent) ast.Stmt { return &ast.Assert{Extent: at, X: a.X} }

type printf struct {
	Format string       `parser:"'printf' '(' @String"`
	Args   []expression `parser:"(',' @@)* ')'"`
}

func (f *printf) stmt(_ *parser, at ast.Extent) ast.Stmt {
	return &ast.Printf{Extent: at, Format: unquote(f.Format), Args: exprs(f.Args)}
}

type printm struct {
	X expression `parser:"'printm' '(' @@ ')'"`
}

func (f *printm) stmt(p *parser, at ast.Extent) ast.Stmt {
	if _, isNumber := f.X.(*ast.Number); !isNumber && !ast.IsReference(f.X) {
		return p.bad(at, "`printm` takes a variable or a constant")
	}
	return &ast.Printm{Extent: at, X: f.X}
}

type setPriority struct {
	Pid      expression `parser:"'set_priority' '(' @@"`
	Priority expression `parser:"',' @@ ')'"`
}

func (s *setPriority) stmt(_ *parser, at ast.Extent) ast.Stmt {
	return &ast.SetPriority{Extent: at, Pid: s.Pid, Priority: s.Priority}
}

type cCode struct {
	Whole lexer.Token `parser:"@CCode"`
}

func (c *cCode) stmt(p *parser, _ ast.Extent) ast.Stmt { return p.token(c.Whole).node.(*ast.CCode) }

// call is the call of an inline, with the body that the scanner has put after it.
type call struct {
	Name lexer.Token  `parser:"@InlineName"`
	Args []expression `parser:"'(' (@@ (',' @@)*)? ')'"`
	Body braced       `parser:"@@"`
}

func (c *call) stmt(p *parser, at ast.Extent) ast.Stmt { return c.assigning(p, at, nil) }

func (c *call) assigning(p *parser, at ast.Extent, target ast.Expr) ast.Stmt {
	converted := &ast.Call{
		Extent: at, Name: p.ident(c.Name), Inline: p.token(c.Name).node.(*ast.Inline), Target: target, Body: c.Body.block(p),
	}
	for _, arg := range c.Args {
		converted.Args = append(converted.Args, arg.Span())
	}
	for _, r := range p.takeReturns(c.Name.Pos.Offset) {
		if target != nil {
			r.Target = target
		} else {
			p.Errorf(r.At, "`return` has nowhere to put its value; call the inline as `variable = %s(...)`", c.Name.Value)
		}
	}
	return converted
}

type returnForm struct {
	Keyword lexer.Token `parser:"@'return'"`
	Value   guard       `parser:"@@"`
}

type pendingReturn struct {
	*ast.Return
	index int // of its keyword
}

func (r *returnForm) stmt(p *parser, at ast.Extent) ast.Stmt {
	if !p.token(r.Keyword).has(inExpansion) {
		return p.bad(at, "`return` can only stand in an inline")
	}
	// The target stays _ only in a tree with errors.
	converted := &ast.Return{Extent: at, Target: &ast.Ident{Extent: at, Name: "_"}, Value: r.Value}
	p.returns = append(p.returns, pendingReturn{converted, r.Keyword.Pos.Offset})
	return converted
}

// takeReturns removes and returns the pending returns that come after a token.
func (p *parser) takeReturns(after int) []pendingReturn {
	n := len(p.returns)
	for n > 0 && p.returns[n-1].index > after {
		n--
	}
	taken := p.returns[n:]
	p.returns = p.returns[:n]
	return taken
}
