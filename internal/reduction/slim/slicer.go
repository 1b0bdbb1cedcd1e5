package slim

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

// mostNamed is how many variables the summary of a slice names.
const mostNamed = 6

// The fillers. pan refuses a loop of a bare skip, and Spin merges a printf with the statement before it.
const (
	skipFiller  = "skip"
	printFiller = `printf("")`
)

// slicer starts with every part that only computes, and puts back those that write something live,
// until none does. Nothing here is part of a proof.
type slicer struct {
	*writer
	locality *imitate.Locality
	bodies   []*series
	stays    map[source.Range]bool
	stored   map[*model.Location]bool
	anchored map[*part]bool // a step must remain in its place
}

func (w *writer) proposeSlice(ctx context.Context) []reduction.Candidate {
	if isStopped(w.program) {
		return nil
	}
	if stop := w.proposeStop(ctx); stop != nil {
		return stop
	}
	s := &slicer{writer: w, locality: localityOf(w.program), stays: map[source.Range]bool{{}: true}, anchored: map[*part]bool{}}
	for _, proc := range w.processes() {
		if slices.ContainsFunc(w.survey.Instances, func(in *flow.Instance) bool { return in.Type == proc.owner }) {
			s.bodies = append(s.bodies, partsOf(proc))
		}
	}
	s.each(func(u *part) bool {
		s.stays[u.Range] = s.stays[u.Range] || !s.mayCut(ctx, u)
		return true
	})
	for s.settle(ctx) {
		changes := s.changes()
		if len(changes) == 0 {
			return nil
		}
		if w.proves(ctx, changes) {
			return s.candidate(ctx, changes)
		}
		// A cut can be wrong by its form, whatever else goes. What only it reads must then stay as well.
		w.waived = deadWrites
		fitting := w.accepted(ctx, nil, changes)
		w.waived = 0
		if !s.keepAllBut(fitting, changes) {
			if w.proves(ctx, fitting) {
				return s.candidate(ctx, fitting)
			}
			return nil
		}
	}
	return nil
}

func (s *slicer) each(visit func(*part) bool) {
	for _, body := range s.bodies {
		body.each(visit)
	}
}

var directive = regexp.MustCompile(`\n[ \t]*#`)

// mayCut foresees the conditions that do not depend on what else is left out.
func (s *slicer) mayCut(ctx context.Context, u *part) bool {
	if u.File == nil || !u.computes || !u.stands || u.breaks || s.setting.Keep.Proctype(u.owner) || !s.draft.MayEdit(u.File) || directive.MatchString(u.Text()) {
		return false
	}
	keeps := func(x *model.Expr) bool { return x.Var != nil && s.setting.Keep.Variable(x.Var) }
	if !all(u.edges, func(e *model.Edge) bool { return onlyComputes(e) && !model.Contains(e, keeps) }) {
		return false
	}
	own := setOf(u.edges)
	var passed []*model.Edge
	for _, e := range u.edges {
		at := e.From
		if u.owner.Provided == nil && !at.Accept && !at.Progress && !s.visible.named[at] && all(at.Edges, func(x *model.Edge) bool { return own[x] }) {
			if passed = append(passed, e); e == at.Edges[0] && s.mayBlock(ctx, at) {
				return false
			}
			continue
		}
		if s.anchored[u] = true; e.Span != u.edges[0].Span || !isSimple(e) || slices.ContainsFunc(at.Edges, func(x *model.Edge) bool { return x != e && own[x] }) {
			return false
		}
	}
	return !slices.ContainsFunc(u.edges, func(e *model.Edge) bool { return s.mayFail(ctx, e) }) &&
		(len(u.edges) < 2 || s.rangesOf(ctx).Endless(passed) == nil)
}

// cutEdges returns the edges of the parts that do not stay.
func (s *slicer) cutEdges() map[*model.Edge]bool {
	cut := map[*model.Edge]bool{}
	s.each(func(u *part) bool {
		if !s.stays[u.Range] {
			maps.Copy(cut, setOf(u.edges))
		}
		return s.stays[u.Range]
	})
	return cut
}

