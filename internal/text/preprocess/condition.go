package preprocess

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// value is a number in the condition of an #if, where C has only its widest two types.
type value struct {
	n        int64
	unsigned bool
}

func truth(b bool) value {
	if b {
		return value{n: 1}
	}
	return value{}
}

// evaluator computes the condition of an #if.
type evaluator struct {
	expander
	directive directive
	ahead     Token
	depth     int
	unused    int // above 0 inside an operand that &&, || or ?: does not need
	failed    bool
	gcc       int64 // the value that __GNUC__ is given
	version   Token // a use of it
}

// evaluate computes a condition. One that reads __GNUC__ must come out the same for every version.
func (p *Preprocessor) evaluate(d directive, line []Token) bool {
	seen, counter := p.Seen, p.counter
	first := evaluator{expander: expander{Preprocessor: p, rest: line, testing: true}, directive: d, gcc: oldestGCC}
	again := first
	result := first.run()
	for again.gcc++; first.version.Kind != end && !first.failed && again.gcc <= latestGCC; again.gcc++ {
		p.Seen, p.counter = seen, counter
		if v := again; v.run() != result && !v.failed {
			first.fail(first.version, unknownMacro(first.version.Text))
		}
	}
	return result
}

func (v *evaluator) run() bool {
	v.advance()
	result := v.conditional()
	if v.ahead.Kind != end {
		v.expected("an operator")
	}
	return result.n != 0 && !v.failed
}

func (v *evaluator) advance() { v.ahead = v.next() }

// fail reports the first error, and reads to the end so that no macro stays active.
func (v *evaluator) fail(at Token, message string) value {
	switch {
	case v.failed:
	case at.Kind == end:
		v.budget.Errorf(v.directive.at, "%s", message)
	default:
		v.complain(at.Span(), at.Text, "%s", message)
	}
	v.failed = true
	for v.ahead.Kind != end {
		v.advance()
	}
	return value{}
}

func (v *evaluator) expected(what string) value {
	found := "the end of the line"
	if v.ahead.Kind != end {
		found = Quote(v.ahead.Text)
	}
	return v.fail(v.ahead, "expected "+what+" in `#"+v.directive.name+"`, found "+found)
}

func (v *evaluator) expect(text string) {
	if !v.ahead.Is(text) {
		v.expected(Quote(text))
	}
	v.advance()
}

// nested reads an operand, whose value may not be needed.
func (v *evaluator) nested(needed bool, read func() value) value {
	if v.depth >= MaxNesting {
		return v.fail(v.ahead, "the condition is nested more than "+strconv.Itoa(MaxNesting)+" deep")
	}
	unused := v.unused
	if !needed {
		v.unused++
	}
	v.depth++
	result := read()
	v.depth, v.unused = v.depth-1, unused
	return result
}

func (v *evaluator) conditional() value {
	test := v.binary(1)
	if !v.ahead.Is("?") {
		return test
	}
	v.advance()
	yes := v.nested(test.n != 0, v.conditional)
	v.expect(":")
	no := v.nested(test.n == 0, v.conditional)
	if test.n == 0 {
		yes.n = no.n
	}
	return value{yes.n, yes.unsigned || no.unsigned}
}

// Precedence returns how tightly a binary operator of C binds, from 1 for || upwards, or 0 for other text.
func Precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", "<=", ">", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (v *evaluator) binary(lowest int) value {
	left := v.unary()
	for v.ahead.Kind == Symbol && Precedence(v.ahead.Text) >= lowest {
		op := v.ahead
		v.advance()
		decided := op.Is("&&") && left.n == 0 || op.Is("||") && left.n != 0
		right := v.nested(!decided, func() value { return v.binary(Precedence(op.Text) + 1) })
		if right.n == 0 && (op.Is("/") || op.Is("%")) {
			if v.unused == 0 {
				return v.fail(op, "division by zero in `#"+v.directive.name+"`")
			}
			right.n = 1
		}
		left = apply(op.Text, left, right)
	}
	return left
}

func apply(op string, a, b value) value {
	unsigned := a.unsigned || b.unsigned
	switch {
	case op == "<<" || op == ">>":
		return shift(a, b, op == "<<")
	case op == "&&":
		return truth(a.n != 0 && b.n != 0)
	case op == "||":
		return truth(a.n != 0 || b.n != 0)
	case unsigned:
		return arithmetic(op, uint64(a.n), uint64(b.n), true)
	}
	return arithmetic(op, a.n, b.n, false)
}

