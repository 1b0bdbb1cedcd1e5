package chain

import (
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

// betweenName is the file name of a model between the two.
const betweenName = "<edited>"

var opening = map[grip]string{loose: "{ ", atomic: "atomic { ", dStep: "d_step { "}

// writer prints the model that some edits make. Each entry has the same line in all such models, as
// the proof of a slice goes by lines, and so that a place in one leads back to the user's text.
type writer struct {
	strings.Builder
	made  []bool
	lines []*entry
}

func (d *diff) write(made []bool) string {
	w := &writer{made: made, lines: []*entry{nil}}
	w.sequence(d.units, true)
	d.lines = w.lines
	return w.String() + "\n"
}

func (w *writer) side(e *edit) int {
	if e != nil && w.made[e.id] {
		return 1
	}
	return 0
}

func (w *writer) newLine(e *entry) {
	w.WriteByte('\n')
	w.lines = append(w.lines, e)
}

func (w *writer) put(shown bool, texts ...string) {
	for i := 0; shown && i < len(texts); i++ {
		w.WriteString(texts[i])
	}
}

// sequence prints only the ends of the lines unless it is shown.
func (w *writer) sequence(entries []*entry, shown bool) {
	var open []*brace
	var last *entry
	for _, e := range entries {
		present := shown && (e.edit == nil || w.side(e.edit) == e.side())
		if !present {
			w.newLine(e)
			w.entry(e, false)
			continue
		}
		side, isCut := e.shape(w.made)
		braces := e.braces[side]
		kept := len(shared(open, braces))
		if isCut && last != nil && gripOf(shared(last.braces[1], e.braces[1]), loose) == loose {
			for kept > 0 && gripOf(open[:kept], loose) != loose {
				kept--
			}
		}
		w.WriteString(strings.Repeat(" };", len(open)-kept))
		if w.newLine(e); e.item().form == label { // no block may begin with one
			braces = braces[:kept]
		}
		for _, b := range braces[kept:] {
			w.WriteString(opening[b.grip])
		}
		w.entry(e, true)
		open, last = braces, e
	}
	w.put(shown && last == nil, " skip;")
	w.WriteString(strings.Repeat(" };", len(open)))
}

func (w *writer) entry(e *entry, shown bool) {
	for _, p := range e.pieces {
		w.put(shown, p.text[w.side(p.edit)])
	}
	it := e.item()
	for i, part := range e.parts {
		switch {
		case it.form == choice:
			w.newLine(e)
			w.put(shown, "::")
		case i > 0:
			w.put(shown, " } unless {")
		default:
			w.put(shown, " {")
		}
		w.sequence(part, shown)
	}
	switch {
	case it.form == choice:
		w.newLine(e)
		w.put(shown, map[string]string{"if": "fi;", "do": "od;"}[it.head])
	case len(e.parts) > 0:
		w.put(shown, " };")
	case it.form != label:
		w.put(shown, ";")
	}
}

// entryAt returns the entry at a place in a model between, or nil.
func (d *diff) entryAt(at source.Span) *entry {
	if at.IsZero() {
		return nil
	}
	if p := at.Position(); p.File == betweenName && p.Line <= len(d.lines) {
		return d.lines[p.Line-1]
	}
	return nil
}

// inUsersText moves a place from a model between to one of the user's.
func (d *diff) inUsersText(at source.Span) source.Span {
	if e := d.entryAt(at); e != nil {
		return e.item().at
	} else if !at.IsZero() && at.Position().File == betweenName {
		return source.Span{}
	}
	return at
}

// edits returns those that change an entry, or the braces around it.
func (e *entry) edits() []*edit {
	edits := []*edit{e.edit}
	for _, p := range e.pieces {
		edits = append(edits, p.edit)
	}
	if e.wrapping != nil {
		edits = append(edits, e.joins, e.cuts)
	}
	return edits
}
