package chain

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// diff is two outlines merged into one, with each difference put down to an edit. Any set of those edits
// makes a model. Side 0 is the model before them, and side 1 the one after.
type diff struct {
	ends  [2]*version
	units []*entry
	edits []*edit
	lines []*entry // by line of any model between, from 0

	resumption string         // the channel on which side 1 resumes senders, or ""
	gates      map[string]int // by channel, how many fields hold the guards of late choices
	// whole has the edits that cannot be made in part.
	whole map[*class]*edit
}

// edit is one difference.
type edit struct {
	*class
	id    int
	at    source.Span
	text  string
	needs []*edit // must be made before it, or with it
	// doubtful is set if it looks more like a change of meaning than like an edit.
	doubtful bool
}

// entry is an item of one side, or of both.
type entry struct {
	of     [2]*item
	edit   *edit // adds or removes it
	pieces []piece
	parts  [][]*entry
	unit   *entry      // the proctype that it stands in; nil at the top
	twin   *entry      // a filler, and what it stands for
	braces [2][]*brace // where a side lacks the item, those that would enclose it
	*wrapping
}

// piece is some of an entry's head, before and after an edit. Without an edit both are the same.
type piece struct {
	text [2]string
	edit *edit
}

// scope is a proctype or claim of both sides, while its differences are sorted.
type scope struct {
	*diff
	isClaim bool
	jumps   *edit // all the labels and gotos that only one side has
}

func newDiff(ends [2]*version, properties []string) *diff {
	d := &diff{ends: ends, whole: map[*class]*edit{}}
	d.findResumption()
	d.findGates()
	units := [2][]*item{outline(ends[0].draft.Tree, ends[0].Program), outline(ends[1].draft.Tree, ends[1].Program)}
	// A claim that is not asked for need not be in both.
	for side, others := range [2][]*item{slices.Clone(units[1]), slices.Clone(units[0])} {
		units[side] = slices.DeleteFunc(units[side], func(it *item) bool {
			_, isFormula := it.node.(*ast.LTL)
			return (isFormula || it.form == claim && it.name != "trace") && !slices.Contains(properties, it.name) &&
				!slices.ContainsFunc(others, func(other *item) bool { return other.key == it.key })
		})
	}
	d.units = (&scope{diff: d}).merge(units[0], units[1])
	for _, unit := range d.units {
		each(slices.Concat(unit.parts...), func(e *entry) { e.unit = unit })
	}
	d.sortDeclarations()
	for _, unit := range d.units {
		if unit.edit == nil && len(unit.parts) > 0 {
			d.wrap(unit.parts[0], [2]grip{}, nil, jumpsIn(unit))
		}
	}
	d.settle()
	return d
}

func (d *diff) newEdit(c *class, it *item) *edit {
	d.edits = append(d.edits, &edit{class: c, id: len(d.edits), at: it.at, text: it.text()})
	return d.edits[len(d.edits)-1]
}

// wholeEdit returns the one edit of a class whose parts depend on each other.
func (d *diff) wholeEdit(c *class, it *item) *edit {
	if d.whole[c] == nil {
		d.whole[c] = d.newEdit(c, it)
	}
	return d.whole[c]
}

func (e *entry) side() int {
	if e.of[0] == nil {
		return 1
	}
	return 0
}

func (e *entry) item() *item { return cmp.Or(e.of[1], e.of[0]) }

func (e *entry) isPair() bool { return e.of[0] != nil && e.of[1] != nil }

func each(entries []*entry, visit func(*entry)) {
	for _, e := range entries {
		visit(e)
		for _, part := range e.parts {
			each(part, visit)
		}
	}
}

// merge pairs two sequences, and sorts what is left between the pairs.
func (s *scope) merge(a, b []*item) (entries []*entry) {
	var hunk []*entry
	flush := func(next *entry) {
		s.sortHunk(hunk, len(entries) == 0, next)
		entries, hunk = append(entries, arranged(hunk, len(entries) == 0 || entries[len(entries)-1].item().form == declaration)...), nil
	}
	for _, pair := range s.pairs(a, b) {
		if pair[0] == nil || pair[1] == nil {
			hunk = append(hunk, lone(pair))
			continue
		}
		e := &entry{of: pair, braces: [2][]*brace{pair[0].braces, pair[1].braces}}
		e.pieces = s.pieces(pair[0], pair[1])
		flush(e)
		inner := s
		if pair[0].form >= process {
			inner = &scope{diff: s.diff, isClaim: pair[0].form == claim}
		}
		for i := range pair[0].parts {
			e.parts = append(e.parts, inner.merge(pair[0].parts[i], pair[1].parts[i]))
		}
		entries = append(entries, e)
	}
	flush(nil)
	return entries
}

