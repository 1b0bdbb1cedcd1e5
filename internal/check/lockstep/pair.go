package lockstep

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/text/source"
)

// pair runs a leader and a follower side by side. A node is a byte, which says on which sides the first
// half of a split rendezvous was visible, and then both states with their messages numbered alike.
type pair struct {
	*comparison
	leader  int // the side
	runners [2]*machine.Runner
	strict  bool                      // the follower may have no other step either
	visible func(role int) bitset.Set // in that runner's present layout
	idle    func(*model.Edge) bool    // what it reads bears on no verdict
	at      []*model.Location         // by pid, in the node being expanded
	found   []*transition             // there
	only    error                     // a step that only the follower has, if strict
	steps   []machine.Step            // of the move being made
	prints  [2]machine.Footprint      // likewise
	seen    map[string]bool           // within its sequence
	taken   int
	buffer  int // that the leader used last
}

// opening is a pid and an edge, or -1 for a death; then the same for the receiver of a rendezvous, or 0 and -1.
type opening [4]int64

// transition is the leader's moves with one opening. Unless lost is nil, the follower lacks one.
type transition struct {
	opening
	first                machine.Step
	sure, visible, fatal bool
	lost                 error
	machine.Footprint
	rests    map[int][]*model.Location // by each process that moves: where it is, and where else it may come to rest
	outcomes map[string]int            // nodes, each with the leader's buffer whose message the follower is offering, or 0
}

// progress is how far one move has come.
type progress struct {
	of    *transition // nil until the opening is known
	sure  bool
	lost  error
	stamp int32
	// By role: it has been at rest since both last were; its visible moves since then; where its present move's writes begin.
	split        [2]bool
	shown, start [2]int
	seenBefore   bool // the follower's present move was visible before this node
}

const carefreeSteps, mostSteps = 64, 30_000

func (c *comparison) newPair(leader int, s certificate.Search) (*pair, string) {
	p := &pair{comparison: c, leader: leader, visible: func(int) bitset.Set { return nil }, idle: func(*model.Edge) bool { return false }}
	var notes [2]machine.Observation
	for role, side := range [...]int{leader, 1 - leader} {
		m := c.models[side]
		tracked := &machine.Tracked{Vars: make([]bool, len(m.Program.Vars)), Fields: byMessage(m.Program, s.Fields[side]), Last: true}
		for id := range tracked.Vars {
			tracked.Vars[id] = slices.Contains(s.Vars[side], id)
		}
		for message, fields := range tracked.Fields {
			tracked.Fields[message] = append(fields, make([]bool, len(message.Fields))...)
		}
		r := machine.New(m.Program, machine.Options{Lossy: c.Lossy, Claim: slices.Contains(c.counted, true), Immortal: s.Immortal, Resets: m.Resets, Stamped: true, Extra: c.extra[side]}).
			NewRunner(machine.View{Tracked: tracked, Unknowns: true})
		p.runners[role], r.Observation = r, &notes[role]
		step.Need(r.Start().Fault == machine.NoFault, "L5", step.Nowhere, "an initialiser may fail")
		r.Observation = nil
	}
	step.Need(!p.imprecise() && slices.Equal(notes[0], notes[1]), "L1", step.Nowhere, "the first states differ")
	step.Must(p.sameAtoms())
	p.runners[0].OnMessage = func(t machine.Transfer) { p.buffer = t.Channel.Base }
	return p, p.node(false, false)
}

func (p *pair) imprecise() bool {
	was := p.runners[0].Imprecise || p.runners[1].Imprecise
	p.runners[0].Imprecise, p.runners[1].Imprecise = false, false
	return was
}

// stamps returns the slot of each message's stamp.
func stamps(r *machine.Runner) (slots []int) {
	for _, c := range r.Layout().Channels {
		for place := range r.Len(&c) {
			slots = append(slots, c.StampSlot(place))
		}
	}
	return slots
}

// node renumbers the messages, which the caller undoes.
func (p *pair) node(leaderSeen, followerSeen bool) string {
	var serials []int32
	key := []byte{0}
	for role, r := range p.runners {
		for _, slot := range stamps(r) {
			serial := r.State()[slot] & machine.SerialMask
			if !slices.Contains(serials, serial) {
				serials = append(serials, serial)
			}
			r.Set(slot, r.State()[slot]-serial+int32(slices.Index(serials, serial)+1))
		}
		if key = moves.AppendKey(key, r.State()); [...]bool{leaderSeen, followerSeen}[role] {
			key[0] |= 1 << role
		}
	}
	return string(key)
}

func observe(r *machine.Runner, work func()) (notes machine.Observation) {
	r.Observation = &notes
	work()
	r.Observation = nil
	return notes
}

func why(r *machine.Runner, s machine.Step) machine.Observation {
	return observe(r, func() { r.Justify(s) })
}

