package mpi

import (
	"fmt"
)

// system is a path model as guarded commands over counters, for the checkers that have no queues.
// Some command is enabled in each reachable state that is no deadlock.
type system struct {
	title string
	// variables are in an order that keeps those of a rank together, which suits decision diagrams.
	variables []*variable
	modules   []module // one for each rank, and a last one with finished
	// finished is enabled once every rank has left its last call, and changes nothing.
	finished *command
}

type module struct {
	name  string
	at    *variable // the call that the rank is in
	calls []callCommands
}

type callCommands struct {
	caption  string
	commands []*command
}

// variable counts from 0 to most.
type variable struct {
	name, meaning string
	initial, most int
}

type command struct {
	name    string
	guard   []test // all must hold
	updates []update
}

type test struct {
	variable *variable
	relation relation
	value    int
}

type relation int

const (
	equal relation = iota
	atLeast
	below
)

type update struct {
	variable *variable
	value    int
}

func (s *system) commands() (all []*command) {
	for _, m := range s.modules {
		for _, call := range m.calls {
			all = append(all, call.commands...)
		}
	}
	return all
}

// uses returns, for each variable, the commands that test or update it.
func (s *system) uses() map[*variable][]*command {
	uses := map[*variable][]*command{}
	add := func(v *variable, c *command) {
		if all := uses[v]; all == nil || all[len(all)-1] != c {
			uses[v] = append(all, c)
		}
	}
	for _, c := range s.commands() {
		for _, t := range c.guard {
			add(t.variable, c)
		}
		for _, u := range c.updates {
			add(u.variable, c)
		}
	}
	return uses
}

// spelled writes a test, with the language's sign for equality.
func (t test) spelled(equals string) string { return t.variable.name + t.comparison(equals) }

func (t test) comparison(equals string) string {
	return fmt.Sprint(" ", [...]string{equal: equals, atLeast: ">=", below: "<"}[t.relation], " ", t.value)
}

func commandName(c *command) string { return c.name }