// arranged puts a hunk in the order that suits the models between. A reset follows at once what both sides
// have, and a filler comes just before what it stands for. Only declarations may come before a channel's.
func arranged(hunk []*entry, mayDeclare bool) (entries []*entry) {
	var sides [2][]*entry
	for _, e := range hunk {
		sides[e.side()] = append(sides[e.side()], e)
	}
	take := func(n int) { entries, sides[0] = append(entries, sides[0][:n]...), sides[0][n:] }
	for mayDeclare && len(sides[0]) > 0 && sides[0][0].item().form == declaration {
		take(1)
	}
	for _, e := range sides[1] {
		take(max(0, slices.Index(sides[0], e.twin)))
		entries = append(entries, e)
	}
	return append(entries, sides[0]...)
}

// lone returns the entry for an item that only one side has.
func lone(pair [2]*item) *entry {
	e := &entry{of: pair}
	it := e.item()
	e.pieces, e.braces = fixed(it.head), [2][]*brace{it.braces, it.braces}
	for _, part := range it.parts {
		var inner []*entry
		for _, x := range part {
			var alone [2]*item
			alone[e.side()] = x
			inner = append(inner, lone(alone))
		}
		e.parts = append(e.parts, inner)
	}
	return e
}

func fixed(text string) []piece { return []piece{{text: [2]string{text, text}}} }

// sortHunk puts down to edits a run of items that only one side has. Declarations wait until their uses are sorted.
func (s *scope) sortHunk(hunk []*entry, opens bool, next *entry) {
	var fillers, others [2][]*entry
	for _, e := range hunk {
		if it := e.item(); it.isFiller() {
			fillers[e.side()] = append(fillers[e.side()], e)
		} else if it.form != declaration {
			others[e.side()] = append(others[e.side()], e)
		}
	}
	if guard := lateGuard(hunk, opens, next); guard != nil && (len(s.gates) > 0 || s.mayMeet(next.of[1])) {
		guard.edit = s.wholeEdit(late, next.of[1])
	}
	for _, e := range slices.Concat(others[0], others[1]) {
		if e.edit == nil {
			e.edit = s.editOf(e, opens)
		}
	}
	for side := range fillers {
		// A filler comes and goes with what it stands for.
		gone := slices.DeleteFunc(slices.Clone(others[1-side]), func(e *entry) bool { return e.edit.class != removal[1-side] && e.edit.class != muting[1-side] })
		for i, filler := range fillers[side] {
			switch {
			case filler.edit != nil:
			case s.isClaim:
				filler.edit = s.newEdit(foreign, filler.item())
			case len(gone) == 0:
				filler.edit = s.newEdit(removal[side], filler.item())
			default:
				at := slices.IndexFunc(gone, func(e *entry) bool { return e.item().begins == filler.item().begins })
				if at < 0 || opens && i == 0 {
					at = 0
				}
				s.fill(filler, gone[at])
				gone = gone[at+1:]
			}
		}
	}
	for _, x := range others[0] {
		for _, y := range others[1] {
			if replaces(x.item(), y.item()) {
				x.edit.doubtful, y.edit.doubtful = true, true
			}
		}
	}
	// What stands beside a call or a counted process is a part of that.
	if i := slices.IndexFunc(hunk, func(e *entry) bool { return e.edit != nil && e.edit.class == ofProcesses }); i >= 0 {
		for _, e := range others[1] {
			e.edit = hunk[i].edit
		}
	}
}

