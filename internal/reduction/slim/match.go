package slim

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// difference is all that tells the edited model from the original, in terms of the original's edges.
type difference struct {
	blanks []blanked
	muted  []*model.Edge
	tokens []*model.Edge // of the edited model
	gaps   []*gap
	pairs  []locationPair // the locations that correspond
	slice
	own handshakes
	// For a certificate: where each way leads, and which variables correspond, if not those with one ID.
	next map[way]locationPair
	vars func(a, b *model.Var) bool
}

// way is an edge of a pair, by its place; or with no pair, the start of a proctype.
type way struct {
	from locationPair
	edge int
}

// blanked is a field of a send that has become a constant.
type blanked struct {
	send  *model.Edge
	field int
}

// gap is what lies between a statement that both models have and the next location that both have:
// steps that do nothing, muted sends and resets.
type gap struct {
	owner  *model.Proctype
	lead   *model.Edge // nil at the start of the process
	passed []*model.Edge
	to     *model.Location
	resets []*model.Edge // of the edited model
	// before and after say who has control after the lead, and after each step in the gap.
	before, after []model.Control
}

// matcher walks the graphs of two models side by side.
type matcher struct {
	*proof
	*comparer
	difference
	namedAfter map[*model.Location]bool

	old, edited *model.Proctype
	way         way
	paired      map[locationPair]bool
	parted      []source.Span // where the paths through what a slice leaves out end apart
}

func (p *proof) match(after *model.Program) (*difference, error) {
	properties, err := listed(after, p.setting)
	if err != nil {
		return nil, err
	}
	m := &matcher{proof: p, comparer: newComparer(), paired: map[locationPair]bool{}}
	m.namedAfter, _ = after.With(properties...).Remote()
	if m.own = (plainHandshakes{m}); p.kind.handshakes != nil {
		m.own = p.kind.handshakes(m)
	}
	declared := *p.program
	if p.kind.may.dropSteps {
		if declared.Vars, err = m.pairVariables(after); err != nil {
			return nil, err
		}
	}
	if !m.declarations(&declared, m.own.declared(after)) || !slices.EqualFunc(p.visible.properties, properties, m.property) {
		return nil, source.Errorf(startOf(after), "the two models differ in their declarations or properties")
	}
	m.next, m.vars = map[way]locationPair{}, m.Vars
	for i, t := range p.program.Proctypes {
		m.old, m.edited, m.way = t, after.Proctypes[i], way{edge: i}
		next := len(m.pairs)
		m.bridge(nil, locationPair{t.Start, m.edited.Start}, model.Anyone, model.Anyone)
		for ; next < len(m.pairs); next++ {
			if err := m.matchLocations(m.pairs[next]); err != nil {
				return nil, err
			}
		}
	}
	return &m.difference, cmp.Or(firstError(m.labels, m.checkLabel), m.checkMerging(after), m.finishSlice())
}