// sameAtoms is rule L2.
func (p *pair) sameAtoms() error {
	for i, atom := range p.atoms[0] {
		for _, timeout := range [...]bool{false, true} {
			var notes [2]machine.Observation
			var answers [2]machine.Truth
			for role, r := range p.runners {
				notes[role] = observe(r, func() { answers[role] = r.Holds(p.atoms[p.leader^role][i], timeout) })
			}
			if p.imprecise() || answers[0] != answers[1] || !slices.Equal(notes[0], notes[1]) {
				return step.Reject("L2", atom.Span, "this condition may have another value in the other model")
			}
		}
	}
	return nil
}

func differs(rule string, s machine.Step, reason string) error {
	return step.Reject(rule, placeOf(s), "%s", reason)
}

func placeOf(s machine.Step) source.Span { return cmp.Or(s.Edge, &model.Edge{}).Span }

// expand makes every move of a node, and leaves the runners there. If the leader may be stuck, the
// moves include those at a timeout, and end says why the follower may not be (rule L3).
func (p *pair) expand(node string) (stuck bool, end error) {
	rest := []byte(node[1:])
	for _, r := range p.runners {
		var state machine.State
		state, rest = moves.DecodeKey(nil, rest)
		r.Load(state)
	}
	p.at, p.found = p.at[:0], nil
	for pid := range p.runners[0].Layout().Processes {
		p.at = append(p.at, p.runners[0].Location(pid))
	}
	if p.begin(node[0], false); slices.ContainsFunc(p.found, func(t *transition) bool { return p.surelyEnables(p.found, t.first.Pid) }) {
		return false, nil
	}
	if end = p.followerMayMove(false); !p.runners[0].Machine.Uses.Timeout {
		return true, end
	}
	without := len(p.found)
	p.begin(node[0], true)
	for _, t := range p.found {
		t.lost = cmp.Or(t.lost, end)
	}
	if end == nil && !slices.ContainsFunc(p.found[without:], func(t *transition) bool { return t.sure }) {
		end = p.followerMayMove(true)
	}
	return true, end
}

// surelyEnables reports whether one of some transitions that a process begins is enabled, whatever the unknown values are.
// One of an exhaustive group is executable, but may yield to any other edge.
func (p *pair) surelyEnables(some []*transition, pid int) bool {
	var edges []*model.Edge
	all := p.runners[0].Layout().Processes[pid].Type.Provided == nil
	for _, t := range p.found {
		if counts := slices.Contains(some, t); t.first.Pid == pid && counts && t.sure {
			return true
		} else if t.first.Pid == pid && t.first.Edge != nil {
			edges, all = append(edges, t.first.Edge), all && counts
		}
	}
	return all && machine.Exhaustive(edges)
}

// followerMayMove returns nil if each way in which the follower may begin a move is one of the leader, under the same conditions.
func (p *pair) followerMayMove(timeout bool) error {
	if p.runners[1].Offering() {
		return step.Reject("L3", step.Nowhere, "a message that has begun a rendezvous may never be received")
	}
	ways := map[string]bool{} // of the leader, and whether each is sure
	var lacking error
	for role, r := range p.runners {
		r.Stamp = machine.SerialMask
		for _, first := range r.Steps(nil, timeout) {
			notes, mark, seconds := why(r, first), r.Mark(), []machine.Step{{Sure: true}}
			if r.Take(first); r.Offering() {
				seconds = r.Steps(nil, false)
			}
			for _, second := range seconds {
				way, sure := fmt.Sprint(openingOf(first, second), notes), first.Sure && second.Sure
				if second.Edge != nil {
					way += fmt.Sprint(why(r, second))
				}
				if own, has := ways[way]; role == 0 {
					ways[way] = own || sure
				} else if !has || sure && !own || p.imprecise() {
					lacking = differs("L3", first, "one model may take this where the other is stuck")
				}
			}
			r.Undo(mark)
		}
	}
	return lacking
}

func openingOf(steps ...machine.Step) opening {
	o := opening{0, -1, 0, -1}
	for i, s := range steps {
		if o[2*i] = int64(s.Pid); s.Edge != nil {
			o[2*i+1] = int64(s.Edge.ID)
		}
	}
	return o
}

func (p *pair) find(o opening) *transition {
	if at := slices.IndexFunc(p.found, func(t *transition) bool { return t.opening == o }); at >= 0 {
		return p.found[at]
	}
	return nil
}