// settle puts parts back until all that is cut is dead. It reports false if that cannot be told.
func (s *slicer) settle(ctx context.Context) bool {
	cut := s.cutEdges()
	if len(cut) == 0 {
		return false
	}
	live, err := s.livenessWithout(ctx, cut)
	for ; err == nil; err = live.solve(ctx) {
		needed := map[*model.Edge]bool{}
		for e := range live.omitted {
			needed[e] = live.needs(e)
		}
		before, written := len(live.omitted), s.writtenWithout(live.omitted)
		s.each(func(u *part) bool {
			s.stays[u.Range] = s.stays[u.Range] || slices.ContainsFunc(u.edges, func(e *model.Edge) bool { return needed[e] || u.resets(e, written) })
			return true
		})
		if live.omitted = s.cutEdges(); len(live.omitted) == before {
			return true
		}
	}
	return false
}

// writtenWithout returns the variables that still get values once some edges are cut.
func (s *slicer) writtenWithout(cut map[*model.Edge]bool) map[*model.Var]bool {
	written := map[*model.Var]bool{}
	for _, t := range s.program.Proctypes {
		for i, v := range t.Locals {
			written[v] = i < len(t.Params) || !all(v.Init, isZero)
		}
		for _, e := range t.Edges {
			for _, target := range dataflow.Targets(e) {
				written[target.Var] = written[target.Var] || !cut[e] && (target.Span != target.Var.Span || !storesZero(e))
			}
		}
	}
	return written
}

// resets reports whether an edge of a part clears a variable that stays in use. That is dead too, but
// saves states. A choice or a loop that sets a scalar does not count, as Reset can do better.
func (u *part) resets(e *model.Edge, written map[*model.Var]bool) bool {
	return storesConstant(e) && written[e.Stores[0].Target.Var] && (!u.branches || e.Stores[0].Target.Var.Size > 1)
}

// keepAllBut lets the parts of the changes that do not fit stay, and reports whether there were any.
func (s *slicer) keepAllBut(fitting, changes []*change) (more bool) {
	fits := map[source.Range]bool{}
	for _, c := range fitting {
		fits[c.cuts[0]] = true
	}
	for _, c := range changes {
		for i := 0; !fits[c.cuts[0]] && i < len(c.cuts); i++ {
			s.stays[c.cuts[i]], more = true, true
		}
	}
	return more && s.trials < maxTrials
}

// stretch is parts in a row that are all cut. In an inline it has what any call needs.
type stretch struct {
	parts        []*part
	filler       string
	last, useful bool
}

func (s *slicer) changes() (changes []*change) {
	var order []*stretch
	byText := map[source.Range]*stretch{}
	note := func(in *series) {
		for i := 0; i < len(in.parts); i++ {
			end := i
			for end < len(in.parts) && !s.stays[in.parts[end].Range] && (end == i || !in.parts[end].labelled && !s.anchored[in.parts[end]]) {
				end++
			}
			if end == i {
				continue
			}
			key := in.parts[i].Range
			if byText[key] == nil {
				byText[key] = &stretch{parts: in.parts[i:end], last: end == len(in.parts)}
				order = append(order, byText[key])
			}
			s.weigh(byText[key], in, i, end)
			i = end - 1
		}
	}
	for _, body := range s.bodies {
		note(body)
	}
	s.each(func(u *part) bool {
		for i := 0; s.stays[u.Range] && i < len(u.inner); i++ {
			note(u.inner[i])
		}
		return s.stays[u.Range]
	})
	for _, r := range order {
		if r.useful {
			changes = append(changes, r.change())
		}
	}
	return changes
}

// weigh finds what one occurrence of a stretch needs in its place, and whether cutting it can gain.
func (s *slicer) weigh(r *stretch, in *series, start, end int) {
	first, inside := in.parts[start], map[*model.Location]bool{}
	var edges []*model.Edge
	for _, u := range in.parts[start:end] {
		edges = append(edges, u.edges...)
	}
	if len(edges) == 0 {
		return
	}
	for _, e := range edges {
		inside[e.From] = true
	}
	leads := all(in.parts[:start], func(u *part) bool { return u.declares && len(u.edges) == 0 })
	filler := ""
	switch {
	case leads && in.opens && end == len(in.parts) && slices.ContainsFunc(edges, func(e *model.Edge) bool { return e.To == e.From || e.To == edges[0].From }):
		filler = printFiller
	case first.labelled || s.anchored[first] || leads && (in.opens || end == len(in.parts) || in.parts[end].declares):
		filler = skipFiller
	case slices.ContainsFunc(edges, func(e *model.Edge) bool { return !inside[e.To] && s.checkArrival(first.owner, e.To) != nil }) && !edges[0].InAtomic:
		filler = printFiller
	}
	if r.filler != printFiller && filler != "" {
		r.filler = filler
	}
	r.useful = r.useful || slices.ContainsFunc(edges, func(e *model.Edge) bool {
		named := model.Contains(e, func(x *model.Expr) bool { return x.Var != nil })
		return named || (filler == "" || e.Span != edges[0].Span) && s.isStored(first.owner, e.From)
	})
}

