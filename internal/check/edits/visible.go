package edits

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

func (s *side) has(kinds ...model.PropertyKind) bool {
	return some(s.properties, func(p *model.Property) bool { return slices.Contains(kinds, p.Kind) })
}

// findVisible finds the data and the labels that can be seen from outside a process.
func (s *side) findVisible() {
	checked := s.Program.With(s.properties...)
	s.dropping = &model.Program{Properties: filter(s.properties, func(p *model.Property) bool {
		c, err := s.Claim(s.Ctx, p)
		return err != nil || c != nil && c.Automaton.MayDropRuns()
	})}
	s.seen = bitset.New(len(s.Layout.Slots))
	see := func(x expr) {
		for _, in := range s.Instances {
			if x.Var != nil && (x.Var.Owner == nil || x.Var.Owner == in.Type) {
				machine.AddRanges(s.seen, []machine.Range{survey.Static(s.first(in, x.Var), x)})
			}
		}
	}
	(&model.Program{Properties: s.properties}).Walk(see)
	s.watched, s.remote = checked.Remote()
	checked.Walk(func(x expr) {
		if x.Op == model.OpRemoteVar {
			see(x)
		}
	})
	accept, progress := s.has(model.Acceptance, model.Formula, model.Claim), s.has(model.Progress) || model.OpNonProgress.In(checked)
	for _, t := range s.Program.Proctypes {
		t.Provided.Walk(see)
		for _, at := range t.Locations {
			s.owner[at], s.watched[at] = t, s.watched[at] || at.Accept && accept || at.Progress && progress
		}
	}
}

// untimed makes sure that nothing sees how the work of a process is cut into steps.
func (s *side) untimed(at source.Span) {
	if s.timeless {
		return
	}
	s.timeless = true
	need(!some(s.properties, s.CountsSteps), "8", at, "a claim may count steps")
	need(!survey.SeesTiming(s.Program, s.properties...), "9", at, "something looks at the scheduler")
	need(!s.Fair || !s.Rendezvous, "10", at, "under fairness, one step more or less decides whether a rendezvous can be put off for ever")
}

// isShared reports whether a statement uses more than constants and the private data of its process.
func (s *side) isShared(e edge) bool {
	return e.Message != nil || e.Spawn != nil || model.Contains(e, s.looksOut)
}

func (s *side) looksOut(x expr) bool {
	return model.Outside.Has(x) || s.remote[x.Var] || x.Var != nil && x.Var.Owner == nil && !s.Constant(x.Var)
}

// findPressed returns the channels whose senders can tell that they have to wait: an else or an escape acts on it,
// or their move has done what others can notice. To leave a receive is such a thing only if its own senders can tell.
func (s *side) findPressed() bitset.Set {
	pressed := bitset.New(machine.MaxChannels + 1)
	pressed.AddRange(0, machine.MaxChannels)
	for size := -1; size != pressed.Len(); {
		_, noticed := reach(filter(s.edges, func(e edge) bool {
			return keeps(e) && (e.Control == model.Deterministic || s.isShared(e) || some(e.Yields, s.isShared) ||
				s.owner[e.To].Provided != nil || s.watched[e.From] || s.watched[e.To] || s.receives(e.From, pressed))
		}), func(e edge) []edge { return filter(e.To.Edges, keeps) })
		size, pressed = pressed.Len(), bitset.New(machine.MaxChannels+1)
		for _, e := range s.edges {
			if e.Action == model.Send && (s.asked[e]&machine.ByRival != 0 || some(s.into[e.From], func(f edge) bool { return noticed[f] })) {
				pressed.Union(s.At(e.Message.Channel))
			}
		}
	}
	return pressed
}

func (s *side) receives(at location, among bitset.Set) bool {
	return some(at.Edges, func(e edge) bool {
		return e.Action == model.Receive && some(s.channels(e), func(n int) bool { return s.isRendezvous(n) && among.Has(n) })
	})
}

// awaits reports whether a sender can tell that a process has come to a location.
func (s *side) awaits(at location) bool { return s.mayReceive(at) && s.receives(at, s.pressed()) }

