package chain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// pieces divides the heads of two paired items, so that each piece is changed by at most one edit.
func (s *scope) pieces(a, b *item) []piece {
	if squeezed(a.head) == squeezed(b.head) {
		return fixed(b.head)
	}
	x, _ := a.node.(*ast.Declarator)
	y, _ := b.node.(*ast.Declarator)
	switch {
	case a.form == process && strings.HasPrefix(a.head, "active") != strings.HasPrefix(b.head, "active"):
		return []piece{{[2]string{a.head, b.head}, s.wholeEdit(ofProcesses, b)}}
	case x != nil && x.Chan != nil && y.Chan != nil:
		return s.channelPieces(a, b, x.Chan, y.Chan)
	case isMessage(a) && isMessage(b) && !s.isClaim:
		return s.messagePieces(a, b)
	}
	return s.rewired(a.head, b.head, b)
}

// changed returns a piece, with an edit if the two texts differ.
func changed(before, after string, by func() *edit) []piece {
	if squeezed(before) == squeezed(after) {
		return fixed(after)
	}
	return []piece{{[2]string{before, after}, by()}}
}

// rewired is for what can only be a change of structure. If it is none, the models will not align.
func (d *diff) rewired(before, after string, it *item) []piece {
	return changed(before, after, func() *edit { return d.wholeEdit(structure, it) })
}

func (d *diff) channelPieces(a, b *item, x, y *ast.ChanInit) []piece {
	name := func(it *item) string { return it.head[:strings.LastIndex(it.head, "=")] }
	gates := min(d.gates[b.name], len(y.Fields)-1)
	fields, added := y.Fields[:len(y.Fields)-gates], y.Fields[len(y.Fields)-gates:]
	resize := func() *edit { return d.newEdit(structure, b) }
	if squeezed(name(a)+spellAll(x.Fields, ",")) != squeezed(name(b)+spellAll(fields, ",")) {
		resize = func() *edit { return d.wholeEdit(structure, b) }
	}
	return slices.Concat(
		d.rewired(name(a), name(b), b), fixed("= ["), changed(spell(x.Capacity), spell(y.Capacity), resize), fixed("] of { "),
		d.rewired(spellAll(x.Fields, ", "), spellAll(fields, ", "), b), gatePieces(d, added, b), fixed(" }"))
}

func gatePieces[N ast.Node](d *diff, gates []N, it *item) []piece {
	if len(gates) == 0 {
		return nil
	}
	return []piece{{[2]string{"", ", " + spellAll(gates, ", ")}, d.wholeEdit(late, it)}}
}

// message is the text of a send or a receive.
type message struct {
	channel, operator, closing string
	args                       []ast.Expr
}

func messageOf(it *item) message {
	if send, is := it.node.(*ast.Send); is {
		return message{channel: spell(send.Channel), operator: " " + spell(ast.Extent{At: send.Operator}) + " ", args: send.Args}
	}
	receive := it.node.(*ast.Receive)
	m := message{channel: spell(receive.Channel), operator: " ? ", args: receive.Args}
	if receive.Random {
		m.operator = " ?? "
	}
	if receive.Copy {
		m.operator, m.closing = m.operator+"<", ">"
	}
	return m
}

func (d *diff) messagePieces(a, b *item) []piece {
	x, y := messageOf(a), messageOf(b)
	channel := b.edge.Message.Channel.Var
	if declared := d.ends[1].Survey.DeclaredAt(b.edge.Message.Channel); len(declared) > 0 {
		channel = declared[0].Var
	}
	gates := 0
	if channel != nil {
		gates = max(0, min(d.gates[channel.Path[0].Name], len(y.args)-1, len(b.edge.Message.Fields)-len(a.edge.Message.Fields)))
	}
	added := y.args[len(y.args)-gates:]
	y.args = y.args[:len(y.args)-gates]
	operator := changed(x.operator, y.operator, func() *edit {
		switch {
		case !a.does(model.Send):
			return d.newEdit(foreign, b)
		case b.edge.Message.Sorted:
			return d.newEdit(sorting, b)
		}
		return d.newEdit(unsort, a)
	})
	closing := fixed(x.closing)
	if x.closing != y.closing {
		closing = []piece{{[2]string{x.closing, y.closing}, operator[0].edit}}
	}
	return slices.Concat(d.rewired(x.channel, y.channel, b), operator, d.argumentPieces(a, b, x.args, y.args, gates), gatePieces(d, added, b), closing)
}