func arithmetic[N int64 | uint64](op string, a, b N, unsigned bool) value {
	switch op {
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "/":
		a /= b
	case "%":
		a %= b
	case "&":
		a &= b
	case "|":
		a |= b
	case "^":
		a ^= b
	case "!=":
		return truth(a != b)
	default: // a comparison, which holds if it is spelled with the sign of the order
		return truth(strings.IndexByte(op, "<=>"[cmp.Compare(a, b)+1]) >= 0)
	}
	return value{int64(a), unsigned}
}

func shift(a, by value, left bool) value {
	count := uint64(by.n)
	if by.n < 0 && !by.unsigned {
		count, left = -count, !left
	}
	switch {
	case left:
		a.n <<= count
	case a.unsigned:
		a.n = int64(uint64(a.n) >> count)
	default:
		a.n >>= count
	}
	return a
}

func (v *evaluator) unary() value {
	op := v.ahead
	if !op.Is("!") && !op.Is("~") && !op.Is("-") && !op.Is("+") {
		return v.operand()
	}
	v.advance()
	x := v.nested(true, v.unary)
	switch op.Text {
	case "!":
		return truth(x.n == 0)
	case "~":
		x.n = ^x.n
	case "-":
		x.n = -x.n
	}
	return x
}

func (v *evaluator) operand() value {
	t := v.ahead
	switch {
	case t.Is("("):
		v.advance()
		x := v.nested(true, v.conditional)
		v.expect(")")
		return x
	case t.Is("defined"):
		return v.defined()
	case t.Kind == Word && v.isUnknown(t.Text):
		return v.unknown()
	case t.Kind == Word: // a name that is not a macro counts as 0, even true
		v.advance()
		return value{}
	case t.Kind == Number || t.Kind == Character:
		x, ok := literal(t)
		if !ok {
			return v.fail(t, Quote(t.Text)+" is not a number")
		}
		v.advance()
		return x
	}
	return v.expected("a number or a name")
}

// unknown reads a name of gcc's that has no one value.
func (v *evaluator) unknown() (x value) {
	switch t := v.ahead; {
	case t.Is("__has_include") || t.Is("__has_include_next"):
		return v.hasInclude()
	case t.Is("__GNUC__"):
		v.version, x.n = t, v.gcc
	case v.unused == 0:
		return v.fail(t, unknownMacro(t.Text))
	}
	v.advance()
	return x
}

func (v *evaluator) hasInclude() value {
	operator := v.ahead
	v.advance()
	if !v.ahead.Is("(") {
		return v.expected("`(`")
	}
	// A name that is written out in angle brackets is not expanded.
	next := v.next
	if pending := *v.pending(); len(pending) > 0 && pending[0].Is("<") {
		next = func() Token { return v.take(false) }
	}
	var name []Token
	for v.ahead = next(); v.ahead.Kind != end && !v.ahead.Is(")"); v.ahead = next() {
		name = append(name, v.ahead)
	}
	spelled := Spell(name)
	if !isFileName(spelled) {
		return v.fail(operator, Quote(operator.Text)+" needs the name of a file in double quotes")
	}
	found := v.unused > 0 || v.exists(spelled, operator.Is("__has_include_next"))
	if !found && !v.files.alone && mayBeSystemHeader(spelled) {
		return v.fail(operator, "gcc looks for "+Quote(spelled)+" in the system's folders, which differ between machines; name its folder with -I")
	}
	v.expect(")")
	return truth(found)
}

func (v *evaluator) defined() value {
	keyword, name := v.ahead, v.take(false)
	parenthesised := name.Is("(")
	if parenthesised {
		name = v.take(false)
	}
	if name.Kind != Word {
		return v.fail(keyword, "`defined` needs the name of a macro")
	}
	if v.unused == 0 && v.mayBeDefined(name.Text) {
		return v.fail(name, unknownMacro(name.Text))
	}
	result := truth(v.isDefined(name.Ident()))
	v.advance()
	if parenthesised {
		v.expect(")")
	}
	return result
}

func literal(t Token) (value, bool) {
	if t.Kind == Character {
		inside := t.Text[1 : len(t.Text)-1]
		if octal, err := strconv.ParseUint(strings.TrimPrefix(inside, `\`), 8, 7); err == nil && inside[0] == '\\' {
			return value{n: int64(octal)}, true
		}
		c, _, rest, err := strconv.UnquoteChar(inside, '\'')
		return value{n: int64(c)}, err == nil && rest == "" && c < utf8.RuneSelf // above that, the sign depends on the machine
	}
	digits := strings.TrimRight(t.Text, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	unsigned := int64(n) < 0 || strings.ContainsAny(t.Text[len(digits):], "uU")
	return value{int64(n), unsigned}, err == nil && !strings.ContainsAny(digits, "_oO")
}