func (m *matcher) matchLocations(pair locationPair) error {
	old, edited := pair.before, pair.after
	at := spanOf(m.edited, edited)
	if len(old.Edges) != len(edited.Edges) {
		return m.refuse(onlyEdits, at, "the options here differ from the original's by more than a %s", m.kind)
	}
	// Only a blank is proved for a model that reads pc_value, and it renumbers nothing.
	if !sameMarks(old, edited) || m.kind.may.blankFields && old.SpinState != edited.SpinState {
		if err := m.refuse(sameLabels, at, "a label marks this state in only one of the models"); err != nil {
			return err
		}
	}
	for i, a := range old.Edges {
		m.way = way{pair, i}
		if err := m.own.follow(a, edited.Edges[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) matchEdges(a, b *model.Edge) error {
	switch {
	case !sameRank(a, b) || !m.Statement(a, b) && !m.matchBlanks(a, b) && !m.matchMuted(a, b) && !m.matchDropped(a, b):
		return m.refuse(onlyEdits, b.Span, "`%s` differs from the original's `%s` by more than a %s", b.Text, a.Text, m.kind)
	case a.DubiousElse != b.DubiousElse:
		return m.refuse(sameElse, b.Span, "this `else` is beside a bare channel operation in only one of the models, and Spin searches them differently")
	}
	return nil
}

func (m *matcher) matchBlanks(a, b *model.Edge) bool {
	blanking := m.Comparer
	blanking.Fields = func(x, y *model.Message) bool {
		same := len(x.Fields) == len(y.Fields)
		for i := 0; same && i < len(x.Fields); i++ {
			if !m.Field(x.Fields[i], y.Fields[i]) {
				same, m.blanks = x == a.Message && y.Fields[i].Value.Op == model.OpConst, append(m.blanks, blanked{a, i})
			}
		}
		return same
	}
	return m.kind.may.blankFields && a.Action == model.Send && blanking.Statement(a, b)
}

func (m *matcher) matchMuted(a, b *model.Edge) bool {
	muted := m.kind.may.muteSends && a.Action == model.Send && doesNothing(b)
	if muted {
		m.muted = append(m.muted, a)
	}
	return muted
}

// bridge goes on from two matched statements to the next two locations that must match. Whichever
// it picks, the gap records all that it has passed, so a poor pick can only fail a proof.
func (m *matcher) bridge(lead *model.Edge, at locationPair, before, after model.Control) {
	if m.kind.may.dropSteps {
		m.passSlice(lead, at, before, after)
		return
	}
	g := &gap{owner: m.old, lead: lead, before: []model.Control{before}, after: []model.Control{after}}
	if !m.kind.may.blankFields && (m.old.Provided == nil || m.waived == ungated) {
		seen := map[*model.Location]bool{}
		for m.pass(g, &at, seen) {
		}
	}
	if g.to = at.before; len(g.resets) > 0 || !slices.Equal(g.before, g.after) {
		m.gaps = append(m.gaps, g)
	}
	m.pair(at)
}

func (m *matcher) pair(at locationPair) {
	if m.next[m.way] = at; !m.paired[at] {
		m.paired[at], m.pairs = true, append(m.pairs, at)
	}
}

// pass adds to a gap a step that only one model has, and reports whether there was one.
func (m *matcher) pass(g *gap, at *locationPair, seen map[*model.Location]bool) bool {
	a, b := onlyEdge(at.before, m.visible.named, seen), onlyEdge(at.after, m.namedAfter, seen)
	switch {
	case a != nil && doesNothing(a):
		b = nil
	case b != nil && doesNothing(b):
	case b != nil && m.mayStartWithToken(g, b) && !m.offers(at.before, b):
		m.tokens = append(m.tokens, b)
	case m.kind.may.muteSends && a != nil && a.Action == model.Send && !m.offers(at.after, a):
		m.muted, b = append(m.muted, a), nil
	case m.kind.may.addResets && b != nil && storesConstant(b) && (!m.offers(at.before, b) || g.onlyOriginalRests()):
		g.resets = append(g.resets, b)
	default:
		return false
	}
	if b != nil {
		seen[b.From], at.after, g.after = true, b.To, append(g.after, b.Control)
	} else {
		seen[a.From], at.before, g.passed, g.before = true, a.To, append(g.passed, a), append(g.before, a.Control)
	}
	return true
}

func (g *gap) onlyOriginalRests() bool { return rests(g.before) > 0 && rests(g.after) == 0 }

// offers reports whether a location has just this statement.
func (m *matcher) offers(at *model.Location, e *model.Edge) bool {
	return len(at.Edges) == 1 && newComparer().Statement(at.Edges[0], e)
}

// onlyEdge returns the edge of a location that may be passed without a counterpart, or nil.
func onlyEdge(at *model.Location, named, seen map[*model.Location]bool) *model.Edge {
	if len(at.Edges) != 1 || at.Accept || at.Progress || named[at] || seen[at] {
		return nil
	}
	return at.Edges[0]
}

func doesNothing(e *model.Edge) bool {
	return e.Action == model.Guard && e.Expr.Op == model.OpConst && e.Expr.Value != 0
}

func storesConstant(e *model.Edge) bool {
	return e.Action == model.Assign && len(e.Stores) == 1 && e.Stores[0].Target != nil && e.Stores[0].Value.Op == model.OpConst
}

// checkLabel makes sure that a remote reference is true in the same states of both models.
func (m *matcher) checkLabel(label locationPair) error {
	for _, pair := range m.pairs {
		if (pair.before == label.before) != (pair.after == label.after) {
			at := startOf(m.program)
			if len(pair.after.Edges) > 0 {
				at = pair.after.Edges[0].Span
			}
			return m.refuse(sameLabels, at, "a remote reference is true here in only one of the models")
		}
	}
	return nil
}
