package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// A sort is open once it has more than mostValues, or one beyond largestValue.
const (
	mostValues   = 256
	largestValue = 1 << 12
)

// sort is the values that a variable, a field of one channel or the location of a process can have
// in the scene. A permutation may rename them, as it does those of a scalarset (Ip and Dill 1996).
// An open sort holds any integer, and none is renamed.
type sort struct {
	atom   term
	of     model.Type
	open   bool
	values []int32
	atoms  []term // of the values
	// places has, for each value from least on, 1 + its index or 0.
	places []int32
	least  int32
	// It last grew in the pass grewIn, and has in so many.
	grewIn, growths int
}

func (s *sort) find(value int32) (term, bool) {
	if i := uint(int(value) - int(s.least)); i < uint(len(s.places)) && s.places[i] != 0 {
		return s.atoms[s.places[i]-1], true
	}
	return 0, false
}

func (s *sort) allows(value int32) bool {
	_, known := s.find(value)
	return known || s.open
}

func (s *sort) add(value int32, atom term) {
	if len(s.values) == 0 {
		s.least = value
	}
	if value < s.least {
		s.places, s.least = slices.Concat(make([]int32, s.least-value), s.places), value
	}
	s.places = append(s.places, make([]int32, max(int(value-s.least)+1-len(s.places), 0))...)
	s.values, s.atoms = append(s.values, value), append(s.atoms, atom)
	s.places[value-s.least] = int32(len(s.values))
}

func (d *description) open(s *sort) {
	if !s.open {
		s.open, d.changed = true, true
		d.nodes[s.atom].number |= 1
	}
}

// member returns what a sort holds once an integer is stored in it, and makes room for that.
func (d *description) member(s *sort, value int32) term {
	value = s.of.Truncate(value)
	if !s.allows(value) {
		if d.changed = true; s.grewIn != d.pass {
			s.grewIn, s.growths = d.pass, s.growths+1
		}
		// An id that goes round a ring is seen to take one step in each pass.
		if len(s.values) == mostValues || value > largestValue || value < -largestValue || s.growths > len(d.layout.Processes)+3 {
			d.open(s)
		} else {
			s.add(value, d.atom(valueAtom, 0))
		}
	}
	if atom, _ := s.find(value); !s.open {
		return atom
	}
	return d.literal(int(value))
}

// value is what an expression comes to: a constant, a function of something whose values are atoms,
// or an integer that a term computes.
type value struct {
	form    form
	term    term
	keys    []term  // the atoms that the term may give
	results []int32 // by key, or the constant
}

type form uint8

const (
	constant form = iota
	tabled
	computed
)

func constantOf(c int32) value { return value{results: []int32{c}} }

// holding returns the value of a term that gives the content of a sort.
func holding(t term, s *sort) value {
	if s.open {
		return value{form: computed, term: t}
	}
	return value{tabled, t, s.atoms, s.values}
}

// through returns the term that gives another for each result of a value that is not computed.
// Results that have none are an error.
func (d *description) through(v value, to func(int32) (term, bool)) term {
	if v.form == constant {
		if t, has := to(v.results[0]); has {
			return t
		}
		return d.make(lookup, 0)
	}
	rows := make([]term, 0, len(v.keys))
	for i, key := range v.keys {
		if t, has := to(v.results[i]); has {
			rows = append(rows, d.list(key, t))
		}
	}
	return d.make(lookup, 0, v.term, d.bag(rows...))
}

// integer returns a term for a value that is used as a number. That ties each of its atoms to its
// result, so order and arithmetic leave only the permutations that they cannot tell.
func (d *description) integer(v value) term {
	if v.form == computed || v.form == tabled && d.Waived == Arithmetic {
		return v.term
	}
	return d.through(v, func(result int32) (term, bool) { return d.literal(int(result)), true })
}

// into returns a term for a value that is stored in a sort.
func (d *description) into(s *sort, v value) term {
	if v.form == computed {
		d.open(s)
		return v.term
	}
	return d.through(v, func(result int32) (term, bool) { return d.member(s, result), true })
}

// pointwise computes with operands that are constants, or functions of one and the same term.
func pointwise(operands []value, f func([]int32) int32) (value, bool) {
	result := constantOf(0)
	for _, v := range operands {
		switch {
		case v.form == constant:
		case v.form == computed, result.form == tabled && (v.term != result.term || len(v.keys) != len(result.keys)):
			return value{}, false
		default:
			result = value{tabled, v.term, v.keys, make([]int32, len(v.keys))}
		}
	}
	row := make([]int32, len(operands))
	for i := range result.results {
		for j, v := range operands {
			row[j] = v.results[min(i, len(v.results)-1)]
		}
		result.results[i] = f(row)
	}
	return result, true
}

func flags(bits ...bool) (number int64) {
	for i, bit := range bits {
		if bit {
			number |= 1 << i
		}
	}
	return number
}
