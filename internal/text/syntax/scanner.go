package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

// text is a stretch of the preprocessor's output.
type text []preprocess.Token

// is reports whether token i exists and is spelled as one of the choices.
func (x text) is(i int, choices ...string) bool {
	for _, choice := range choices {
		if i < len(x) && x[i].Text == choice {
			return true
		}
	}
	return false
}

func (x text) isWord(i int) bool { return i < len(x) && x[i].Kind == preprocess.Word }

func (x text) span() source.Span { return x[0].Span().To(x[len(x)-1].Span()) }

// startsUnit reports whether x starts with something that can only stand at the top level.
func (x text) startsUnit() bool {
	switch x[0].Text {
	case "active":
		return x.is(1, "proctype", "D_proctype", "[")
	case "proctype", "D_proctype", "inline", "typedef":
		return x.isWord(1)
	case "init":
		return x.is(1, "{", "priority")
	case "never":
		return x.is(1, "{") || x.isWord(1) && x.is(2, "{")
	case "trace", "notrace":
		return x.is(1, "{")
	}
	return false
}

// scanner does the work of Spin's lexer: it tells the kinds of name apart, puts in the
// semicolons that line ends imply, and expands inline calls. It also balances the blocks.
type scanner struct {
	*preprocess.Budget
	names
	blocks
	// A stretch is the tokens from one unit's keyword up to the next, which stands for its end.
	stretches [][]token
	tokens    []token // of the stretch that is being scanned
	active    bool    // the last keyword of a unit was active, so a proctype continues its stretch

	linked    *source.Token // the last token of the expanded text
	items     int           // so far
	parens    int           // that are open
	newLine   bool          // a line began with text that is ignored
	formula   bool
	postponed []text       // ltl blocks that were found inside a body
	calls     []*inline    // being expanded
	badLine   source.Range // the last line that had a bad character

	explicit  bool // no line end implies a semicolon
	continued []ast.Continuation
}

// names are the declarations that change how later text is read.
type names struct {
	kinds   map[string]lexer.TokenType
	inlines map[string]*inline
	mtypes  map[string]bool
}

func newScanner(budget *preprocess.Budget, explicit bool) *scanner {
	return &scanner{Budget: budget, explicit: explicit, names: names{map[string]lexer.TokenType{}, map[string]*inline{}, map[string]bool{}}}
}

// scanFile returns the stretches of a file. A lone formula is one stretch.
func (s *scanner) scanFile(file *source.File, x text) [][]token {
	s.scan(x)
	s.closeBlocks(0)
	s.scanPostponed()
	at := source.Range{File: file}.Span()
	if len(s.tokens) > 0 {
		at = s.back(1).end().Last()
	}
	defer func() { s.stretches, s.tokens, s.active, s.linked, s.blocks = nil, nil, false, nil, blocks{} }()
	return append(s.stretches, append(s.tokens, token{kind: lexer.EOF, span: at}))
}

func (s *scanner) scan(x text) {
	for len(x) > 0 && !s.Stopped() {
		if x.startsUnit() {
			s.closeBlocks(s.floor)
		}
		if len(s.open) == 0 {
			s.scanPostponed()
		}
		s.ahead = x
		x = x[s.step(x):]
	}
}

// step reads one token, or one construct that is read as a whole, and returns its length.
func (s *scanner) step(x text) int {
	if op := s.slashOperator(x); op != "" {
		s.emit(token{kind: kindSymbol, text: op}, x[:2])
		return 2
	}
	switch x[0].Kind {
	case preprocess.Word:
		return s.word(x)
	case preprocess.Symbol:
		return s.symbol(x)
	case preprocess.String:
		s.emit(token{kind: kindString, text: x[0].Text}, x[:1])
	case preprocess.Number, preprocess.Character:
		s.number(x[:1])
	case preprocess.Failed:
		s.emit(token{kind: kindBad}, x[:1])
	default:
		s.stray(x[:1])
	}
	return 1
}