// isStored reports whether Spin stores a state with a process at a location.
func (s *slicer) isStored(t *model.Proctype, at *model.Location) bool {
	if s.stored == nil {
		s.stored = map[*model.Location]bool{}
		for _, e := range s.program.Edges() {
			s.stored[e.To] = s.stored[e.To] || e.Control == model.Anyone && !s.locality.Merges(e)
		}
	}
	return at == t.Start || s.stored[at]
}

func (r *stretch) change() *change {
	c := r.filledWith(r.filler)
	last, fillers := c, []string{printFiller, skipFiller}
	for _, filler := range fillers {
		if filler != r.filler && (len(r.parts) > 1 || !slices.Contains(fillers, r.parts[0].Text())) {
			last.fallback = r.filledWith(filler)
			last = last.fallback
		}
	}
	return c
}

var (
	terminators      = regexp.MustCompile(`^([ \t]*(;|->))*`)
	leadingSeparator = regexp.MustCompile(`^[ \t]*(;|->)$`)
	restOfLine       = regexp.MustCompile(`^[ \t]*\n`)
)

// filledWith deletes each part with its separator, and keeps the lines and the comments between parts.
func (r *stretch) filledWith(filler string) *change {
	c := &change{at: r.parts[0].Span()}
	for i, u := range r.parts {
		at, text := u.Range, u.File.Text
		breaks := strings.Repeat("\n", strings.Count(at.Text(), "\n"))
		separator := terminators.FindString(text[at.End:])
		at.End += len(separator)
		if c.cuts = append(c.cuts, u.Range); i == 0 && filler != "" {
			if len(r.parts) > 1 && r.last {
				separator = ""
			}
			c.edits = append(c.edits, rewrite.Replace(at, filler+separator+breaks))
			continue
		}
		lead := strings.TrimRight(text[:at.Start], " \t")
		// Where separators begin their lines, each goes with the statement after it.
		if own := leadingSeparator.FindString(lead[strings.LastIndexByte(lead, '\n')+1:]); own != "" && separator == "" {
			at.Start = len(lead) - len(own)
			c.edits = append(c.edits, rewrite.Replace(at, breaks))
			continue
		}
		if !strings.HasSuffix(lead, "\n") || breaks != "" || restOfLine.MatchString(text[at.End:]) {
			at.Start = len(lead)
		}
		if guard, arrow := strings.CutSuffix(strings.TrimRight(lead, " \t\n"), "->"); arrow && i == 0 && r.last && !strings.Contains(guard[strings.LastIndexByte(guard, '\n')+1:], "//") {
			c.edits = append(c.edits, rewrite.Replace(source.Range{File: at.File, Start: len(strings.TrimRight(guard, " \t")), End: len(guard) + len("->")}, ""))
		}
		c.edits = append(c.edits, rewrite.Replace(at, breaks))
	}
	return c
}

// candidate makes one of all the changes, as each may need the others, and adds the declarations that they leave unused.
func (s *slicer) candidate(ctx context.Context, changes []*change) []reduction.Candidate {
	cut, c := s.dropped, reduction.Candidate{At: changes[0].at, Merges: true}
	var names []string
	statements := 0
	for _, made := range changes {
		statements += len(made.cuts)
	}
	for _, e := range s.program.Edges() {
		if cut[e] && e.Action == model.Print {
			c.Warning = changedOutput
		}
		for _, target := range dataflow.Targets(e) {
			if cut[e] {
				names = appendNew(names, qualified(target.Var))
			}
		}
	}
	c.Edits, c.Summary = editsOf(s.accepted(ctx, changes, s.unusedDeclarations(cut))), "leave out "+english.Plural(statements, "statement", "")
	if len(names) > mostNamed {
		names = append(names[:mostNamed-1], english.Plural(len(names)-mostNamed+1, "other", ""))
	}
	if c.Summary += " that no checked property depends on"; names != nil {
		c.Detail = "they write " + english.WordSeries(names, "and")
	}
	return []reduction.Candidate{c}
}
