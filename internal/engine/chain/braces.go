package chain

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/text/ast"
)

// wrapping is a run of entries that braces tie together, on one side or the other. The braces of the
// two sides may cross, so a model between has either all of one side's here, or all of the other's.
type wrapping struct {
	joins, cuts *edit
	// with has the edits that bring about braces which neither join nor cut, as round a statement and its reset.
	with []*edit
}

// shared returns the braces that enclose two entries of one sequence.
func shared(a, b []*brace) []*brace {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

func gripOf(braces []*brace, outer grip) grip {
	for _, b := range braces {
		outer = max(outer, b.grip)
	}
	return outer
}

// wrap sorts the differences in the braces of a sequence. Within a statement that is atomic on one side only,
// they belong to its wrapping. Yields are of one piece with the braces of their proctype, so jumps takes those over.
func (d *diff) wrap(entries []*entry, outer [2]grip, owner *wrapping, jumps *edit) {
	interpolate(entries)
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && isTied(entries, end) {
			end++
		}
		run, w := entries[start:end], owner
		if w == nil {
			w = d.newWrapping(run, outer, jumps)
		}
		for _, e := range run {
			e.wrapping = w
			inner, innerOwner := [2]grip{gripOf(e.braces[0], outer[0]), gripOf(e.braces[1], outer[1])}, owner
			if inner[0] != inner[1] {
				innerOwner = w
			}
			for i := 0; e.isPair() && i < len(e.parts); i++ {
				d.wrap(e.parts[i], inner, innerOwner, jumps)
			}
		}
	}
}

func isTied(entries []*entry, at int) bool {
	x, y := entries[at-1], entries[at]
	return len(shared(x.braces[0], y.braces[0])) > 0 || len(shared(x.braces[1], y.braces[1])) > 0
}

// interpolate finds the braces that would enclose each entry on the side that lacks it: those of the
// neighbour that it is closer to on its own side, or else those around both.
func interpolate(entries []*entry) {
	for side := range 2 {
		var before *entry
		for i := 0; i < len(entries); i++ {
			if entries[i].of[side] != nil {
				before = entries[i]
				continue
			}
			end := i
			for end < len(entries) && entries[end].of[side] == nil {
				end++
			}
			var after *entry
			if end < len(entries) {
				after = entries[end]
			}
			for _, e := range entries[i:end] {
				e.braces[side] = e.between(before, after, side)
			}
			i = end - 1
		}
	}
}

func (e *entry) between(before, after *entry, side int) []*brace {
	if e.twin != nil {
		return e.twin.of[side].braces
	}
	var braces [2][]*brace
	var closeness [2]int
	for i, neighbour := range []*entry{before, after} {
		if neighbour != nil {
			own := cmp.Or(neighbour.twin, neighbour).of[1-side]
			if braces[i] = neighbour.of[side].braces; own != nil {
				closeness[i] = len(shared(own.braces, e.item().braces))
			}
		}
	}
	switch {
	case closeness[0] > closeness[1]:
		return braces[0][:max(len(shared(braces[0], braces[1])), min(closeness[0], len(braces[0])))]
	case closeness[1] > closeness[0]:
		return braces[1][:max(len(shared(braces[0], braces[1])), min(closeness[1], len(braces[1])))]
	}
	return shared(braces[0], braces[1])
}

// isSolid reports whether it matters to the other edits who has control around an entry.
func (e *entry) isSolid() bool {
	return e.isPair() || e.twin != nil && e.side() == 1 || e.edit != nil && (e.edit.class == fuse || e.edit.class == cut)
}

func (d *diff) newWrapping(run []*entry, outer [2]grip, jumps *edit) *wrapping {
	w := &wrapping{}
	note := func(e *entry, before, after []*brace) {
		own, c, braces := &w.joins, fuse, after
		switch x, y := gripOf(before, outer[0]), gripOf(after, outer[1]); {
		case x == y:
			return
		case x > y:
			own, c, braces = &w.cuts, cut, before
		}
		if *own == nil && jumps != nil && jumps.class == c {
			*own = jumps
		} else if *own == nil {
			*own = d.newEdit(c, e.item())
			firmest := slices.MaxFunc(braces, func(a, b *brace) int { return int(a.grip) - int(b.grip) })
			(*own).at, (*own).text = firmest.at, opening[firmest.grip]+e.item().text()+" ... }"
		}
	}
	var last *entry
	var with [2][]*edit
	for _, e := range run {
		if !e.isPair() {
			with[e.side()] = append(with[e.side()], e.edit)
		}
		if !e.isSolid() {
			continue
		}
		if last != nil {
			note(last, shared(last.braces[0], e.braces[0]), shared(last.braces[1], e.braces[1]))
		}
		if _, selects := e.item().node.(*ast.Select); len(e.parts) > 0 || selects {
			note(e, e.braces[0], e.braces[1])
		}
		last = e
	}
	switch {
	case w.joins != nil && w.cuts != nil:
		w.joins.needs = append(w.joins.needs, w.cuts)
	case w.joins != nil || w.cuts != nil:
	case len(with[1]) > 0:
		w.with = with[1]
	case len(with[0]) > 0:
		w.with = with[0]
	case !sameBraces(run):
		w.joins = d.wholeEdit(layout, run[0].item())
	}
	return w
}

func sameBraces(run []*entry) bool {
	for i, e := range run {
		if !slices.EqualFunc(e.braces[0], e.braces[1], func(a, b *brace) bool { return a.grip == b.grip }) ||
			i > 0 && len(shared(run[i-1].braces[0], e.braces[0])) != len(shared(run[i-1].braces[1], e.braces[1])) {
			return false
		}
	}
	return true
}

// shape returns the side whose braces a model has here, and whether they are cut wherever side 1 ends a move.
func (w *wrapping) shape(made []bool) (side int, isCut bool) {
	isMade := func(e *edit) bool { return e != nil && made[e.id] }
	switch {
	case w == nil:
	case isMade(cmp.Or(w.joins, w.cuts)), slices.ContainsFunc(w.with, isMade):
		return 1, false
	case isMade(w.cuts):
		return 0, true
	}
	return 0, false
}