// slashOperator returns the operator that /\ or \/ stands for in an ltl block, or "".
func (s *scanner) slashOperator(x text) string {
	switch {
	case !s.formula || len(s.open) == 0 || len(x) < 2 || x[1].Spaced:
	case x.is(0, "/") && x.is(1, `\`):
		return "&&"
	case x.is(0, `\`) && x.is(1, "/"):
		return "||"
	}
	return ""
}

func (s *scanner) word(x text) int {
	word := x[0].Text
	if len(word) > maxName {
		s.Stopf(x[0].Span(), "this name is longer than the limit of %d characters", maxName)
		return 1
	}
	if message, found := preprocess.Foreign(word); found {
		s.badCharacter(x[:1], message)
		word = preprocess.Cured(word)
	}
	t := token{kind: s.kindOf(word), text: word}
	switch op, isOperator := formulaWords[word]; {
	case s.formula && isOperator:
		t.kind, t.text = kindSymbol, string(op)
	case word == "ltl" && !s.formula && (x.is(1, "{") || x.is(2, "{")):
		return s.ltl(x)
	case word == "inline" && x.isWord(1):
		return s.defineInline(x)
	case word == "c_code" || word == "c_decl" || word == "c_expr":
		return s.embeddedC(x)
	case t.kind == kindInlineName:
		return s.call(x)
	case word == "true" || word == "skip":
		t.value = 1
	case x[0].Unexpanded:
		s.Errorf(x[0].Span(), "macro `%s` is not expanded here, since C reads a digit and the dots after it as one number; put spaces around `..`", word)
	case strings.Contains(word, "$"):
		s.Errorf(x[0].Span(), "a name cannot have `$` in it")
	case x.startsUnit():
		t.flags = opensUnit
	}
	s.declare(t)
	s.emit(t, x[:1])
	return 1
}

func (s *scanner) kindOf(word string) lexer.TokenType {
	if kind, found := reserved[word]; found {
		return kind
	}
	if kind, found := s.kinds[word]; found {
		return kind
	}
	return kindName
}

func (s *scanner) declare(t token) {
	switch before := s.back(1).text; {
	case t.kind != kindName:
	case before == "typedef":
		s.kinds[t.text] = kindType
	case isProctype(before):
		s.kinds[t.text] = kindProcName
	case s.inMtypeList():
		s.mtypes[t.text] = true
	}
}

func (s *scanner) symbol(x text) int {
	t, size := token{kind: kindSymbol, text: x[0].Text}, 1
	if len(x) > 1 && !x[1].Spaced {
		switch pair := [2]string{t.text, x[1].Text}; pair {
		case [2]string{"*", "/"}: // Spin lets a comment end that never began
			s.ignore(x)
			return 2
		case [2]string{"!", "!"}, [2]string{"?", "?"}:
			size = 2
		case [2]string{"[", "]"}, [2]string{"<", ">"}, [2]string{"<", "->"}:
			if s.formula {
				size = 2
			}
		}
	}
	switch {
	case size == 2:
		t.text += x[1].Text
	case t.text == "-->" && !s.formula:
		t.text = "->"
	case t.text == "," && s.back(1).text == "}" && !s.back(1).has(repaired):
		s.Errorf(x[0].Span(), "Spin ends a declaration at `}`, so `,` cannot follow it; write `;` and the type again")
		t = token{kind: kindBad}
	}
	s.emit(t, x[:size])
	return size
}

// ltl reads an ltl block. Spin takes one out of a body, wherever it stands.
func (s *scanner) ltl(x text) int {
	size, depth := 1, 0
	for closed := false; !closed && size < len(x) && !x[size:].startsUnit() && !x.is(size, "ltl"); size++ {
		switch x[size].Text {
		case "{":
			depth++
		case "}":
			depth--
			closed = depth <= 0
		}
	}
	s.postponed = append(s.postponed, x[:size])
	return size
}

func (s *scanner) scanPostponed() {
	blocks := s.postponed
	s.postponed = nil
	for _, x := range blocks {
		s.emit(token{kind: kindKeyword, text: "ltl", flags: opensUnit}, x[:1])
		if x = x[1:]; x.isWord(0) { // the name is never an operator
			x = x[s.step(x):]
		}
		s.formula = true
		s.scan(x)
		s.closeBlocks(0)
		s.formula = false
	}
}

// back returns the nth token from the end of those so far.
func (s *scanner) back(n int) *token {
	if n > len(s.tokens) {
		return &token{}
	}
	return &s.tokens[len(s.tokens)-n]
}

// emit adds the token that x spells.
func (s *scanner) emit(t token, x text) {
	t.span = x.span()
	if x[0].NewLine || s.newLine {
		t.flags |= startsLine
	}
	s.newLine = false
	if len(s.calls) > 0 {
		t.flags |= inExpansion
	}
	if s.impliesSemicolon(&t) {
		s.link(text{{Token: s.Keep(source.Made(";", nil, false, false))}})
		s.add(token{kind: kindSymbol, text: ";", span: s.back(1).end().Last(), flags: implied})
	}
	s.link(x)
	s.countParens(t.text)
	s.balance(t)
}

func (s *scanner) add(t token) {
	t.depth = int16(len(s.open))
	if len(s.tokens) == cap(s.tokens) {
		s.tokens = slices.Grow(s.tokens, len(s.tokens)) // append would grow in small steps, and copy five times as much
	}
	s.tokens = append(s.tokens, t)
	if t.has(opensUnit) {
		if t.depth == 0 && !s.formula && (!s.active || !isProctype(t.text)) {
			s.stretches = append(s.stretches, slices.Clone(s.tokens))
			s.tokens, s.closed = append(s.tokens[:0], t), s.closed[:0]
		}
		s.active = t.text == "active"
	}
	s.checkSize(&t)
}

func (s *scanner) checkSize(t *token) {
	if s.isItem(t) {
		s.items++
	}
	switch {
	case s.items > maxItems:
		s.Stopf(t.span, "the model is too large: it passes the limit of %d statements, declarations, blocks, labels and list items", maxItems)
	case len(s.tokens) > maxStretch:
		s.Stopf(t.span, "the model is too large: one proctype, or one run of declarations, passes the limit of %d tokens", maxStretch)
	}
}

// isItem reports whether a token starts or ends something that counts towards maxItems.
func (s *scanner) isItem(t *token) bool {
	switch t.text {
	case ";", "->", ",", "::", ":", "{":
		return true
	}
	return t.has(opensUnit) || t.kind == kindType || s.inMtypeList()
}

func (s *scanner) inMtypeList() bool { return len(s.open) == 1 && s.open[0].holds == mtypeNames }

func (s *scanner) link(x text) {
	for _, t := range x {
		if s.linked != nil {
			s.linked.Link(t.Token, t.Spaced)
		}
		s.linked = t.Token
	}
}

// countParens also forgets a parenthesis that was left open, at a token that cannot stand inside one.
func (s *scanner) countParens(spelled string) {
	switch {
	case spelled == "(":
		s.parens++
	case spelled == ")":
		s.parens = max(0, s.parens-1)
	case spelled == ";" || spelled == "{" || endsSequence(spelled):
		s.parens = 0
	}
}

// impliesSemicolon reports whether Spin's lexer puts a semicolon before next, and one is needed there.
func (s *scanner) impliesSemicolon(next *token) bool {
	if len(s.open) == 0 || !s.open[0].holds.hasSteps() || next.isSeparator() || next.endsSequence() {
		return false
	}
	last := s.back(1)
	switch last.text {
	case "}":
		return next.text != "unless"
	case "else":
		return true
	}
	ends := next.has(startsLine) && s.parens == 0 && last.canEndLine()
	if ends && s.explicit {
		s.continued = append(s.continued, ast.Continuation{Before: last.span, After: next.span})
	}
	return ends && !s.explicit
}

func (t *token) canEndLine() bool {
	switch t.text {
	case ")", "]", "fi", "od", "break", "++", "--":
		return true
	case "timeout": // Spin puts it in parentheses, except in an inline
		return !t.has(inExpansion)
	}
	return t.kind == kindName || t.kind == kindNumber || t.kind == kindCCode || t.kind == kindCExpr || t.kind == kindBad
}
