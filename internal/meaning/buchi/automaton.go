// Package buchi turns formulas of linear temporal logic over numbered atoms into small
// Büchi automata, and answers questions about such automata. It knows nothing of Promela.
package buchi

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/base/scc"
)

// Literal is an atom or its negation.
type Literal struct {
	Atom    int
	Negated bool
}

// Cond is a conjunction of literals, in the order of their atoms. The empty one is true.
type Cond []Literal

// Holds reports whether the condition is true where atom i has the value values[i].
func (c Cond) Holds(values []bool) bool {
	for _, l := range c {
		if values[l.Atom] == l.Negated {
			return false
		}
	}
	return true
}

// Format spells the condition in Promela. An atom's name must be fit to follow a "!".
func (c Cond) Format(name func(atom int) string) string {
	if len(c) == 0 {
		return "true"
	}
	parts := make([]string, len(c))
	for i, l := range c {
		parts[i] = name(l.Atom)
		if l.Negated {
			parts[i] = "!" + parts[i]
		}
	}
	return strings.Join(parts, " && ")
}

// Edge reads one letter that satisfies Cond. A disjunction is several edges, which stand
// next to each other.
type Edge struct {
	Cond Cond
	To   int
}

// State is one state of an automaton.
type State struct {
	Accepting bool
	Edges     []Edge
}

// NoSink is the Sink of an automaton that has none.
const NoSink = -1

// Automaton is a Büchi automaton: it accepts the infinite words on which some run from
// Initial passes accepting states forever. It has at least one state, and is immutable.
type Automaton struct {
	Initial int
	States  []State
	// Sink is the accepting state whose only edge is a true loop, or NoSink. A word that
	// reaches it is accepted however it goes on.
	Sink int
}

// Successors appends to dst each state that can follow state on the given letter, once.
func (a *Automaton) Successors(dst []int, state int, values []bool) []int {
	last := -1
	for _, e := range a.States[state].Edges {
		if e.To != last && e.Cond.Holds(values) {
			dst, last = append(dst, e.To), e.To
		}
	}
	return dst
}

// Terminal reports whether every accepting run ends in the sink. The words that such an
// automaton rejects are a safety property.
func (a *Automaton) Terminal() bool {
	parts := a.components()
	for i, s := range a.States {
		if s.Accepting && i != a.Sink && parts.OnCycle(i) {
			return false
		}
	}
	return true
}

// MayDropRuns reports whether the automaton may be left with no move, on a word that it has not
// accepted for good. It errs towards true.
func (a *Automaton) MayDropRuns() bool {
	var stays []Cond
	for _, e := range a.States[a.Initial].Edges {
		if e.To == a.Initial || e.To == a.Sink {
			stays = append(stays, e.Cond)
		}
	}
	const mostAtoms = 12
	return !coverAll(stays, mostAtoms)
}

// coverAll reports whether one of the conditions holds of every letter, by cases on at most so many atoms.
func coverAll(conds []Cond, atoms int) bool {
	if always := slices.ContainsFunc(conds, func(c Cond) bool { return len(c) == 0 }); always || len(conds) == 0 || atoms == 0 {
		return always
	}
	given := func(l Literal) (rest []Cond) {
		for _, c := range conds {
			if !slices.Contains(c, Literal{l.Atom, !l.Negated}) {
				rest = append(rest, slices.DeleteFunc(slices.Clone(c), func(other Literal) bool { return other == l }))
			}
		}
		return rest
	}
	atom := conds[0][0].Atom
	return coverAll(given(Literal{atom, false}), atoms-1) && coverAll(given(Literal{atom, true}), atoms-1)
}

// Accepts reports whether the automaton accepts the word.
func (a *Automaton) Accepts(w Lasso) bool { return a.cycles(w, true) }

// Survives reports whether the automaton has any infinite run on the word.
func (a *Automaton) Survives(w Lasso) bool { return a.cycles(w, false) }

func (a *Automaton) cycles(w Lasso, accepting bool) bool {
	n := len(w.Letters)
	next := make([][]int, len(a.States)*n)
	reached := make([]bool, len(next))
	reached[a.Initial*n] = true
	for work := []int{a.Initial * n}; len(work) > 0; work = work[1:] {
		state, at := work[0]/n, work[0]%n
		for _, to := range a.Successors(nil, state, w.Letters[at]) {
			node := to*n + w.after(at)
			next[work[0]] = append(next[work[0]], node)
			if !reached[node] {
				reached[node] = true
				work = append(work, node)
			}
		}
	}
	parts := scc.FromLists(next).Components()
	for node := range next {
		if parts.OnCycle(node) && (!accepting || a.States[node/n].Accepting) {
			return true
		}
	}
	return false
}

func (a *Automaton) components() *scc.Components {
	next := make([][]int, len(a.States))
	for i, s := range a.States {
		for _, e := range s.Edges {
			next[i] = append(next[i], e.To)
		}
	}
	return scc.FromLists(next).Components()
}

// Lasso is an infinite word: Letters, and then Letters[Loop:] again and again. A letter
// holds the value of each atom.
type Lasso struct {
	Letters [][]bool
	Loop    int
}

func (w Lasso) after(position int) int {
	if position+1 == len(w.Letters) {
		return w.Loop
	}
	return position + 1
}
