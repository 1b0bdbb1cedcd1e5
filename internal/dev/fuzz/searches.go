package fuzz

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/spin"
)

// subject is one file before Spin. No search is run twice.
type subject struct {
	*spin.Verifier
	results map[spin.Search]spin.Result
}

func (t *trial) open(ctx context.Context, path string, defines ...string) (*subject, error) {
	o := spin.Options{Fair: true, KeepTrace: true, Lossy: t.Lossy, HashBits: 12, Depth: 12_000, MemoryMB: 24, Timeout: 5 * time.Second}
	if t.Newest {
		o.Program = t.judge.Newest
	}
	v, err := spin.New(ctx, spin.Model{Path: path, Defines: slices.DeleteFunc(defines, func(d string) bool { return d == "" })}, o)
	return &subject{v, map[spin.Search]spin.Result{}}, err
}

// search has the reduction on, unless Spin or the caller does not allow that.
func (s *subject) search(ctx context.Context, how spin.Search) (spin.Result, error) {
	if r, ok := s.results[how]; ok {
		return r, nil
	}
	r, err := s.Search(ctx, how)
	if r.Error == spin.NoFairReduction && !how.NoReduce {
		r, err = s.search(ctx, unreduced(how))
	}
	s.results[how] = r
	return r, err
}

func unreduced(s spin.Search) spin.Search {
	s.NoReduce = true
	return s
}

func hasCycles(property string) bool {
	return !slices.Contains([]string{"", spin.Deadlock, spin.Assertions, spin.Trace}, property)
}

// promised returns the searches whose verdict suggest promises to keep. With all the properties, that of plain pan is one.
func (t *trial) promised(claimed []string, all bool) []spin.Search {
	var kinds, searches []spin.Search
	claims := t.original.Claims()
	for _, name := range claimed {
		kinds = append(kinds, spin.Search{Property: name})
		if name == spin.Deadlock {
			kinds = append(kinds, spin.Search{Property: name, EmptyChannels: true})
		}
		if slices.Contains(claims, name) || name == spin.Acceptance && all && len(claims) == 0 {
			kinds = append(kinds, spin.Search{Property: name, Whole: true})
		}
	}
	if all {
		kinds = append(kinds, spin.Search{Whole: true}, spin.Search{Whole: true, EmptyChannels: true})
	}
	for _, s := range kinds {
		s.Compiler = t.judge.Compiler
		if !hasCycles(s.Property) || t.Fairness != "--fair" {
			searches = append(searches, s)
		}
		if s.Fair = true; hasCycles(s.Property) && t.Fairness != "--fair=false" {
			searches = append(searches, s)
		}
	}
	for _, s := range slices.Clone(searches) {
		if t.Unreduced {
			searches = append(searches, unreduced(s))
		}
		// One build of each file: gcc takes longer than all the rest.
		if s.Compiler = ""; t.GCC && t.judge.Compiler != "" && s.Whole == all && (all || s.Property == spin.Deadlock || s.Property == spin.Assertions) {
			searches = append(searches, s)
		}
	}
	return searches
}

// describe names the kind of a search, which many cases share.
func (t *trial) describe(s spin.Search) string {
	words := []string{s.Property}
	if slices.Contains(t.original.Claims(), s.Property) {
		words[0] = "a claim"
	}
	for _, flag := range []struct {
		set  bool
		name string
	}{{s.Whole, "in plain pan"}, {s.EmptyChannels, "-q"}, {s.Fair, "-f"}, {s.NoReduce, "-DNOREDUCE"}, {s.Compiler != t.judge.Compiler, "by gcc"}} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	return strings.TrimPrefix(strings.TrimSpace(strings.Join(words, " ")), "in ")
}