// argumentPieces tells the fields that are blanked from a tag in front and padding behind.
func (d *diff) argumentPieces(a, b *item, x, y []ast.Expr, gates int) []piece {
	tags := len(b.edge.Message.Fields) - gates - len(a.edge.Message.Fields)
	if tags == 0 && len(x) != len(y) && a.does(model.Send) { // a struct is blanked, or was
		if len(x) < len(y) {
			return []piece{{[2]string{spellAll(x, ", "), spellAll(y, ", ")}, d.newEdit(blank, b)}}
		}
		return []piece{{[2]string{spellAll(x, ", "), spellAll(y, ", ")}, d.newEdit(unblank, a)}}
	}
	offset := min(tags, 1)
	fits := func(p, q ast.Expr) bool {
		return tags == 0 || squeezed(spell(p)) == squeezed(spell(q)) || a.does(model.Send) && spell(q) == "0"
	}
	if tags < 0 || len(y) != len(x)+tags || !slices.EqualFunc(x, y[offset:][:len(x)], fits) {
		return d.rewired(spellAll(x, ", "), spellAll(y, ", "), b)
	}
	var pieces []piece
	for i, arg := range y {
		comma := ", "
		switch own := i - offset; {
		case own < 0:
			pieces = append(pieces, d.rewired("", spell(arg)+comma, b)...)
		case own >= len(x):
			pieces = append(pieces, d.rewired("", comma+spell(arg), b)...)
		default:
			if own == 0 {
				comma = ""
			}
			pieces = append(pieces, changed(comma+spell(x[own]), comma+spell(arg), func() *edit { return d.fieldEdit(a, b, x[own], arg) })...)
		}
	}
	return pieces
}

func (d *diff) fieldEdit(a, b *item, before, after ast.Expr) *edit {
	value := func(it *item, arg ast.Expr) *model.Expr {
		i := slices.IndexFunc(it.edge.Message.Fields, func(f model.Field) bool { return f.Span == arg.Span() })
		if i < 0 || !it.does(model.Send) {
			return nil
		}
		return it.edge.Message.Fields[i].Value
	}
	switch x, y := value(a, before), value(b, after); {
	case isConstant(x) && (!isConstant(y) || x.Value == 0 && y.Value != 0):
		e := d.newEdit(unblank, a)
		e.doubtful = x.Value != 0 || isConstant(y)
		return e
	case isConstant(y) && (!isConstant(x) || x.Value != y.Value):
		e := d.newEdit(blank, b)
		e.doubtful = y.Value != 0
		return e
	}
	return d.wholeEdit(structure, b)
}

// findGates notes the rendezvous channels that have gained fields of truth values.
func (d *diff) findGates() {
	d.gates = map[string]int{}
	widths := map[string]int{}
	for _, c := range channelsOf(d.ends[0].Program) {
		widths[c.Var.Path[0].Name] = len(c.Fields)
	}
	for _, e := range d.ends[1].Program.Edges() {
		if e.Message == nil {
			continue
		}
		for _, c := range d.ends[1].Survey.DeclaredAt(e.Message.Channel) {
			name := c.Var.Path[0].Name
			width := cmp.Or(widths[name], len(c.Fields))
			if c.Capacity == 0 && width < len(c.Fields) && len(e.Message.Fields) == len(c.Fields) &&
				!slices.ContainsFunc(c.Fields[width:], func(t model.Type) bool { return t.Kind > model.Bool }) {
				d.gates[name] = len(c.Fields) - width
			}
		}
	}
}

func channelsOf(p *model.Program) []*model.Channel {
	channels := slices.Clone(p.Channels)
	for _, t := range p.Proctypes {
		channels = append(channels, t.Channels...)
	}
	return channels
}

// findResumption looks for a new rendezvous channel on which a process waits just after it has sent.
func (d *diff) findResumption() {
	for _, e := range d.ends[1].Program.Edges() {
		if e.Action != model.Send || len(e.To.Edges) != 1 || e.To.Edges[0].Action != model.Receive {
			continue
		}
		m := e.To.Edges[0].Message
		v := m.Channel.Var
		isNew := func() bool {
			return !slices.ContainsFunc(d.ends[0].Program.Globals, func(old *model.Var) bool { return old.Name == v.Name })
		}
		if v != nil && v.Owner == nil && v.Size == 1 && len(m.Fields) == 1 && m.Fields[0].Target == nil && isNew() && d.gains(model.Receive) {
			d.resumption = v.Name
		}
	}
}

func (d *diff) resumes(it *item) bool {
	return isMessage(it) && d.resumption != "" && it.edge.Message.Channel.Var != nil && it.edge.Message.Channel.Var.Name == d.resumption
}