// unseen makes sure that nothing can tell when a process comes to a location, or leaves it.
func (s *side) unseen(at location, by source.Span) {
	need(!s.watched[at], "12", by, "a label that is watched would be reached or left at another time")
	need(!s.awaits(at), "13", by, "a sender can tell that a receiver would be ready at another time")
}

// sameMove returns the edges that Spin may run after one in the same move, in its own process or in a receiver.
func (s *side) sameMove(first edge) map[edge]bool {
	next := func(e edge) []edge {
		receives := filter(when(e.Action == model.Send && s.MayMeet(e), s.edges...), func(f edge) bool {
			return f.Action == model.Receive && s.At(f.Message.Channel).Intersects(s.At(e.Message.Channel))
		})
		return append(receives, when(keeps(e) && !s.handsOver(e) || s.Merges(e), e.To.Edges...)...)
	}
	_, found := reach(next(first), next)
	return found
}

// hurried returns the edges that others can notice, and after which it is only Spin's merging that takes the
// process, in the same move, to where its arrival shows.
func (s *side) hurried(shows func(location) bool) map[edge]bool {
	back := func(e edge) []edge {
		return filter(s.into[e.From], func(f edge) bool { return keeps(f) || s.Merges(f) })
	}
	on, leads := reach(filter(s.edges, func(e edge) bool { return shows(e.To) }), back)
	_, found := reach(filter(on, func(e edge) bool {
		return !keeps(e) && s.Merges(e) && some(e.To.Edges, func(f edge) bool { return leads[f] })
	}), back)
	for e := range found {
		found[e] = shows(e.From) || s.isShared(e)
	}
	return found
}

// mayDrop reports whether a claim that can drop a run sees a statement.
func (s *side) mayDrop(e edge) bool {
	return model.Contains(s.dropping, func(x expr) bool {
		return e.Spawn != nil && model.OfProcesses.Has(x) || x.Location != nil && (x.Location == e.From || x.Location == e.To) ||
			x.Op == model.OpNonProgress && (e.From.Progress || e.To.Progress) || x.IsChannel() && e.Message != nil ||
			x.Var != nil && some(survey.Targets(e), func(target expr) bool { return target.Var == x.Var })
	})
}

// sameMerging makes sure that Spin's merging of statements shows alike in two twins, and in no other step that has an effect.
func (w *walk) sameMerging() {
	twins, twinned, unshown := slices.Clone(w.twins), map[edge]bool{}, map[location]bool{}
	for _, t := range twins {
		twinned[t[0]], twinned[t[1]] = true, true
	}
	for _, p := range when(w.Kind != "count", w.pairs...) { // there the pairs are only a guide
		unshown[p.old] = !w.old.awaits(p.old) || !w.now.awaits(p.now)
		unshown[p.now] = unshown[p.old]
	}
	var hurried [2]map[edge]bool
	sides := [2]*side{w.old, w.now}
	for i, s := range sides {
		hurried[i] = s.hurried(func(at location) bool { return s.watched[at] || !unshown[at] && s.awaits(at) })
		for _, e := range filter(s.edges, func(e edge) bool { return !twinned[e] && !s.silent[e] && len(s.arcs[e]) > 0 }) {
			twins = append(twins, [2]edge{})
			twins[len(twins)-1][i] = e
		}
	}
	for _, t := range twins {
		need(hurried[0][t[0]] == hurried[1][t[1]], "12", cmp.Or(t[1], t[0]).Span, "in only one of the models, Spin merges all from here up to a place that is watched")
		var rest [2]map[edge]bool
		for i, s := range sides {
			if t[i] != nil && s.mayDrop(t[i]) {
				rest[i] = s.sameMove(t[i])
			}
		}
		for _, f := range when(len(rest[0])+len(rest[1]) > 0, twins...) {
			need((rest[0][f[0]] && w.old.fails(f[0])) == (rest[1][f[1]] && w.now.fails(f[1])), "24", cmp.Or(f[1], f[0]).Span, "a claim could drop the run before this fails in only one of the models")
		}
	}
}
