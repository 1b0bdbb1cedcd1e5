package syntax

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

// climber reads one expression by precedence climbing. After its first
// failure it sees only the end of the input, so that every loop ends.
type climber struct {
	*parser
	lex     *lexer.PeekingLexer
	formula bool
	start   int
	depth   int
	probes  int // how many of full, empty, nfull and nempty it has read
	failure *failure
	none    token
}

// climb runs read as one production of the grammar, which does not match if it fails at its first token.
func climb[T any](p *parser, lex *lexer.PeekingLexer, formula bool, read func(*climber) T) (T, error) {
	c := climber{parser: p, lex: lex, formula: formula, start: lex.Cursor()}
	result := read(&c)
	switch {
	case c.failure == nil:
		return result, nil
	case lex.Cursor() == c.start:
		return result, participle.NextMatch
	}
	return result, c.failure
}

func (c *climber) peek() *token {
	if c.failure != nil {
		return &c.none
	}
	return &c.tokens[c.lex.Cursor()]
}

// second returns the token after the next, which must not be the end.
func (c *climber) second() *token { return &c.tokens[c.lex.Cursor()+1] }

func (c *climber) next() *token {
	t := c.peek()
	if c.failure != nil {
		return t
	}
	c.lex.Next()
	switch size := c.lex.Cursor() - c.start; {
	case c.formula && size > maxFormula:
		c.stop(c.tokens[c.start].span, "the formula is longer than the limit of %d tokens", maxFormula)
	case size > maxExpression:
		c.stop(c.tokens[c.start].span, "the expression is longer than the limit of %d tokens", maxExpression)
	}
	return t
}

func (c *climber) stop(at source.Span, format string, limit int) {
	c.Stopf(at, format, limit)
	c.failure = &failure{}
}

func (c *climber) accept(spelled string) bool {
	found := c.peek().text == spelled
	if found {
		c.next()
	}
	return found
}

func (c *climber) expected(what string) {
	if c.failure == nil {
		c.failure = &failure{at: c.lex.Cursor(), expected: what}
	}
}

func (c *climber) expect(spelled string) source.Span {
	if c.peek().text != spelled {
		c.expected("`" + spelled + "`")
	}
	return c.next().span
}

// close reads the bracket that matches the one at open.
func (c *climber) close(spelled string, open source.Span) source.Span {
	if c.failure == nil && c.peek().text != spelled {
		c.expected("`" + spelled + "`")
		c.failure.opened = open
	}
	return c.next().span
}

func (c *climber) since(start int) ast.Extent {
	if c.failure != nil {
		return ast.Extent{}
	}
	return extent(c.span(start, c.lex.Cursor()))
}

// guard reads an expression in a place where Spin allows full, empty, nfull and nempty.
func (c *climber) guard() ast.Expr { return c.binary(1) }

// expression reads an expression in any other place.
func (c *climber) expression() ast.Expr { return c.plain(c.guard()) }

// plain reports the probes that x has at its top, under nothing but &&, || and parentheses.
func (c *climber) plain(x ast.Expr) ast.Expr {
	if c.probes == 0 || c.formula || c.failure != nil {
		return x
	}
	switch x := x.(type) {
	case *ast.Paren:
		c.plain(x.X)
	case *ast.Binary:
		if x.Op == ast.And || x.Op == ast.Or {
			c.plain(x.X)
			c.plain(x.Y)
		}
	case *ast.Builtin:
		if opposite, isProbe := oppositeProbe[x.Func]; isProbe {
			c.Errorf(x.At, "Spin allows `%s` only as a condition, alone or with `&&` and `||`; use `%s` for its opposite, or compare `len`", x.Func, opposite)
		}
	}
	return x
}

var oppositeProbe = map[ast.Func]ast.Func{
	ast.Full: ast.NotFull, ast.NotFull: ast.Full, ast.Empty: ast.NotEmpty, ast.NotEmpty: ast.Empty,
}

