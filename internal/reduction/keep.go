package reduction

import (
	"regexp"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Keep has the names of what the user wants left alone.
type Keep []string

// Channel accepts an element, its array or struct, and a local as it is declared or as answers name it.
func (k Keep) Channel(ch *model.Channel) bool {
	return k.Variable(ch.Var) || slices.ContainsFunc(k, func(name string) bool { return withoutOwner(name, ch.Var) == ch.Name() })
}

// Variable accepts a variable, its struct, a local with or without its proctype, and all locals of a kept proctype.
func (k Keep) Variable(v *model.Var) bool {
	return v.Owner != nil && k.Proctype(v.Owner) || slices.ContainsFunc(k, func(name string) bool {
		name = withoutOwner(name, v)
		return name == v.Name || name == v.Path[0].Name
	})
}

// Proctype reports whether the text of a proctype must stay as it is.
func (k Keep) Proctype(t *model.Proctype) bool { return slices.Contains(k, t.Name) }

var instancePrefix = regexp.MustCompile(`^(\w+)(:\d+)?\.`)

// withoutOwner strips "Client." or "Client:2." from the name of a local.
func withoutOwner(name string, v *model.Var) string {
	if match := instancePrefix.FindStringSubmatch(name); match != nil && v.Owner != nil && match[1] == v.Owner.Name {
		return name[len(match[0]):]
	}
	return name
}