func (s *scope) editOf(e *entry, opens bool) *edit {
	it, side := e.item(), e.side()
	switch {
	case it.form == process || it.has((*item).spawns):
		return s.wholeEdit(ofProcesses, it)
	case it.form == definition && it.name == "":
		return s.wholeEdit(structure, it)
	case side == 1 && s.resumes(it):
		return s.wholeEdit(resume, it)
	case it.isMark() && opens && side == 1, it.key == "false" && opens && side == 1: // the process is stopped, or counted
		return s.wholeEdit(ofProcesses, it)
	case s.isClaim || it.form >= claim || it.form == definition || it.has((*item).isMark) || it.has(func(x *item) bool { return x.acts() && !x.does(model.Send) }):
		return s.newEdit(foreign, it)
	case it.form == label || it.isJump():
		if s.jumps == nil {
			s.jumps = s.newEdit(cut, it)
		}
		if side == 1 {
			s.jumps.class = fuse
		}
		return s.jumps
	case it.does(model.Send) && side == 1 && opens && !s.gains(model.Send):
		return s.newEdit(mute, it) // the one message that is left for pan -q
	case it.does(model.Send):
		return s.newEdit(muting[side], it)
	case it.isReset() && side == 1:
		return s.newEdit(reset, it)
	}
	removed := s.newEdit(removal[side], it)
	each([]*entry{e}, func(inner *entry) {
		if inner.item().does(model.Send) {
			s.muteFirst(inner, removed)
		}
	})
	return removed
}

// muteFirst lets a send become a skip before a slice takes that away.
func (d *diff) muteFirst(send *entry, removed *edit) {
	p := piece{text: [2]string{"skip", "skip"}, edit: send.edit}
	if p.text[send.side()] = send.item().head; p.edit == nil {
		p.edit = d.newEdit(muting[send.side()], send.item())
	}
	if send.pieces = []piece{p}; send.side() == 0 {
		removed.needs = append(removed.needs, p.edit)
	} else {
		p.edit.needs = append(p.edit.needs, removed)
	}
}

func (d *diff) fill(filler, gone *entry) {
	side := gone.side()
	if gone.edit.class == muting[side] && filler.item().does(model.Print) {
		removed := d.newEdit(removal[side], gone.item())
		d.muteFirst(gone, removed)
		gone.edit = removed
	}
	filler.edit, filler.twin, gone.twin = gone.edit, gone, filler
}

// replaces reports whether two statements look like one that was changed.
func replaces(a, b *item) bool {
	switch {
	case a.form != b.form || a.form == label:
		return false
	case a.edge == nil || b.edge == nil:
		return true
	case a.does(model.Assign) && b.does(model.Assign):
		x, y := a.edge.Stores[0].Target, b.edge.Stores[0].Target
		return !b.isReset() || x != nil && x.Var.Name == y.Var.Name
	}
	return a.edge.Action == b.edge.Action
}

// lateGuard returns the guard that the send or receive after a hunk has taken in, or nil.
func lateGuard(hunk []*entry, opens bool, next *entry) *entry {
	if next == nil || !isMessage(next.of[1]) {
		return nil
	}
	gated := slices.ContainsFunc(next.of[1].edge.Message.Fields[min(len(next.of[0].edge.Message.Fields), len(next.of[1].edge.Message.Fields)):], func(f model.Field) bool {
		return f.Value != nil && !isConstant(f.Value)
	})
	for i, e := range hunk {
		if it := e.item(); e.side() == 0 && it.does(model.Guard) && !it.isJump() && (gated && !it.isFiller() || opens && i == 0 && it.isFiller()) {
			return e
		}
	}
	return nil
}

func (d *diff) mayMeet(it *item) bool {
	return d.ends[1].Survey.MayMeet(it.edge, it.edge.Action, nil)
}

