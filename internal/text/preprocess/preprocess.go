// Package preprocess is the C preprocessor that Spin runs on a model, as gcc -std=gnu99 -E
// behaves. It gives tokens that know where they came from, and where gcc would start a line.
package preprocess

import (
	"strings"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Options are the preprocessor's flags.
type Options struct {
	Defines     []string // NAME or NAME=VALUE
	Undefines   []string
	IncludeDirs []string
	Overlay     map[string][]byte // read in place of the files at these paths
	Alone       bool              // no file is looked for
}

// Preprocessor reads files one after another, and keeps the macros from each for the next.
type Preprocessor struct {
	Seen ast.Preprocessing
	// Incomplete says that text was lost, such as an included file that is missing, which may explain any later error.
	Incomplete bool

	budget  *Budget
	files   *files
	macros  map[string]*macro // nil for a name that #undef has removed
	inputs  []*input          // the file being read, above those that include it
	nesting int               // macros and arguments being expanded
	place   place             // of the last token that was read from a file, outside the arguments of a macro
	opened  int               // files so far
	counter int               // the next value of __COUNTER__
	pragmas int               // uses of _Pragma so far

	flags    map[string]*flag
	pushed   map[string][]savedMacro
	poisoned map[string]bool
	replaced map[fileLine]string // uses of unix and linux
}

// input is a file that is being read.
type input struct {
	*lexer
	candidate  // how it was found
	serial     int
	conditions []condition
	skipping   bool
	lineShift  int // set by #line
}

// place is a line of one reading of a file.
type place struct{ serial, line int }

// New returns a preprocessor that knows the macros of the options, and reports errors to budget.
func New(options Options, budget *Budget) *Preprocessor {
	p := &Preprocessor{
		budget: budget, files: newFiles(options), macros: predefined(),
		flags: map[string]*flag{}, pushed: map[string][]savedMacro{}, poisoned: map[string]bool{}, replaced: map[fileLine]string{},
	}
	p.obeyFlags(options)
	return p
}

// Expand returns the tokens of a file, with its directives obeyed and its macros expanded.
func (p *Preprocessor) Expand(file *source.File) []Token {
	p.inputs = nil
	p.open(file, nil, candidate{file.Name, -1})
	e := &expander{Preprocessor: p, fromFile: true}
	tokens := make([]Token, 0, min(len(file.Text)/2, 1<<16))
	var printed place
	afterMacro, pragmas := false, p.pragmas
	for t := e.next(); t.Kind != end; t = e.next() {
		// gcc prints a whole expansion on the line of the macro's name, and moves
		// to a token's own line only where white space or a macro comes before it. A _Pragma ends the line.
		inMacro := len(e.stack) > 0
		if p.place != printed && (t.Spaced || inMacro || afterMacro) || p.pragmas != pragmas {
			t.NewLine, t.Spaced, printed, pragmas = true, true, p.place, p.pragmas
		}
		if !t.Spaced && len(tokens) > 0 {
			t.Spaced = wouldJoin(tokens[len(tokens)-1].Text, t.Text)
		}
		tokens, afterMacro = append(tokens, t), inMacro
	}
	return tokens
}

func (p *Preprocessor) open(file *source.File, include *source.Expansion, found candidate) {
	p.opened++
	p.files.opened[file] = true
	in := &input{serial: p.opened, candidate: found}
	in.lexer = newLexer(file, include, func(at source.Range, closed bool) {
		if !closed {
			p.budget.Errorf(at.Span(), "this comment has no `*/`")
			p.Incomplete = true
		}
		if !in.skipping && !file.Virtual && p.budget.spend(1, at.Span()) {
			p.Seen.Comments = append(p.Seen.Comments, at)
		}
	})
	p.inputs = append(p.inputs, in)
}

func (p *Preprocessor) input() *input { return p.inputs[len(p.inputs)-1] }

// read returns the next token of the files, and obeys the directives before it.
// The arguments of a macro end with the file that they start in.
func (p *Preprocessor) read(inArguments bool) Token {
	for len(p.inputs) > 0 && !p.budget.Stopped() {
		in := p.input()
		switch c := in.peek(); {
		case c == '\n' && inArguments:
			return Token{}
		case c == '\n':
			p.endConditions(in)
			p.inputs = p.inputs[:len(p.inputs)-1]
		case c == '#' && in.lineStart:
			p.directive(in)
		case c == '%' && in.lineStart && strings.HasPrefix(in.text[in.pos:], "%:"):
			p.budget.Errorf(p.token(in, in.scan()).Span(), "gcc reads `%%:` as the start of a directive; write `#`")
			in.skipLine()
		case in.skipping:
			in.skipLine()
		default:
			x := in.scan()
			if !inArguments {
				p.place = place{in.serial, in.file.LineAt(in.fileOffset(x.start))}
			}
			return p.token(in, x)
		}
	}
	return Token{}
}

func (p *Preprocessor) token(in *input, x lexeme) Token {
	text := in.text[x.start:x.end]
	t := Token{
		Token:      p.budget.Keep(source.Written(text, in.fileRange(x.start, x.end), in.include)),
		Kind:       x.kind,
		Spaced:     x.spaced,
		Unexpanded: x.inNumber && p.macros[text] != nil,
		frozen:     x.inNumber,
	}
	if p.poisoned[text] {
		p.budget.Errorf(t.Span(), "`#pragma GCC poison` forbids %s", Quote(text))
	}
	return t
}

// restOfLine reads the remaining tokens of a directive.
func (p *Preprocessor) restOfLine(in *input) []Token {
	var line []Token
	for in.peekInLine() != '\n' && !p.budget.Stopped() {
		line = append(line, p.token(in, in.scan()))
	}
	return line
}

// Spell returns the text of the tokens, with one space wherever there was white space.
func Spell(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// Matching returns the index of the bracket that closes the one that the tokens start with, or -1.
func Matching(tokens []Token, opener, closer string) int {
	depth := 0
	for i, t := range tokens {
		switch t.Text {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth <= 0 && i == 0 {
			break
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}
