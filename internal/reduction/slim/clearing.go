package slim

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// maxClearedArray is the longest array that is cleared element by element.
const maxClearedArray = 16

// afterRendezvous marks the group of resets that are steps of their own, which may cost more than they gain.
const afterRendezvous = " after a rendezvous"

// clearing is a reset that can follow a statement: it is right for every call and every instance.
type clearing struct {
	text    string // of the variable
	targets map[*model.Edge]*model.Expr
	wanted  bool
}

// clearingsAt returns all the resets that can follow a statement.
func (st *stale) clearingsAt(s *site) []*clearing {
	offers, known := st.offers[s]
	if known || s == nil {
		return offers
	}
	if edges := s.edges(); all(s.uses, st.canFollow) {
		byText := map[string]*clearing{}
		for _, use := range s.uses {
			for _, named := range st.nameable(s, use) {
				if byText[named.text] == nil {
					byText[named.text] = &clearing{text: named.text, targets: map[*model.Edge]*model.Expr{}}
					offers = append(offers, byText[named.text])
				}
				st.offer(byText[named.text], use, named.target)
			}
		}
		offers = slices.DeleteFunc(offers, func(c *clearing) bool { return len(c.targets) < len(edges) })
	}
	st.offers[s] = offers
	return offers
}

func (st *stale) offer(c *clearing, use *statement, target *model.Expr) {
	dead := func(s step) bool {
		slots, known := st.clearedSlots(s, target, nil)
		return known && st.deadAfter(s, slots)
	}
	for _, e := range use.edges {
		// With a global in it, Spin would no longer take a local step ahead of the other processes.
		if c.targets[e] == nil && (target.Var.Owner != nil || !st.locality.LocalEdge(use.owner, e)) && all(st.arcs[e], dead) {
			c.targets[e] = target
		}
	}
}

// canFollow reports whether a reset can be written after a statement.
func (st *stale) canFollow(use *statement) bool {
	switch use.Stmt.(type) {
	case *ast.Goto, *ast.Break, *ast.Select, *ast.Return:
		return false
	}
	return use.owner.Provided == nil && !st.setting.Keep.Proctype(use.owner) && !slices.ContainsFunc(use.edges, reportsDeadlock) && all(use.edges, func(e *model.Edge) bool {
		escapable := slices.ContainsFunc(e.Yields, func(rival *model.Edge) bool { return rival.Escape })
		if st.mayHandOver(e) {
			return !escapable && st.checkArrival(use.owner, e.To) == nil
		}
		return !escapable && (use.atomic || !besideDubiousElse(e) && !st.mayMergeUpToWatched(use.owner, e.To))
	})
}

// reportsDeadlock reports whether a statement waits for a timeout only to get stuck. Spin stops there, so a reset saves nothing.
func reportsDeadlock(e *model.Edge) bool {
	next := e.To.Edges
	for range maxLookahead {
		if len(next) == 1 && doesNothing(next[0]) {
			next = next[0].To.Edges
		}
	}
	return model.OpTimeout.In(e) && len(next) == 1 && next[0].Action == model.Guard && isZero(next[0].Expr) && !next[0].From.End
}

// mayMergeUpToWatched reports whether the statements from a location on, which Spin may merge into
// the end of an atomic, lead to a place where the arrival is watched.
func (st *stale) mayMergeUpToWatched(t *model.Proctype, at *model.Location) bool {
	for range maxLookahead {
		if len(at.Edges) != 1 || at.Edges[0].Message != nil || usesShared(at.Edges[0]) || at.Edges[0].Action == model.Guard && !imitate.IsJump(at.Edges[0]) {
			return false
		}
		if at = at.Edges[0].To; st.checkArrival(t, at) != nil {
			return true
		}
	}
	return false
}

type namedTarget struct {
	text   string
	target *model.Expr
}