func (p *pair) begin(half byte, timeout bool) {
	start := progress{sure: true, stamp: int32(1 + len(stamps(p.runners[0])) + len(stamps(p.runners[1]))), seenBefore: half&2 != 0}
	start.split[0], start.shown[0] = p.runners[1].Offering(), int(half&1)
	steps := p.runners[0].Steps(nil, timeout)
	p.only = cmp.Or(p.only, p.unmatched(steps, timeout))
	for _, s := range steps {
		p.taken = 0
		p.advance(s, start)
	}
	for _, t := range p.found {
		if t.lost == nil && len(t.rests) == 0 {
			t.lost = differs("L1", t.first, "this atomic sequence never ends")
		}
	}
}

func (p *pair) unmatched(own []machine.Step, timeout bool) error {
	if !p.strict {
		return nil
	}
	own = slices.Clone(own)
	for _, s := range p.runners[1].Steps(nil, timeout) {
		at := slices.IndexFunc(own, s.SameStatement)
		if at < 0 {
			return differs("L1", s, "only one of the models can take this step")
		}
		own = slices.Delete(own, at, at+1)
	}
	return nil
}

// advance takes a step on both sides, and makes every move that goes on from there.
func (p *pair) advance(s machine.Step, at progress) {
	r, marks, prints := p.runners[0], [2]machine.Mark{p.runners[0].Mark(), p.runners[1].Mark()}, p.prints
	p.steps, p.taken = append(p.steps, s), p.taken+1
	fatal := p.take(s, &at).Fault.Fatal()
	if at.sure = at.sure && s.Sure; at.of == nil && (!r.Offering() || fatal) {
		if at.of, p.seen = p.find(openingOf(p.steps...)), nil; at.of == nil {
			at.of = &transition{opening: openingOf(p.steps...), first: p.steps[0], sure: at.sure, rests: map[int][]*model.Location{}, outcomes: map[string]int{}}
			p.found = append(p.found, at.of)
		}
	}
	switch t := at.of; {
	case t != nil && (t.lost != nil || at.lost != nil && !r.Offering()):
		t.lost = cmp.Or(t.lost, at.lost)
	case fatal:
		t.fatal = true
		p.keep(t, true)
	case r.AtRest():
		t.lost = p.finish(at, s)
	case t != nil && (p.taken > mostSteps || at.stamp >= machine.SerialMask || p.taken > carefreeSteps && p.Ctx.Err() != nil):
		t.lost = differs("L1", s, "this atomic sequence is too long to follow")
	case t != nil && p.taken > carefreeSteps && at.split == [2]bool{} && !r.Offering() && p.repeats():
		p.keep(t, false)
	default:
		if !r.Offering() { // every edge of the location decides where the move can end
			r.Footprint = &p.prints[0]
		}
		next := r.Steps(nil, false)
		if r.Footprint = nil; at.lost == nil {
			at.lost = p.unmatched(next, false)
		}
		if len(next) == 0 && p.strict {
			p.only = cmp.Or(p.only, at.lost)
		}
		for _, following := range next {
			p.advance(following, at)
		}
	}
	r.Undo(marks[0])
	p.runners[1].Undo(marks[1])
	p.steps, p.prints = p.steps[:len(p.steps)-1], prints
}

func (p *pair) repeats() bool {
	node := p.node(p.shows(0, 0), p.shows(1, 0))
	if p.seen == nil {
		p.seen = map[string]bool{}
	}
	defer func() { p.seen[node] = true }()
	return p.seen[node]
}

// shows reports whether one side's writes in this move, from some point on, are visible.
func (p *pair) shows(role, from int) bool {
	return meets(p.prints[role].Writes[from:], p.visible(role))
}

func meets(ranges []machine.Range, set bitset.Set) bool {
	return slices.ContainsFunc(ranges, func(r machine.Range) bool { return set.HasAnyOf(r.First, r.Last) })
}

// take takes a step in the leader, and the same in the follower if it can.
func (p *pair) take(s machine.Step, at *progress) (failure machine.Failure) {
	r := p.runners[0]
	if r.Stamp, p.runners[1].Stamp = at.stamp, at.stamp; s.Edge != nil && s.Edge.Action == model.Send {
		at.stamp++
	}
	r.Footprint = &p.prints[0]
	reason, conditions := why(r, s), len(p.prints[0].Reads)
	notes := observe(r, func() { failure = r.Take(s) })
	if r.Footprint = nil; s.Edge != nil && p.idle(s.Edge) {
		p.prints[0].Reads = p.prints[0].Reads[:conditions]
	}
	if at.lost != nil {
		p.imprecise()
		return failure
	}
	if at.lost = p.follow(s, reason, notes, failure.Fault); p.imprecise() || at.lost == nil && p.mayFailOtherwise(s, failure.Fault) {
		at.lost = differs("L5", s, "a value that is not tracked decides a channel, or whether this fails")
	}
	both := r.AtRest() && p.runners[1].AtRest()
	for role, r := range p.runners { // a side that has come to rest shows the property a state
		if r.AtRest() && (!both || at.split[role]) {
			if p.shows(role, at.start[role]) || role == 1 && at.seenBefore {
				at.shown[role]++
			}
			at.seenBefore, at.split[role], at.start[role] = at.seenBefore && role == 0, true, len(p.prints[role].Writes)
		}
	}
	return failure
}

