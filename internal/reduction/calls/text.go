package calls

import (
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// text ties the parts of a program to what the user wrote.
type text struct {
	draft        *rewrite.Draft
	procs        map[*model.Proctype]*ast.Proc
	statements   map[source.Span]statement
	declarations map[source.Span]declaration // by the declared name
	runs         []*ast.Run
	names        map[string]string // the new ones, by the name that was wanted
}

// statement is a step of a sequence, without its labels.
type statement struct {
	ast.Stmt
	next   ast.Stmt    // nil for the last
	first  bool        // no step and no label comes before it
	atomic *ast.Atomic // whose body the sequence is, or nil
}

type declaration struct {
	*ast.VarDecl
	*ast.Declarator
}

func newText(d *rewrite.Draft) *text {
	t := &text{
		draft: d, procs: map[*model.Proctype]*ast.Proc{}, statements: map[source.Span]statement{},
		declarations: map[source.Span]declaration{}, names: map[string]string{},
	}
	bodies := map[*ast.Block]*ast.Atomic{}
	d.Tree.Inspect(func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Proc:
			if i := slices.IndexFunc(d.Program.Proctypes, func(p *model.Proctype) bool { return p.Span == n.Span() }); i >= 0 {
				t.procs[d.Program.Proctypes[i]] = n
			}
		case *ast.VarDecl:
			for _, v := range n.Vars {
				t.declarations[v.Name.Span()] = declaration{n, v}
			}
		case *ast.Run:
			t.runs = append(t.runs, n)
		case *ast.Atomic:
			bodies[n.Body] = n
		case *ast.Block:
			t.addSequence(n.Stmts, bodies[n])
		case *ast.Option:
			t.addSequence(n.Stmts, nil)
		}
		return true
	})
	return t
}

func (t *text) addSequence(stmts []ast.Stmt, atomic *ast.Atomic) {
	for i, s := range stmts {
		own := statement{Stmt: s, first: i == 0, atomic: atomic}
		for labelled, is := s.(*ast.Labeled); is && labelled.Stmt != nil; labelled, is = own.Stmt.(*ast.Labeled) {
			own.Stmt, own.first = labelled.Stmt, false
		}
		if i+1 < len(stmts) {
			own.next = stmts[i+1]
		}
		t.statements[own.Span()] = own
	}
}

// fresh returns the same new name whenever it is asked for the same one.
func (t *text) fresh(wanted string) string {
	if t.names[wanted] == "" {
		t.names[wanted] = t.draft.FreshName(wanted, func(name string) bool { return t.names[name] != "" })
	}
	return t.names[wanted]
}

// lent names the caller's variable that stands for one of the callee's.
func (t *text) lent(v *model.Var) string {
	return t.fresh("my_" + v.Owner.Name + "_" + strings.TrimPrefix(v.Path[0].Name, "my_"))
}

// results names the variables for the fields of a message, after its channel.
func (t *text) results(e *model.Edge) (names []string) {
	name := strings.ReplaceAll(e.Message.Channel.Var.Name, ".", "_") + "_out"
	if len(e.Message.Fields) == 1 {
		return []string{t.fresh(name)}
	}
	for i := range e.Message.Fields {
		names = append(names, t.fresh(name+"_"+strconv.Itoa(i+1)))
	}
	return names
}

// declare writes a declaration like that of a variable, with another name and no initialiser.
func (t *text) declare(v *model.Var, name string) string {
	d := t.declarations[v.Span]
	if d.Len != nil {
		name += "[" + d.Len.Span().Expanded() + "]"
	} else if d.Bits != nil {
		name += " : " + d.Bits.Span().Expanded()
	}
	return d.Type.Span().Expanded() + " " + name
}

// declareField writes the declaration of a variable that holds the same values as a field.
func declareField(t model.Type, name string) string {
	kinds := [...]string{
		model.Bit: "bit", model.Bool: "bool", model.Byte: "byte", model.Pid: "pid", model.Short: "short",
		model.Int: "int", model.Unsigned: "unsigned", model.Mtype: "mtype", model.Chan: "chan",
	}
	switch {
	case t.Kind == model.Unsigned:
		name += " : " + strconv.Itoa(int(t.Bits))
	case t.Subtype != "":
		name = ": " + t.Subtype + " " + name
	case t.Kind <= model.Bool && t.Bits > 1:
		t.Kind = model.Byte
	}
	return kinds[t.Kind] + " " + name
}

// renamed spells an element of a variable under another name.
func renamed(v *model.Var, element int, name string) string {
	return name + strings.TrimPrefix(v.ElementName(element), v.Path[0].Name)
}

// below returns what must follow the text of an argument to name one of its values: nothing, unless it is a struct.
func below(arg ast.Expr, value *model.Expr) string {
	arg = ast.Unparen(arg)
	if value.Op != model.OpVar || !ast.IsReference(arg) {
		return ""
	}
	spelled := 1
	for x := arg; x != nil; {
		switch outer := x.(type) {
		case *ast.Selector:
			x, spelled = outer.X, spelled+1
		case *ast.Index:
			x = outer.X
		default:
			x = nil
		}
	}
	suffix, indices := "", value.Args
	for _, segment := range slices.Backward(value.Var.Path[min(spelled, len(value.Var.Path)):]) {
		if last := len(indices) - 1; segment.Len > 0 {
			suffix, indices = "["+strconv.Itoa(int(indices[last].Value))+"]"+suffix, indices[:last]
		}
		suffix = "." + segment.Name + suffix
	}
	return suffix
}