// precedence is C's, with the operators of formulas between its levels. It is 0 for other tokens.
func (c *climber) precedence(t *token) int {
	switch op := ast.Op(t.text); {
	case t.kind != kindSymbol:
		return 0
	case op == ast.Until || op == ast.WeakUntil || op == ast.Release:
		return 2*preprocess.Precedence("&&") + 1
	case c.formula && (op == ast.Implies || op == ast.Equivalent):
		return 1
	}
	return 2 * preprocess.Precedence(t.text)
}

// binary groups every operator to the left, as Spin does even for -> and U.
func (c *climber) binary(lowest int) ast.Expr {
	start := c.lex.Cursor()
	x := c.unary()
	for level := c.precedence(c.peek()); level >= lowest; level = c.precedence(c.peek()) {
		operator := c.next()
		op, y := ast.Op(operator.text), c.binary(level+1)
		if op != ast.And && op != ast.Or {
			x, y = c.plain(x), c.plain(y)
		}
		x = &ast.Binary{Extent: c.since(start), Op: op, Operator: operator.span, X: x, Y: y}
	}
	return x
}

func (c *climber) unary() ast.Expr {
	start, t := c.lex.Cursor(), c.peek()
	if c.depth > preprocess.MaxNesting {
		c.stop(c.tokens[start].span, "the expression is nested more than %d deep", preprocess.MaxNesting)
		return nil
	}
	c.depth++
	defer func() { c.depth-- }()
	switch op := ast.Op(t.text); op {
	case ast.Not, ast.Complement, ast.Sub, ast.Always, ast.Eventually, ast.Next:
		if t.kind == kindSymbol {
			c.next()
			x := c.plain(c.unary())
			return &ast.Unary{Extent: c.since(start), Op: op, X: x}
		}
	}
	return c.operand()
}

func (c *climber) operand() ast.Expr {
	switch t := c.peek(); {
	case t.kind == kindNumber:
		return c.next().number()
	case t.isName():
		return c.named()
	case t.kind == kindCExpr:
		return c.next().node.(*ast.CExpr)
	case t.text == "(":
		return c.parenthesised()
	case t.text == "run":
		return c.run()
	}
	return c.builtin()
}

func (c *climber) parenthesised() ast.Expr {
	start, open := c.lex.Cursor(), c.next().span
	x := c.guard()
	if !c.accept("->") {
		c.close(")", open)
		return &ast.Paren{Extent: c.since(start), X: x}
	}
	choice := &ast.Conditional{If: c.plain(x), Then: c.expression()}
	c.close(":", open) // or the bracket was left open, and the arrow ends a statement
	choice.Else = c.expression()
	c.close(")", open)
	choice.Extent = c.since(start)
	return choice
}

func (c *climber) builtin() ast.Expr {
	start, x := c.lex.Cursor(), &ast.Builtin{Func: ast.Func(c.peek().text)}
	switch x.Func {
	case ast.Timeout, ast.NonProgress:
		c.next()
	case ast.Full, ast.NotFull, ast.Empty, ast.NotEmpty:
		c.probes++
		x.Arg = c.argument(c.reference)
	case ast.Len:
		x.Arg = c.argument(c.reference)
	case ast.Enabled, ast.PCValue, ast.GetPriority:
		x.Arg = c.argument(c.expression)
	default:
		c.expected("an expression")
	}
	x.Extent = c.since(start)
	return x
}

// argument reads a keyword and its one argument.
func (c *climber) argument(read func() ast.Expr) ast.Expr {
	c.next()
	open := c.expect("(")
	x := read()
	c.close(")", open)
	return x
}

func (c *climber) run() ast.Expr {
	start := c.lex.Cursor()
	c.next()
	x := &ast.Run{Proc: c.name("the name of a proctype"), Open: c.expect("(")}
	for more := c.peek().text != ")"; more; more = c.accept(",") {
		x.Args = append(x.Args, c.expression())
	}
	x.Close = c.close(")", x.Open)
	if c.accept("priority") {
		if c.peek().kind != kindNumber {
			c.expected("a number")
		}
		x.Priority = c.next().number()
	}
	x.Extent = c.since(start)
	return x
}

