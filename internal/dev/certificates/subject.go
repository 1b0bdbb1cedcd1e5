// Package certificates measures the checker: which certificates it accepts, how long that takes, and
// whether Spin agrees with what it makes of mutated ones.
package certificates

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

// Budget is that of each call of suggest, compare or the checker.
type Budget struct {
	Timeout time.Duration
	Memory  int64
}

func (b Budget) start(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(budget.WithMemory(ctx, b.Memory), b.Timeout)
}

// Suggestion is what suggest writes.
type Suggestion struct {
	Text        string // empty if nothing is altered
	Certificate string
	Time        time.Duration
}

func open(tree *ast.File) (*automata.Model, error) {
	m, err := engine.NewModel(tree)
	return (*automata.Model)(m), err
}

func (b Budget) suggest(ctx context.Context, tree *ast.File, o suggest.Options) (s Suggestion, err error) {
	m, err := open(tree)
	if err != nil {
		return s, err
	}
	limited, cancel := b.start(ctx)
	defer cancel()
	began := time.Now()
	r, err := suggest.Suggest(limited, m, o)
	if s.Time = time.Since(began); err != nil || len(r.Alterations()) == 0 {
		return s, err
	}
	text, err := r.Text()
	if err != nil {
		return s, err
	}
	proof, err := r.Certificate(ctx)
	return Suggestion{string(text), string(proof), s.Time}, err
}

// comparison is what compare makes of two models.
type comparison struct {
	*emulation.Comparison
	proved []string
	left   []emulation.Answer
	time   time.Duration
}

func (b Budget) compare(ctx context.Context, trees [2]*ast.File, o emulation.Options) (c comparison, err error) {
	var models [2]*automata.Model
	for side, tree := range trees {
		if models[side], err = open(tree); err != nil {
			return c, err
		}
	}
	limited, cancel := b.start(ctx)
	defer cancel()
	began := time.Now()
	o.Jobs = 1 // as the checker has
	c.Comparison, err = emulation.Compare(limited, models[0], models[1], o)
	if c.time = time.Since(began); err != nil {
		return c, err
	}
	c.left = slices.DeleteFunc(c.Answers(), func(a emulation.Answer) bool {
		proved := a.Result == emulation.Preserved || a.Result == emulation.ViolationsAreReal
		if proved {
			c.proved = append(c.proved, a.Property)
		}
		return proved
	})
	return c, nil
}

func (b Budget) check(ctx context.Context, trees [2]*ast.File, text []byte) (*check.Report, time.Duration, error) {
	limited, cancel := b.start(ctx)
	defer cancel()
	began := time.Now()
	report, err := check.Run(limited, trees[0], trees[1], certificate.NewReader(bytes.NewReader(text)))
	return report, time.Since(began), err
}
