package survey

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Targets returns the references that an edge stores into.
func Targets(e *model.Edge) (targets []*model.Expr) {
	for _, s := range e.Stores {
		targets = append(targets, s.Target)
	}
	for i := 0; e.Action == model.Receive && i < len(e.Message.Fields); i++ {
		targets = append(targets, e.Message.Fields[i].Target)
	}
	return slices.DeleteFunc(targets, func(x *model.Expr) bool { return x == nil })
}

// Reads calls visit for each variable whose value an edge may read.
func Reads(e *model.Edge, visit func(*model.Var)) {
	var read func(x *model.Expr)
	skipped := map[*model.Expr]int{} // x++ has one expression as its target and its operand
	for _, x := range Targets(e) {
		skipped[x]++
	}
	read = func(x *model.Expr) {
		if x == nil {
			return
		}
		if skipped[x]--; x.Var != nil && skipped[x] < 0 {
			visit(x.Var)
		}
		for i := 0; x.Message != nil && i < len(x.Message.Fields); i++ {
			skipped[x.Message.Fields[i].Target] = 1 // a poll stores nothing, and reads no target
		}
		x.Operands(read)
	}
	e.Operands(read)
}

// Static returns the slots that a reference may denote, going by its constant indices alone.
func Static(firstSlot int, x *model.Expr) machine.Range {
	first, last, dims := 0, 0, x.Var.Dims()
	for i, index := range x.Args[len(x.Args)-len(dims):] {
		low, high := 0, dims[i]-1
		if index.Op == model.OpConst && uint(index.Value) < uint(dims[i]) {
			low, high = int(index.Value), int(index.Value)
		}
		first, last = first*dims[i]+low, last*dims[i]+high
	}
	return machine.Range{First: firstSlot + first, Last: firstSlot + last}
}

// Constant reports whether nothing stores into a variable.
func (m *Model) Constant(v *model.Var) bool { return len(m.writers[v]) == 0 }

// Live reports whether a local may still be read once its process is at a location.
func (m *Model) Live(v *model.Var, at *model.Location) bool { return m.live[at].Has(m.place[v.ID]) }

func (m *Model) findLiveness() {
	m.live, m.place, m.writers = map[*model.Location]bitset.Set{}, make([]int, len(m.Program.Vars)), map[*model.Var][]*model.Proctype{}
	_, remote := m.Program.Remote()
	for _, t := range m.Program.Proctypes {
		always := bitset.New(len(t.Locals))
		for i, v := range t.Locals {
			if m.place[v.ID] = i; remote[v] || model.Contains(t.Provided, func(x *model.Expr) bool { return x.Var == v }) {
				always.Add(i)
			}
		}
		for _, at := range t.Locations {
			m.live[at] = slices.Clone(always)
		}
		m.solve(t)
		resets := machine.ProctypeResets{AfterEdge: make([][]*model.Var, len(t.Edges))}
		resets.AtStart = slices.DeleteFunc(slices.Clone(t.Locals), func(v *model.Var) bool { return m.Live(v, t.Start) })
		for _, e := range t.Edges {
			dying := slices.Clone(m.live[e.From])
			for _, x := range Targets(e) {
				if m.writers[x.Var] = slices.Compact(append(m.writers[x.Var], t)); x.Var.Owner == t {
					dying.Add(m.place[x.Var.ID])
				}
			}
			dying.Subtract(m.live[e.To])
			for i := range dying.All() {
				resets.AfterEdge[e.ID] = append(resets.AfterEdge[e.ID], t.Locals[i])
			}
		}
		m.Resets = append(m.Resets, resets)
	}
}

func (m *Model) solve(t *model.Proctype) {
	for _, e := range t.Edges {
		Reads(e, func(v *model.Var) {
			if v.Owner == t {
				m.live[e.From].Add(m.place[v.ID])
			}
		})
	}
	for changed := true; changed && m.ctx.Err() == nil; {
		changed = false
		for _, e := range slices.Backward(t.Edges) {
			through := slices.Clone(m.live[e.To])
			for _, x := range Targets(e) {
				if x.Var.Owner == t && len(x.Args) == 0 {
					through.Remove(m.place[x.Var.ID])
				}
			}
			changed = m.live[e.From].Union(through) || changed
		}
	}
}

// rankVariables says what the graphs keep. Any ranks are sound, so long as a constant is one.
func (m *Model) rankVariables() {
	var pickers []*model.Expr
	counts := map[*model.Var]bool{}
	for _, t := range m.Program.Proctypes {
		spawns := Spawns(t)
		for _, e := range t.Edges {
			for _, target := range Targets(e) {
				target.Walk(func(x *model.Expr) { counts[x.Var] = counts[x.Var] || x != target && len(x.Args) == 0 })
			}
			e.Walk(func(x *model.Expr) {
				if x.IsChannel() || spawns && x.Var != nil && x.Var.Size == 1 && (e.Spawn != nil || e.Action == model.Guard) {
					pickers = append(pickers, x)
				}
			})
		}
	}
	picks, decides := m.closure(pickers), m.Cone()
	m.ranks = make([]rank, len(m.Program.Vars))
	for _, v := range m.Program.Vars {
		for r, is := range [...]bool{deciding: decides.Vars[v.ID], counting: counts[v] && v.Owner != nil, picking: picks.Vars[v.ID], constant: m.Constant(v)} {
			if is {
				m.ranks[v.ID] = rank(r)
			}
		}
	}
}

