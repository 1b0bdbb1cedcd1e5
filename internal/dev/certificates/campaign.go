package certificates

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/dev/fuzz"
	"github.com/chanopt/chanopt/internal/dev/soundness"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

const (
	perSeed = 50 // mutants of one certificate
	// longestCertificate keeps to those that are checked in a moment.
	longestCertificate = 60_000
)

// The fates of a mutant, which are the columns of the table.
const (
	unreadable = iota
	rejected
	agreed   // it is accepted, and Spin's verdicts are as claimed
	unjudged // it is accepted, and Spin refuses a model or does not finish
	wrong
	fates
)

// Campaign mutates good certificates and their models, and has Spin judge what is still accepted.
type Campaign struct {
	Budget
	Judge fuzz.Judge
	// Compare also hands each pair of mutated models to compare, and has Spin judge what that proves.
	Compare bool

	Jobs int

	mu             sync.Mutex
	mutants, seeds int
	panics         int                    // rejections that came from a failed bounds check or the like
	fates          map[string]*[fates]int // by mutation
	judged         map[string]int         // the fate of each claim about two texts
	Faults         []string
}

func (c *Campaign) locked(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fates == nil {
		c.fates, c.judged = map[string]*[fates]int{}, map[string]int{}
	}
	work()
}

// Run makes the mutants of seeds in a row, until there are at least so many.
func (c *Campaign) Run(ctx context.Context, seed uint64, mutants int) error {
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.SetLimit(max(c.Jobs, 1))
	for more := true; more && ctx.Err() == nil; seed++ {
		own := seed
		ends, text := c.certified(ctx, own)
		trees, properties := read(ends)
		if properties == nil || len(text) > longestCertificate {
			continue
		} else if _, _, err := c.check(ctx, trees, text); err != nil {
			continue
		}
		c.seeds++
		more = c.seeds*perSeed < mutants
		jobs.Go(func() error {
			r := rand.New(rand.NewPCG(own, 3))
			for n := 0; n < perSeed && ctx.Err() == nil; {
				made, err := certify.Read(bytes.NewReader(text))
				if err != nil {
					return err
				}
				counts, err := c.try(ctx, &mutant{r, made, ends, properties}, text)
				if err != nil {
					return fmt.Errorf("seed %d: %w", own, err)
				} else if counts {
					n++
				}
			}
			return ctx.Err()
		})
	}
	return jobs.Wait()
}

var header = regexp.MustCompile(`(?s)^/\*.*?\*/`)

// certified returns a generated model and what suggest makes of it, or for one seed in four a generated pair.
func (c *Campaign) certified(ctx context.Context, seed uint64) (ends [2]string, text []byte) {
	if seed%4 == 0 {
		pair := soundness.NewGenerator(seed).Pair()
		ends = [2]string{pair.Text(0), pair.Text(1)}
		if trees, properties := read(ends); properties != nil && ends[0] != ends[1] {
			if compared, err := c.compare(ctx, trees, emulation.Options{}); err == nil {
				text, _ = compared.Certificate(ctx) // there is none if nothing is proved
			}
		}
		return ends, text
	}
	one := fuzz.NewCase(seed, nil)
	if tree, _, err := load.Text("model.pml", one.Text, load.Options{}); err == nil {
		s, _ := c.suggest(ctx, tree, suggest.Options{Properties: one.Properties, Hunt: one.Hunt, Lossy: one.Lossy, Unfair: one.Fairness == "--fair=false"})
		return [2]string{one.Text, header.ReplaceAllString(s.Text, "")}, []byte(s.Certificate)
	}
	return ends, nil
}

// read returns the trees and the properties that either has, or nil if one is no model.
func read(ends [2]string) (trees [2]*ast.File, properties []string) {
	for side, text := range ends {
		tree, program, err := load.Text("model.pml", text, load.Options{})
		if err != nil || len(program.Startup) == 0 {
			return trees, nil
		}
		trees[side], properties = tree, append(properties, engine.Names(program.Properties)...)
	}
	slices.Sort(properties)
	return trees, slices.Compact(properties)
}