// nameable returns what can be cleared after a statement: its own operands as it spells them, which
// in an inline may be by a parameter, and then every variable in scope.
func (st *stale) nameable(s *site, use *statement) []namedTarget {
	var names []namedTarget
	for _, x := range operands(use.edges[0]) {
		if at, editable := spelledIn(x.Span, s.Range); editable && at != s.Range && st.isClearable(x.Var, use.owner) {
			if fields, plain := unspelledFields(x); plain {
				names = append(names, namedTarget{at.Text() + fields, x})
			}
		}
	}
	for _, v := range slices.Concat(use.owner.Locals, st.program.Globals) {
		if st.isClearable(v, use.owner) && v.Size <= maxClearedArray && use.scope[v.Path[0].Name] == v.Span && st.inlineKnows(use, v) {
			for element := range v.Size {
				names = append(names, namedTarget{v.ElementName(element), elementOf(v, element)})
			}
		}
	}
	return names
}

// inlineKnows keeps the caller's locals out of an inline that does not name them itself.
func (st *stale) inlineKnows(use *statement, v *model.Var) bool {
	separates := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for _, x := range use.Span().Last().Expansions() {
		if x.Kind == source.InlineBody && v.Owner != nil {
			if st.words[x.Name] == nil {
				st.words[x.Name] = setOf(strings.FieldsFunc(x.Definition.Text(), separates))
			}
			return st.words[x.Name][v.Path[0].Name]
		}
	}
	return true
}

// isClearable gives no global a second writer: the survey would lose track of its value.
func (st *stale) isClearable(v *model.Var, by *model.Proctype) bool {
	writers := st.writers[v.ID]
	return !st.setting.Keep.Variable(v) && !v.Hidden && !slices.Contains(st.unstored, v) && takesZero(v.Type) && (v.Owner != nil || len(writers) > 1 || slices.Contains(writers, by))
}

// unspelledFields returns what must follow the text of a struct to name one of its leaves. It
// reports false if there is an array on the way.
func unspelledFields(leaf *model.Expr) (string, bool) {
	spelled, depth := 1, 0
	for _, c := range leaf.Span.Expanded() {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '.' && depth == 0:
			spelled++
		}
	}
	var fields strings.Builder
	for _, segment := range leaf.Var.Path[min(spelled, len(leaf.Var.Path)):] {
		if segment.Len > 0 {
			return "", false
		}
		fields.WriteString("." + segment.Name)
	}
	return fields.String(), true
}

func elementOf(v *model.Var, element int) *model.Expr {
	dims := v.Dims()
	e := &model.Expr{Op: model.OpVar, Var: v, Args: make([]*model.Expr, len(dims))}
	for i, length := range slices.Backward(dims) {
		e.Args[i], element = &model.Expr{Op: model.OpConst, Value: int32(element % length)}, element/length
	}
	return e
}

// resetAt writes the resets that are wanted after a statement.
func (st *stale) resetAt(s *site) *change {
	edges := s.edges()
	handsOver := slices.ContainsFunc(edges, st.mayHandOver)
	c := &change{at: edges[0].Span, channels: st.channelsAtAll(edges), merges: !handsOver}
	var text strings.Builder
	local := true
	for _, offer := range st.wantedAt(s) {
		text.WriteString("; " + offer.text + " = 0")
		for _, e := range edges {
			v := offer.targets[e].Var
			name := qualified(v)
			if handsOver {
				name += afterRendezvous
			}
			c.groups, local = appendNew(c.groups, name), local && v.Owner != nil
			c.merges = c.merges && !st.uneven[st.program.Vars[v.ID]]
			c.prints = c.prints || st.mayPrint() && st.isReadLater(offer.targets[e], e)
		}
	}
	if text.Len() == 0 {
		return nil
	}
	bare, resets := *c, text.String()
	arrow := leadingArrow.FindString(s.File.Text[s.End:])
	if isGuard(s.uses[0]) && arrow == "" && !strings.HasPrefix(s.File.Text[s.End:], ";") {
		resets = " ->" + resets[1:]
	}
	bare.edits = append(bare.edits, appendAfter(s.Range, resets))
	if handsOver || all(s.uses, func(use *statement) bool { return use.atomic }) {
		return &bare
	}
	closing := rewrite.Insert(s.File, s.End, resets+" }")
	if isGuard(s.uses[0]) && arrow != "" { // the arrow stays with its guard
		closing = rewrite.Replace(source.Range{File: s.File, Start: s.End, End: s.End + len(arrow)}, arrow+resets[1:]+" };")
	}
	c.edits = append(c.edits, rewrite.Insert(s.File, s.Start, "atomic { "), closing)
	// Spin merges nothing into an atomic, so a statement that it merges now is better left bare.
	if local && slices.ContainsFunc(s.uses, st.isMerged) {
		bare.fallback = c
		return &bare
	}
	return c
}