// Cone returns all that the roots, the possible moves and the fatal errors depend on.
func (m *Model) Cone(roots ...*model.Expr) *machine.Tracked {
	roots = slices.Clone(roots)
	add := func(x *model.Expr) { roots = append(roots, x) }
	for _, t := range m.Program.Proctypes {
		add(t.Provided)
		t.Operands(func(x *model.Expr) { machine.Causes(x, machine.MayBeFatal, add) })
		t.Walk(func(x *model.Expr) {
			if x.IsChannel() || x.Op == model.OpPoll || model.OfProcesses.Has(x) && len(x.Args) > 0 {
				add(x)
			}
		})
		for _, e := range t.Edges {
			switch {
			case e.Action == model.Receive || e.Action == model.Send && e.Message.Sorted:
				add(&model.Expr{Op: model.OpPoll, Message: e.Message}) // it compares the fields that have a Value
			case e.Action == model.Guard:
				add(e.Expr)
			case e.Action == model.SetPriority:
				roots = append(roots, e.Args...)
			}
		}
	}
	return m.closure(roots)
}

// Failures returns what decides whether an index or a divisor is bad, and if asked, whether an assertion fails.
func (m *Model) Failures(assertions bool) (roots []*model.Expr) {
	add := func(x *model.Expr) { roots = append(roots, x) }
	for _, v := range m.Program.Globals {
		roots = append(roots, v.Init...)
	}
	for _, t := range m.Program.Proctypes {
		t.Operands(func(x *model.Expr) { machine.Causes(x, machine.MayBeUndefined, add) })
		for _, e := range t.Edges {
			if assertions && e.Action == model.Assert {
				add(e.Expr)
			}
		}
	}
	return roots
}

// closure follows data backwards through stores, runs and, once the channels are known, messages.
func (m *Model) closure(roots []*model.Expr) *machine.Tracked {
	t := &machine.Tracked{Vars: make([]bool, len(m.Program.Vars)), Fields: map[*model.Message][]bool{}, Last: true}
	wanted, done, size := map[[2]int]bool{}, map[*model.Expr]bool{}, -1
	field := func(message *model.Message, i int, want bool) (is bool) {
		if m.sites != nil {
			for _, c := range m.Declared(message.Channel) {
				if is = is || wanted[[2]int{c.ID, i}]; want {
					wanted[[2]int{c.ID, i}] = true
				}
			}
		}
		return is
	}
	var add func(x *model.Expr)
	add = func(x *model.Expr) {
		if x == nil || done[x] {
			return
		}
		if done[x] = true; x.Var != nil {
			t.Vars[x.Var.ID] = true
		}
		if x.Message == nil {
			x.Operands(add)
			return
		}
		add(x.Message.Channel)
		for i, f := range x.Message.Fields {
			add(f.Value)
			field(x.Message, i, f.Value != nil)
		}
	}
	for _, x := range roots {
		add(x)
	}
	for size != len(done)+len(wanted) && m.ctx.Err() == nil {
		size = len(done) + len(wanted)
		for _, v := range m.Program.Vars {
			for i := 0; t.Vars[v.ID] && i < len(v.Init); i++ {
				add(v.Init[i])
			}
		}
		for _, e := range m.Program.Edges() {
			Passes(e, func(v *model.Var, value *model.Expr) {
				if t.Vars[v.ID] {
					add(value)
				}
			})
			for _, x := range Targets(e) {
				if t.Vars[x.Var.ID] {
					add(x)
				}
			}
			for i := 0; e.Message != nil && i < len(e.Message.Fields); i++ {
				f := e.Message.Fields[i]
				if field(e.Message, i, f.Target != nil && t.Vars[f.Target.Var.ID]) && e.Action == model.Send {
					if add(f.Value); t.Fields[e.Message] == nil {
						t.Fields[e.Message] = make([]bool, len(e.Message.Fields))
					}
					t.Fields[e.Message][i] = true
				}
			}
		}
	}
	return t
}

// Passes calls visit for each value that an edge gives to a variable, by a store or a run.
func Passes(e *model.Edge, visit func(*model.Var, *model.Expr)) {
	for _, s := range e.Stores {
		if s.Target != nil {
			visit(s.Target.Var, s.Value)
		}
	}
	for i, next := 0, 0; e.Spawn != nil && i < len(e.Spawn.Proctype.Params); i++ {
		for range e.Spawn.Proctype.Params[i].Size {
			visit(e.Spawn.Proctype.Params[i], e.Spawn.Args[next])
			next++
		}
	}
}