// follow is rule L1: the follower takes the same statement, which is executable wherever the leader's is, and is given the same answers.
func (p *pair) follow(s machine.Step, reason, notes machine.Observation, fault machine.Fault) error {
	leader, r := p.runners[0], p.runners[1]
	var candidates []machine.Step
	if r.AtRest() && s.Pid < len(r.Layout().Processes) {
		candidates = r.StepsOf(nil, s.Pid, s.Timeout)
	} else {
		candidates = r.Steps(nil, false)
	}
	for _, t := range candidates {
		if !s.SameStatement(t) || (!t.Sure || p.strict) && (s.Sure != t.Sure || !slices.Equal(reason, why(r, t))) {
			continue
		}
		mark, failure := r.Mark(), machine.Failure{}
		r.Footprint = &p.prints[1]
		own := observe(r, func() { failure = r.Take(t) })
		r.Footprint = nil
		// Rule Q1: the same messages die with a process.
		if failure.Fault == fault && slices.Equal(notes, own) && (s.Kind != machine.Death || len(stamps(r)) == len(stamps(leader))) &&
			(r.Offering() == leader.Offering() || !p.strict && (leader.Offering() || len(r.Steps(nil, false)) > 0)) {
			return nil
		}
		r.Undo(mark)
	}
	return differs("L1", s, "the other model cannot take this step, or takes it otherwise")
}

// mayFailOtherwise is rule L5. With unknown values a failure only may happen, so the step may really go on, or fail on one side.
func (p *pair) mayFailOtherwise(s machine.Step, fault machine.Fault) (may bool) {
	if fault <= machine.AssertionViolated || s.Kind != machine.Statement || fault == machine.TooManyProcesses || fault == machine.TooManyChannels {
		return fault > machine.AssertionViolated && s.Kind == machine.Death
	}
	for role, r := range p.runners {
		const asking = model.Queries | 1<<model.OpEnabled
		t := r.Layout().Processes[s.Pid].Type
		e := t.Edges[s.Edge.ID]
		if fault.Fatal() {
			return e.Message == nil || len(e.Yields) > 0 || asking.In(e) || asking.In(t.Provided)
		}
		look := func(m *model.Message, pattern bool) {
			for i := 0; m != nil && i < len(m.Fields); i++ {
				may = may || (pattern || p.extra[p.leader^role][m]>>i&1 != 0) && machine.MayFail(m.Fields[i].Value)
			}
		}
		look(e.Message, e.Action == model.Receive)
		e.Walk(func(x *model.Expr) {
			look(x.Message, false)
			may = may || e.Spawn != nil || x.IsChannel() && (e.Message == nil || x != e.Message.Channel) && machine.MayFail(x)
		})
	}
	return may
}

// finish records the outcome of a move. Rule L4: the state between the halves of a split rendezvous must look like a neighbour.
func (p *pair) finish(at progress, last machine.Step) error {
	halfway := p.runners[1].Offering()
	switch {
	case !halfway && !p.runners[1].AtRest() || halfway && at.split[1]:
		return differs("L1", last, "an atomic sequence is cut in one model only")
	case max(at.shown[0], at.shown[1]) > 1:
		return differs("L4", last, "both halves of a rendezvous that one model splits are visible")
	case halfway:
		at.of.outcomes[p.node(at.shown[0] > 0, at.seenBefore || p.shows(1, at.start[1]))] = p.buffer
	default:
		at.of.outcomes[p.node(false, false)] = 0
		if err := p.sameAtoms(); err != nil {
			return err
		}
	}
	p.keep(at.of, true)
	return nil
}

// keep adds what the move has touched to its transition and, if it has ended, where it leaves each process.
func (p *pair) keep(t *transition, ended bool) {
	if !p.strict {
		t.Reads, t.Writes = append(t.Reads, p.prints[0].Reads...), append(t.Writes, p.prints[0].Writes...)
	}
	placed := map[int]bool{}
	for _, s := range slices.Backward(p.steps) {
		if !ended || s.Kind == machine.Cut || s.Pid >= len(p.at) || placed[s.Pid] {
			continue
		}
		to := &model.Location{} // of a process that has died
		if placed[s.Pid] = true; s.Edge != nil {
			to = s.Edge.To
		}
		for _, l := range [...]*model.Location{p.at[s.Pid], to} {
			if !slices.Contains(t.rests[s.Pid], l) {
				t.rests[s.Pid] = append(t.rests[s.Pid], l)
			}
		}
	}
}
