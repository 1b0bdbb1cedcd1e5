package trailfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// formulas returns those of which Spin makes claims, and the type of the first: they come after all bodies.
func formulas(p *model.Program) (own []*model.Property, firstType int) {
	firstType = len(p.Proctypes)
	for _, property := range p.Properties {
		if property.Body != nil {
			firstType++
		} else if file := property.Span.Range().File; property.Kind == model.Formula && file != nil && !file.Virtual {
			own = append(own, property)
		}
	}
	return own, firstType
}

// claimOfType returns the property of the claim that a trail names, or nil.
func claimOfType(p *model.Program, spinType int) *model.Property {
	for _, property := range p.Properties {
		if property.Kind == model.Claim || property.Kind == model.Formula || property.Kind == model.Progress {
			if typeOf(p, property) == spinType {
				return property
			}
		}
	}
	return nil
}

// typeOf numbers a claim. That of progress comes last. A formula that the model lacks gets a number
// beyond it, for which Spin counts a claim among the processes, and starts none.
func typeOf(p *model.Program, property *model.Property) int {
	own, first := formulas(p)
	switch i := slices.Index(own, property); {
	case property.Body != nil:
		return property.Body.SpinType
	case i >= 0:
		return first + i
	case property.Kind == model.Progress:
		return first + len(own)
	}
	return first + len(own) + 1
}

// claimOf returns the type of a property's claim, and the claim if its transitions are known.
func claimOf(p *model.Program, property *model.Property) (int, *model.Proctype) {
	claim, first := property.Body, p.Transitions
	own, _ := formulas(p)
	for _, formula := range own[:slices.Index(own, property)+1] {
		if claim, first = translated(formula, first); first < 0 {
			break
		}
	}
	return typeOf(p, property), claim
}

// shapes are the claims that Spin makes of the usual formulas, whose conditions are a to d. To know
// the numbers of any other would take a copy of its translator. A claim is its states, with * before
// one that accepts. An option is the conditions that it tests, in capitals if negated and with + for
// or, and its target, which is ! where the claim fails. After ~, Spin orders them by the conditions'
// text: only their number is known, which the later claims need.
var shapes = map[string]string{
	"a":                   "*A>!",
	"[]a":                 "A>! >0",
	"!<>a":                "a>! >0",
	"<>a":                 "*A>0",
	"![]a":                "*a>0",
	"[]<>a":               "A>1 >0; *A>1",
	"!<>[]a":              "a>1 >0; *a>1",
	"<>[]a":               "A>1 >0; *>0",
	"![]<>a":              "a>1 >0; *>0",
	"(aUb)":               "*B>0 AB>!",
	"!(aUb)":              "b>! a>0",
	"[](aUb)":             "B>1 AB>! >0; *B>1 AB>!",
	"(aVb)":               "B>! A>0",
	"(aWb)":               "AB>1 AB>! B>0 AB>2; *B>1 AB>!; *A>! >3; A>! >3",
	"(a|<>b)":             "*AB>1; *B>1",
	"(a|[]b)":             "AB>! A>1; B>! >1",
	"(a|[]<>b)":           "AB>1 A>2; *B>1; B>1 >2",
	"(a|<>[]b)":           "AB>1 A>2; *>2; B>1 >2",
	"(a|(bUc))":           "*AC>1 ABC>!; *C>1 BC>!",
	"[](a|<>b)":           "AB>1 >0; *B>1",
	"[](a|[]b)":           "AB>! A>1 >0; B>! >1",
	"[](a|!<>b)":          "Ab>! A>1 >0; b>! >1",
	"[](a|[]<>b)":         "AB>1 A>2 >0; *B>1; B>1 >2",
	"[](a|<>[]b)":         "AB>1 A>2 >0; *>2; B>1 >2",
	"[](a|(bUc))":         "AC>1 ABC>! >0; *C>1 BC>!",
	"[](a|(bWc))":         "ABC>1 ABC>! AC>3 ABC>2 >0; *C>1 BC>!; *B>! >4; BC>1 BC>! C>3 BC>2; B>! >4",
	"(!<>a|<>b)":          "aB>1 B>0; *B>1",
	"(!<>a|<>[]b)":        "aB>1 a>2 >0; *>2; B>1 >2",
	"(!<>a|(bUc))":        "aC>1 aBC>! C>0 BC>2; *C>1 BC>!; a>! >2",
	"(![]a|<>b)":          "*aB>0",
	"(![]a|[]b)":          "aB>1 a>0; *a>1",
	"(<>a|<>b)":           "*AB>0",
	"([]a&[]b)":           "A+B>! >0",
	"([]a&<>b)":           "B>1 A>! >2; *B>1; A>! >2",
	"(<>a&[]b)":           "A>1 B>! >2; *A>1; B>! >2",
	"(<>a&<>[]b)":         "B>1 >3 A>2; *>3; *A>2; B>1 >3",
	"<>(a&<>b)":           "*B>1 A>0; *B>1",
	"!<>(a&<>b)":          "ab>! a>1 >0; b>! >1",
	"(<>a&<>b)":           "~*A>1 B>2; *A>1; *B>2",
	"([]a|[]b)":           "~AB>! B>1 A>2 >0; A>! >1; B>! >2",
	"(!<>a|[]b)":          "~aB>! B>1 a>2 >0; a>! >1; B>! >2",
	"([]<>a&[]<>b)":       "~A>1 B>2 >0; *A>1; *B>2",
	"(!<>[]a|[]<>b)":      "~aB>1 B>2 a>3 >0; *aB>1; aB>1 B>2; aB>1 a>3",
	"[](a|(<>b&<>c))":     "~AB>1 AC>2 >0; *B>1; *C>2",
	"[]((a|<>b)&(c|<>d))": "~AB>1 CD>2 >0; *B>1; *D>2",
}

