package count

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// binary lists the operators by how tightly they bind, the loosest first.
var binary = []map[model.Op]string{
	{model.OpOr: "||"}, {model.OpAnd: "&&"}, {model.OpBitOr: "|"}, {model.OpBitXor: "^"}, {model.OpBitAnd: "&"},
	{model.OpEq: "==", model.OpNe: "!="}, {model.OpLt: "<", model.OpLe: "<=", model.OpGt: ">", model.OpGe: ">="},
	{model.OpShiftLeft: "<<", model.OpShiftRight: ">>"}, {model.OpAdd: "+", model.OpSub: "-"}, {model.OpMul: "*", model.OpDiv: "/", model.OpMod: "%"},
}

var (
	prefixes  = map[model.Op]string{model.OpNeg: "-", model.OpNot: "!", model.OpComplement: "~"}
	functions = map[model.Op]string{model.OpLen: "len", model.OpEmpty: "empty", model.OpNotEmpty: "nempty", model.OpFull: "full", model.OpNotFull: "nfull"}
)

// exprText writes an expression in a place that needs at least some tightness.
func exprText(e *model.Expr, tightness int) string {
	level := slices.IndexFunc(binary, func(ops map[model.Op]string) bool { return ops[e.Op] != "" })
	var text string
	switch {
	case level >= 0:
		text = exprText(e.Args[0], level) + " " + binary[level][e.Op] + " " + exprText(e.Args[1], level+1)
	case prefixes[e.Op] != "":
		text, level = prefixes[e.Op]+exprText(e.Args[0], len(binary)+1), len(binary)
	case e.Op == model.OpConst && e.Value < 0:
		text, level = fmt.Sprint(e.Value), len(binary)
	default:
		return primaryText(e)
	}
	if level < tightness {
		return "(" + text + ")"
	}
	return text
}

func primaryText(e *model.Expr) string {
	switch {
	case e.Mtype != "":
		return e.Mtype
	case e.Op == model.OpConst:
		return fmt.Sprint(e.Value)
	case e.Op == model.OpTimeout:
		return "timeout"
	case e.Op == model.OpCond:
		return fmt.Sprintf("(%s -> %s : %s)", exprText(e.Args[0], 0), exprText(e.Args[1], 0), exprText(e.Args[2], 0))
	case e.Op == model.OpPoll:
		return messageText(e.Message, "?", "[", "]")
	case functions[e.Op] != "":
		return functions[e.Op] + "(" + exprText(e.Args[0], 0) + ")"
	case e.Op != model.OpVar:
		return e.Span.Expanded()
	}
	var parts []string
	indices := e.Args
	for _, segment := range e.Var.Path {
		if parts = append(parts, segment.Name); segment.Len > 0 {
			parts[len(parts)-1] += "[" + exprText(indices[0], 0) + "]"
			indices = indices[1:]
		}
	}
	return strings.Join(parts, ".")
}

func messageText(m *model.Message, operator, open, shut string) string {
	var fields []string
	for _, f := range m.Fields {
		switch {
		case f.Target != nil:
			fields = append(fields, exprText(f.Target, 0))
		case f.Value == nil:
			fields = append(fields, "_")
		case operator == "!":
			fields = append(fields, exprText(f.Value, len(binary)+1))
		case f.Value.Op == model.OpConst:
			fields = append(fields, exprText(f.Value, 0))
		default:
			fields = append(fields, "eval("+exprText(f.Value, 0)+")")
		}
	}
	if m.Sorted || m.Random {
		operator += operator
	}
	return exprText(m.Channel, 0) + operator + open + strings.Join(fields, ", ") + shut
}

func statementText(e *model.Edge) string {
	switch {
	case e.Spawn != nil:
		return e.Span.Text()
	case e.Action == model.Else:
		return "else"
	case e.Action == model.Assert:
		return "assert(" + exprText(e.Expr, 0) + ")"
	case e.Action == model.Send:
		return messageText(e.Message, "!", "", "")
	case e.Action == model.Receive && e.Message.Copy:
		return messageText(e.Message, "?", "<", ">")
	case e.Action == model.Receive:
		return messageText(e.Message, "?", "", "")
	case e.Action == model.Guard && model.Same(e.Expr, number(1)):
		return "skip"
	case e.Action == model.Guard:
		return exprText(e.Expr, 0)
	}
	s := e.Stores[0]
	if s.Target == nil {
		return "_ = " + exprText(s.Value, 0)
	}
	target, value := exprText(s.Target, 0), exprText(s.Value, 0)
	switch value {
	case target + " + 1":
		return target + "++"
	case target + " - 1":
		return target + "--"
	}
	return target + " = " + value
}

// stepText writes a statement and all that follows it.
func stepText(s *step) string {
	text := statementText(s.Edge)
	if s.offer { // a bare one beside an else would turn Spin's reduction off
		return "if :: " + text + " fi"
	}
	if len(s.next) == 0 {
		return text
	}
	separator := "; "
	if s.Action == model.Guard || s.Action == model.Else {
		separator = " -> "
	}
	var options []string
	for _, next := range s.next {
		options = append(options, stepText(next))
	}
	return text + separator + choiceText(options)
}

func choiceText(options []string) string {
	if len(options) == 1 {
		return options[0]
	}
	return "if :: " + strings.Join(options, " :: ") + " fi"
}

// fitsDStep reports whether there is no choice, which a d_step would decide, and nothing that Spin rejects in one.
func (s *step) fitsDStep() bool {
	return !model.Remotes.In(s) && (len(s.next) == 0 || len(s.next) == 1 && s.next[0].fitsDStep())
}