// try makes one mutant. It does not count if nothing has changed, or if a model cannot be read.
func (c *Campaign) try(ctx context.Context, m *mutant, good []byte) (counts bool, _ error) {
	ends, how := m.ends, pick(m.Rand, mutations)
	if how.apply(m); m.IntN(4) == 0 {
		pick(m.Rand, mutations).apply(m)
	}
	text, err := certify.Bytes(m.Certificate)
	if err == nil && m.IntN(15) == 0 {
		how.name, text = "the bytes", damage(m.Rand, text)
	}
	trees, properties := read(m.ends)
	if err != nil || properties == nil || m.ends == ends && bytes.Equal(text, good) {
		return false, nil //nolint:nilerr // evidence that is no JSON cannot be written
	}
	c.locked(func() { c.mutants++ })
	report, _, refusal := c.check(ctx, trees, text)
	if rejection, is := errors.AsType[*step.Rejection](refusal); is {
		if c.count(how.name, rejected); strings.Contains(rejection.Reason, "runtime error") {
			c.locked(func() { c.panics++ })
		}
	} else if refusal != nil {
		c.count(how.name, unreadable)
	} else {
		err = c.judge(ctx, how.name, m.ends, report.Head, properties, text)
	}
	if err != nil || !c.Compare || m.ends == ends {
		return true, err
	}
	const name = "two models, for compare"
	compared, refusal := c.compare(ctx, trees, emulation.Options{Methods: []emulation.Method{emulation.Edit, emulation.Reorder}})
	if len(compared.proved) == 0 {
		c.count(name, map[bool]int{true: rejected, false: unreadable}[refusal == nil])
		return true, nil
	}
	return true, c.judge(ctx, name, m.ends, certificate.Head{Properties: compared.proved, Fair: true, Unfair: true}, properties, nil)
}

func (c *Campaign) count(name string, fate int) {
	c.locked(func() {
		if c.fates[name] == nil {
			c.fates[name] = new([fates]int)
		}
		c.fates[name][fate]++
	})
}

// judge asks Spin once about each claim.
func (c *Campaign) judge(ctx context.Context, name string, ends [2]string, claim certificate.Head, all []string, text []byte) error {
	claim.Properties = slices.Compact(slices.Sorted(slices.Values(claim.Properties)))
	key, fate, known := fmt.Sprint(ends, claim), 0, false
	if c.locked(func() { fate, known = c.judged[key] }); !known {
		o, err := c.Judge.Claim(ctx, ends, claim, slices.Equal(claim.Properties, all))
		if err != nil {
			return err
		}
		c.locked(func() {
			if fate = agreed; o.Skipped != "" {
				fate = unjudged
			} else if len(o.Faults) > 0 {
				fate = wrong
				c.Faults = append(c.Faults, fmt.Sprintf("%s: %q\n%+v\n--- original\n%s\n--- result\n%s\n--- certificate\n%s", name, o.Faults, claim, ends[0], ends[1], text))
			}
			c.judged[key] = fate
		})
	}
	c.count(name, fate)
	return nil
}

func (c *Campaign) String() string {
	var table strings.Builder
	table.WriteString("| first mutation | bad input | rejected | accepted: Spin agrees | has no verdict | differs |\n|---|--:|--:|--:|--:|--:|\n")
	for _, name := range slices.Sorted(maps.Keys(c.fates)) {
		n := c.fates[name]
		fmt.Fprintf(&table, "| %s | %d | %d | %d | %d | %d |\n", name, n[unreadable], n[rejected], n[agreed], n[unjudged], n[wrong])
	}
	fmt.Fprintf(&table, "\n%d mutants of %d certificates. Spin was asked about %d claims. %d rejections came from a panic that the checker caught.\n", c.mutants, c.seeds, len(c.judged), c.panics)
	return table.String()
}