// sortDeclarations puts down each variable that only one side has to the edits that use it.
func (d *diff) sortDeclarations() {
	var declared []*entry
	note := func(entries []*entry) {
		declared = append(declared, slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.isPair() || e.item().form != declaration })...)
	}
	note(d.units)
	each(d.units, func(e *entry) {
		if e.isPair() {
			note(slices.Concat(e.parts...))
		}
	})
	uses := usesOf(d.units)
	for _, e := range declared {
		it, side := e.item(), e.side()
		users := uses.of(e)
		by := func(c *class) bool { return slices.ContainsFunc(users, func(u *edit) bool { return u.class == c }) }
		moved := slices.ContainsFunc(declared, func(other *entry) bool {
			return other.side() != side && other.unit == e.unit && other.item().name == it.name
		})
		switch {
		case side == 1 && e.unit == nil && it.name == d.resumption:
			e.edit = d.wholeEdit(resume, it)
		case side == 1 && by(ofProcesses):
			e.edit = d.whole[ofProcesses]
		case moved || by(structure):
			e.edit = d.wholeEdit(structure, it)
			e.edit.needs = append(e.edit.needs, slices.DeleteFunc(users, func(u *edit) bool { return side == 1 || u.class == structure })...)
		case it.isChannel():
			e.edit = d.newEdit(structure, it)
			e.edit.serve(side, users)
		default:
			e.edit = d.newEdit(removal[side], it)
			e.edit.serve(side, users)
		}
	}
}

// serve keeps a declaration for as long as it is used.
func (e *edit) serve(side int, users []*edit) {
	for _, user := range users {
		if side == 0 {
			e.needs = append(e.needs, user)
		} else {
			user.needs = append(user.needs, e)
		}
	}
}

// mention is a name in some text that an edit adds (side 1) or removes.
type mention struct {
	name string
	side int
}

type use struct {
	*edit
	unit *entry
}

type uses map[mention][]use

func usesOf(units []*entry) uses {
	all := uses{}
	note := func(text string, side int, by *edit, unit *entry) {
		for _, w := range word.FindAllString(text, -1) {
			all[mention{w, side}] = append(all[mention{w, side}], use{by, unit})
		}
	}
	each(units, func(e *entry) {
		for _, p := range e.pieces {
			if p.edit != nil {
				note(p.text[0], 0, p.edit, e.unit)
				note(p.text[1], 1, p.edit, e.unit)
			}
		}
		if e.edit != nil && len(e.pieces) == 1 && e.pieces[0].edit == nil {
			each([]*entry{e}, func(inner *entry) { note(inner.item().head, e.side(), e.edit, e.unit) })
		}
	})
	return all
}

func (all uses) of(declared *entry) (users []*edit) {
	for _, u := range all[mention{declared.item().name, declared.side()}] {
		if (declared.unit == nil || u.unit == declared.unit) && !slices.Contains(users, u.edit) {
			users = append(users, u.edit)
		}
	}
	return users
}

func jumpsIn(unit *entry) (jumps *edit) {
	each(unit.parts[0], func(e *entry) {
		if e.edit != nil && (e.edit.class == fuse || e.edit.class == cut) {
			jumps = e.edit
		}
	})
	return jumps
}

// settle drops the edits that others have taken over. Where processes change, all that looks foreign is a part of that.
func (d *diff) settle() {
	used := map[*edit]bool{}
	each(d.units, func(e *entry) {
		used[e.edit] = true
		for _, p := range e.pieces {
			used[p.edit] = true
		}
		if e.wrapping != nil {
			used[e.joins], used[e.cuts] = true, true
		}
	})
	d.edits = slices.DeleteFunc(d.edits, func(e *edit) bool { return !used[e] })
	for i, e := range d.edits {
		e.id, e.needs = i, slices.DeleteFunc(e.needs, func(other *edit) bool { return !used[other] })
		if d.whole[ofProcesses] != nil && (e.class == foreign || e.class == unslice || e.class == unmute) {
			e.class = ofProcesses
		}
	}
}

func (d *diff) count(test func(*edit) bool) (n int) {
	for _, e := range d.edits {
		if test(e) {
			n++
		}
	}
	return n
}

func (d *diff) hasForeign() bool {
	return slices.ContainsFunc(d.edits, func(e *edit) bool { return e.class == foreign })
}

// version is a model that has been read and surveyed.
type version struct {
	*prove.Model
	draft *rewrite.Draft
	made  []bool // by edit; nil for an end
}

func (v *version) statements(test func(*model.Edge) bool) int {
	return len(slices.DeleteFunc(v.Program.Edges(), func(e *model.Edge) bool { return !test(e) }))
}

// gains reports whether side 1 has more statements of a kind.
func (d *diff) gains(action model.Action) bool {
	does := func(e *model.Edge) bool { return e.Action == action }
	return d.ends[1].statements(does) > d.ends[0].statements(does)
}
