package count

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// field is one of the messages of a channel.
type field struct {
	channel *model.Channel
	index   int
}

// spread follows values that are only copied and compared, as in data independence (Wolper 1986).
type spread struct {
	*proof
	vars   map[*model.Var]bool
	fields map[field]bool
	// harmless are the references whose value is copied, compared or printed, and those that are only written.
	harmless map[*model.Expr]bool
	alike    []int32 // the values that nothing has told from the others yet
}

// interchangeable returns those of some values that may stand for each other in some variables. Two
// states have the same moves, to two such states, if they are equal except that a place which these
// variables are copied to may hold one of the values in the first and another in the second.
func (p *proof) interchangeable(holders []*model.Var, values []int32) []int32 {
	s := &spread{proof: p, vars: map[*model.Var]bool{}, fields: map[field]bool{}, harmless: map[*model.Expr]bool{}}
	if s.alike = slices.Compact(slices.Sorted(slices.Values(values))); len(s.alike) < 2 {
		return nil
	}
	for _, v := range holders {
		s.reach(v)
	}
	for size := 0; size < len(s.vars)+len(s.fields) && len(s.alike) > 1; {
		size = len(s.vars) + len(s.fields)
		for _, e := range p.program.Edges() {
			s.follow(e)
		}
	}
	p.program.Walk(s.operate)
	if model.Contains(p.program, func(e *model.Expr) bool { return s.vars[e.Var] && !s.harmless[e] }) {
		return nil
	}
	return s.alike
}

// operate drops the values that an operator can tell apart.
func (s *spread) operate(e *model.Expr) {
	if e.Op == model.OpPoll {
		s.message(e.Message, false)
	}
	e.Operands(func(operand *model.Expr) {
		switch {
		case !s.carries(operand):
		case e.Op != model.OpEq && e.Op != model.OpNe:
			s.alike = nil
		case operand == e.Args[0]:
			s.compare(e.Args[1])
		default:
			s.compare(e.Args[0])
		}
	})
}

// carries reports whether an expression is just a variable that may hold such a value, and allows it there.
func (s *spread) carries(e *model.Expr) bool {
	is := e != nil && e.Op == model.OpVar && s.vars[e.Var]
	s.harmless[e] = is
	return is
}

func (s *spread) reach(v *model.Var) {
	s.vars[v] = true
	s.store(v.Type)
}

// store drops the values that a place of some type changes or gives a meaning.
func (s *spread) store(t model.Type) {
	s.alike = slices.DeleteFunc(s.alike, func(value int32) bool { return t.Truncate(value) != value || t.Kind == model.Chan })
}

func (s *spread) follow(e *model.Edge) {
	dataflow.Assignments(e, func(v *model.Var, value *model.Expr) {
		if s.carries(value) {
			s.reach(v)
		}
	})
	for _, target := range dataflow.Targets(e) {
		s.carries(target)
	}
	for i := 0; e.Action == model.Print && i < len(e.Args); i++ {
		s.carries(e.Args[i])
	}
	if e.Message != nil {
		s.message(e.Message, e.Action == model.Send)
	}
}

func (s *spread) message(m *model.Message, send bool) {
	for _, c := range s.survey.DeclaredAt(m.Channel) {
		for i, f := range m.Fields[:min(len(m.Fields), len(c.Fields))] {
			at := field{c, i}
			if send && s.carries(f.Value) {
				s.fields[at] = true
				s.store(c.Fields[i])
			}
			switch {
			case !s.fields[at]:
			case m.Sorted:
				s.alike = nil
			case f.Target != nil:
				s.reach(f.Target.Var)
			case f.Value != nil && !send:
				s.compare(f.Value)
			}
		}
	}
}

// compare drops the values that the other side of a comparison may have.
func (s *spread) compare(other *model.Expr) {
	taken := []*model.Expr{other}
	if v := other.Var; other.Op == model.OpVar && v.Owner == nil && v.Type.Kind != model.Chan && s.writers.Constant(v) {
		taken = append(slices.Clone(v.Init), number(0)) // a bad index reads 0
	}
	for _, e := range taken {
		low, high := s.ranges.Of(e)
		unknown := e != other && !s.ranges.Fits(e, other.Var.Type) || model.Contains(e, func(x *model.Expr) bool { return s.vars[x.Var] })
		s.alike = slices.DeleteFunc(s.alike, func(value int32) bool { return unknown || low <= int64(value) && int64(value) <= high })
	}
}
