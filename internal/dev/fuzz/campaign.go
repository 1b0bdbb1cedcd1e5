package fuzz

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Counts are figures by name.
type Counts map[string]float64

func (c Counts) add(name string, n float64) { c[name] += n }

func (c Counts) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(&text, "%7.0f  %s\n", c[name], name)
	}
	return text.String()
}

// Campaign judges the cases of seeds in a row.
type Campaign struct {
	Judge
	Seed     uint64
	Models   int            // how many to judge; those that are skipped do not count
	Real     []string       // the models to mutate
	Families []string       // if set, every model is of one of these
	Share    int            // the percentage of the cases that go to Judge.Newest, if there is one
	Match    *regexp.Regexp // if set, only the models that match are tried
	Jobs     int
	Shrink   time.Duration // for each fault
	// Found is called for each fault, by one job at a time.
	Found func(seed uint64, f Finding)
}

// Run returns the figures so far, also when ctx ends or a program cannot be run. It leaves Seed at the next one.
func (c *Campaign) Run(ctx context.Context) (Counts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var lock sync.Mutex
	var jobs sync.WaitGroup
	totals, running := Counts{"faults": 0}, 0
	next := func() (seed uint64, more bool) {
		lock.Lock()
		defer lock.Unlock()
		if seed, more = c.Seed, ctx.Err() == nil && int(totals["models"])+running < c.Models; more {
			c.Seed, running = c.Seed+1, running+1
		}
		return seed, more
	}
	for range max(c.Jobs, 1) {
		jobs.Go(func() {
			for seed, more := next(); more; seed, more = next() {
				counts, findings, err := c.trySeed(ctx, seed)
				if err != nil {
					stop(fmt.Errorf("seed %d: %w", seed, err))
				}
				lock.Lock()
				running--
				for name, n := range counts {
					totals.add(name, n)
				}
				for _, f := range findings {
					c.Found(seed, f)
				}
				lock.Unlock()
			}
		})
	}
	jobs.Wait()
	return totals, context.Cause(ctx)
}

func (c *Campaign) trySeed(ctx context.Context, seed uint64) (Counts, []Finding, error) {
	began := time.Now()
	one := NewCase(seed, c.Real, c.Families...)
	if c.Match != nil && !c.Match.MatchString(one.Text) {
		return nil, nil, nil
	}
	one.Newest = c.Newest != "" && int(seed%101)*37%101 < c.Share+c.Share/100 // spread evenly, and apart from gcc's turn
	o, err := c.Try(ctx, one)
	if err != nil {
		return nil, nil, err
	}
	o.Counts.add("seconds: in all", time.Since(began).Seconds())
	if o.Skipped != "" {
		o.Counts.add("skipped: "+o.Skipped, 1)
		return o.Counts, nil, nil
	}
	o.Counts.add("models", 1)
	o.Counts.add("models, from: "+one.Origin, 1)
	o.Counts.add("models, under: "+one.spinName(), 1)
	var findings []Finding
	for _, fault := range o.Faults {
		o.Counts.add("faults", 1)
		o.Counts.add("faults: "+fault.Kind, 1)
		limited, cancel := context.WithTimeout(ctx, c.Shrink)
		findings = append(findings, c.Judge.Shrink(limited, Finding{one, fault, o.Written}))
		cancel()
	}
	return o.Counts, findings, nil
}