func (c *climber) name(what string) *ast.Ident {
	if !c.peek().isName() {
		c.expected(what)
	}
	return c.next().ident()
}

// named reads what starts with a name: a variable, a poll of one, or a remote reference.
func (c *climber) named() ast.Expr {
	start, first := c.lex.Cursor(), c.peek()
	x := c.indexed(start, c.next().ident())
	// Outside a formula a colon has other uses, so the proctype must have been declared.
	if after := c.peek().text; after == "@" || after == ":" && (first.kind == kindProcName || c.formula) {
		return c.remote(start, x)
	}
	x = c.selected(start, x)
	if t := c.peek(); (t.text == "?" || t.text == "??") && c.second().text == "[" {
		c.next()
		poll := &ast.Poll{Channel: x, Operator: t.span, Random: t.text == "??"}
		open := c.next().span
		list := c.pattern()
		c.close("]", open)
		poll.Extent, poll.Args, poll.ArgList = c.since(start), list.args, list.at
		return poll
	}
	return x
}

func (c *climber) remote(start int, process ast.Expr) ast.Expr {
	var pid ast.Expr
	if index, ok := process.(*ast.Index); ok {
		process, pid = index.X, index.Index
	}
	proc := process.(*ast.Ident)
	if c.next().text == "@" {
		label := c.name("a label")
		return &ast.RemoteLabel{Extent: c.since(start), Proc: proc, Pid: pid, Label: label}
	}
	from := c.lex.Cursor()
	variable := c.indexed(from, c.name("a variable"))
	return &ast.RemoteVar{Extent: c.since(start), Proc: proc, Pid: pid, Var: variable}
}

func (c *climber) reference() ast.Expr {
	start := c.lex.Cursor()
	return c.selected(start, c.indexed(start, c.name("a variable")))
}

func (c *climber) indexed(start int, x ast.Expr) ast.Expr {
	if c.peek().text != "[" {
		return x
	}
	open := c.next().span
	index := c.expression()
	c.close("]", open)
	return &ast.Index{Extent: c.since(start), X: x, Index: index}
}

func (c *climber) selected(start int, x ast.Expr) ast.Expr {
	for c.accept(".") {
		field := c.name("the name of a field")
		x = c.indexed(start, &ast.Selector{Extent: c.since(start), X: x, Field: field})
	}
	return x
}

// message is the arguments of a receive or a poll.
type message struct {
	args []ast.Expr
	at   source.Span
}

func (m message) message() message { return m }

// pattern reads a, b, c. Any tail of the list may be in parentheses, which then also serve as its comma.
func (c *climber) pattern() message {
	start := c.lex.Cursor()
	var args []ast.Expr
	var open []source.Span
	for more := true; more; more = c.accept(",") || c.peek().text == "(" {
		for c.peek().text == "(" {
			open = append(open, c.next().span)
		}
		args = append(args, c.patternField())
	}
	for i := len(open) - 1; i >= 0; i-- {
		c.close(")", open[i])
	}
	return message{args, c.since(start).At}
}

func (c *climber) patternField() ast.Expr {
	switch start, t := c.lex.Cursor(), c.peek(); {
	case t.kind == kindNumber:
		return c.next().number()
	case t.kind == kindName:
		return c.reference()
	case t.text == "eval":
		x := c.argument(c.expression)
		return &ast.Builtin{Extent: c.since(start), Func: ast.Eval, Arg: x}
	case t.text == "-":
		c.next()
		x := c.constant()
		return &ast.Unary{Extent: c.since(start), Op: ast.Sub, X: x}
	}
	c.expected(patternWords)
	return nil
}

// constant reads a number, or a name that has to be an mtype constant.
func (c *climber) constant() ast.Expr {
	if c.peek().kind == kindNumber {
		return c.next().number()
	}
	return c.name("a constant")
}