// longestFormula keeps a condition, with the parentheses that Spin adds, within the 2,047 letters that it looks ahead.
const longestFormula = 900

// translated returns the claim of a formula, numbered from first on, and the number after it. They are nil and -1 if unknown.
// Spin writes each state as a do, and each option as a guard with a goto, or with an assert in an atomic.
func translated(formula *model.Property, first int) (_ *model.Proctype, next int) {
	var conditions []*model.Expr
	listed, known := shapes[shapeOf(formula.Formula, &conditions)]
	if !known || len(formula.Span.Expanded()) > longestFormula {
		return nil, -1
	}
	listed, anyOrder := strings.CutPrefix(listed, "~")
	states := strings.Split(listed, "; ")
	claim := &model.Proctype{Final: &model.Location{}}
	for _, state := range states {
		claim.Locations = append(claim.Locations, &model.Location{Accept: state[0] == '*'})
	}
	add := func(e *model.Edge) {
		e.ID, e.Transition = len(claim.Edges), first
		claim.Edges, e.From.Edges, first = append(claim.Edges, e), append(e.From.Edges, e), first+1
	}
	for i, state := range states {
		for option := range strings.FieldsSeq(strings.TrimPrefix(state, "*")) {
			tests, target, _ := strings.Cut(option, ">")
			guard := &model.Edge{From: claim.Locations[i], Expr: testOf(tests, conditions)}
			add(guard)
			if to, err := strconv.Atoi(target); err == nil {
				guard.To = claim.Locations[to]
			} else {
				guard.To, guard.Control = &model.Location{}, model.Atomic
				add(&model.Edge{From: guard.To, To: claim.Final, Action: model.Assert, Expr: &model.Expr{Op: model.OpConst}})
			}
			first++ // the goto, or the atomic
		}
		first += 3 // the do, where its options meet, and its exit
	}
	if strings.Contains(listed, "!") {
		first++ // a last state, which accepts all
	}
	if claim.Start = claim.Locations[0]; anyOrder {
		claim = nil
	}
	return claim, first + 1 // for the closing brace
}

// testOf returns what an option of a shape tests.
func testOf(letters string, conditions []*model.Expr) *model.Expr {
	if left, right, either := strings.Cut(letters, "+"); either {
		return apply(model.OpOr, testOf(left, conditions), testOf(right, conditions))
	}
	all := &model.Expr{Op: model.OpConst, Value: 1}
	for _, letter := range strings.ToLower(letters) {
		test := conditions[letter-'a']
		if !strings.ContainsRune(letters, letter) {
			test = apply(model.OpNot, test)
		}
		all = apply(model.OpAnd, all, test)
	}
	return all
}

func apply(op model.Op, args ...*model.Expr) *model.Expr { return &model.Expr{Op: op, Args: args} }

var infixes = map[model.TemporalOp]string{model.And: "&", model.Or: "|", model.Implies: "|", model.Until: "U", model.WeakUntil: "W", model.Release: "V"}

// shapeOf spells a formula with a letter for each part that has no temporal operator, and collects those.
// Spin rewrites a -> b as !a || b, and takes such a part as one condition (tl_lex.c, is_predicate).
func shapeOf(f *model.Temporal, conditions *[]*model.Expr) string {
	if e := condition(f); e != nil {
		bare := withoutNot(e)
		if !isOpaque(e) || slices.ContainsFunc(*conditions, func(other *model.Expr) bool { return model.Same(withoutNot(other), bare) }) {
			return "?"
		}
		*conditions = append(*conditions, e)
		return string(rune('a' + len(*conditions) - 1))
	}
	if prefix := map[model.TemporalOp]string{model.Not: "!", model.Always: "[]", model.Eventually: "<>"}[f.Op]; prefix != "" {
		return prefix + shapeOf(f.Left, conditions)
	}
	left, infix := f.Left, infixes[f.Op]
	switch {
	case infix == "":
		return "?"
	case f.Op == model.Until && left.Op == model.Atom && left.Atom.Span.Expanded() == "true":
		return "<>" + shapeOf(f.Right, conditions)
	case f.Op == model.Implies:
		left = &model.Temporal{Op: model.Not, Left: left}
	}
	return "(" + shapeOf(left, conditions) + infix + shapeOf(f.Right, conditions) + ")"
}

// condition returns a formula as an expression, or nil if Spin's translator looks into it.
func condition(f *model.Temporal) *model.Expr {
	if f.Op == model.Atom {
		return f.Atom
	}
	op, plain := map[model.TemporalOp]model.Op{model.Not: model.OpNot, model.And: model.OpAnd, model.Or: model.OpOr, model.Implies: model.OpOr}[f.Op]
	if !plain {
		return nil
	}
	left := condition(f.Left)
	if left == nil {
		return nil
	}
	if f.Op == model.Not {
		return apply(op, left)
	}
	if f.Op == model.Implies {
		left = apply(model.OpNot, left)
	}
	if right := condition(f.Right); right != nil {
		return apply(op, left, right)
	}
	return nil
}

func withoutNot(e *model.Expr) *model.Expr {
	for e.Op == model.OpNot {
		e = e.Args[0]
	}
	return e
}

// isOpaque reports whether Spin finds no operator of its logic in the text of a condition, such as
// the arrow of a conditional or of x<-1.
func isOpaque(e *model.Expr) bool {
	return withoutNot(e).Op != model.OpConst && !model.Contains(e, func(x *model.Expr) bool {
		return x.Op == model.OpCond || x.Op == model.OpEmbeddedC || x.Op == model.OpLt && (x.Args[1].Op == model.OpNeg || x.Args[1].Value < 0)
	})
}