var leadingArrow = regexp.MustCompile(`^[ \t]*->`)

func isGuard(s *statement) bool {
	e := s.edges[0]
	return e.Action == model.Else || e.Action == model.Guard && !doesNothing(e)
}

// wantedAt puts an element before its index. That is cleared too, as Spin no longer does so once
// the reset reads it.
func (st *stale) wantedAt(s *site) []*clearing {
	var indexed, others []*clearing
	e, isIndex := s.uses[0].edges[0], map[*model.Var]bool{}
	for _, offer := range st.offers[s] {
		if offer.wanted && model.Contains(offer.targets[e], isRisky) {
			indexed = append(indexed, offer)
			dataflow.VarsInIndices(offer.targets[e], func(v *model.Var) { isIndex[v] = !st.writers.Constant(v) })
		}
	}
	for _, offer := range st.offers[s] {
		if target := offer.targets[e]; (offer.wanted || isIndex[target.Var]) && !model.Contains(target, isRisky) {
			others = append(others, offer)
		}
	}
	return append(indexed, others...)
}

// isReadLater reports whether a dead value may still be looked at, as by a printf.
func (st *stale) isReadLater(target *model.Expr, after *model.Edge) bool {
	seen := map[*model.Location]bool{after.To: true}
	for pending := []*model.Location{after.To}; len(pending) > 0; pending = pending[1:] {
		for _, e := range pending[0].Edges {
			if dataflow.ReadsVar(e, target.Var) {
				return true
			}
			overwrites := slices.ContainsFunc(dataflow.Targets(e), func(x *model.Expr) bool { return model.Same(x, target) })
			if !overwrites && !seen[e.To] {
				seen[e.To], pending = true, append(pending, e.To)
			}
		}
	}
	return target.Var.Owner == nil && st.isPrinted(target.Var)
}

func (st *stale) isPrinted(v *model.Var) bool {
	return slices.ContainsFunc(st.program.Edges(), func(e *model.Edge) bool { return e.Action == model.Print && dataflow.ReadsVar(e, v) })
}

// isMerged reports whether Spin runs a statement in one transition with one before it.
func (st *stale) isMerged(use *statement) bool {
	return slices.ContainsFunc(use.owner.Edges, func(e *model.Edge) bool { return e.To == use.edges[0].From && st.locality.Merges(e) })
}

// appendAfter adds statements, each with "; " before it. An arrow stays with its guard.
func appendAfter(at source.Range, statements string) rewrite.Edit {
	rest := at.File.Text[at.End:]
	if rest, arrow := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "->"); arrow {
		return rewrite.Insert(at.File, len(at.File.Text)-len(rest), statements[1:]+";")
	}
	return rewrite.Insert(at.File, at.End, statements+separatorAfter(at))
}

// separatorAfter returns the ";" that a statement needs if the text after it has none.
func separatorAfter(at source.Range) string {
	rest := strings.TrimLeft(at.File.Text[at.End:], " \t")
	for _, follower := range []string{";", "->", "\n", "}", "::", "fi", "od", "/*", "//"} {
		if strings.HasPrefix(rest, follower) {
			return ""
		}
	}
	return ";"
}

func resetSummary(names []string) string {
	when := " after the last use"
	for i, name := range names {
		if plain, cut := strings.CutSuffix(name, afterRendezvous); cut {
			names[i], when = plain, afterRendezvous
		}
	}
	return "clear " + english.WordSeries(names, "and") + when
}
