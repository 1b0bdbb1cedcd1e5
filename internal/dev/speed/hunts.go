package speed

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

// Deep returns the project's models whose violation lies deep, or among very many states.
func Deep(testdata string) (subjects []Subject) {
	for _, s := range [][2]string{
		{"backoff", "most_stay"}, {"bakery", spin.Assertions}, {"leak", spin.Deadlock}, {"notify", spin.Deadlock}, {"paxos", spin.Assertions},
		{"philosophers", spin.Deadlock}, {"stack", spin.Assertions}, {"tiles", spin.Assertions}, {"window", spin.Assertions}, {"word", spin.Assertions},
	} {
		subjects = append(subjects, Subject{Path: filepath.Join(testdata, "deep", s[0]+".pml"), Property: s[1]})
	}
	return subjects
}

// bitstateBits gives pan -DBITSTATE an array of 128 MiB.
const bitstateBits = 30

// Hunts compares the time to a violation of verify's defaults with that of pan, exact and bit-state.
// A side that finds none counts with its time limit.
func (b *Bench) Hunts(ctx context.Context, subjects []Subject) error {
	b = &Bench{Out: b.Out, Timeout: b.RaceTimeout, MemoryMB: b.MemoryMB}
	t := newTable(b.Out, "To a deep violation", "model", "ours, s", "pan, s", "bit-state, s", "pan over ours", "with compiling")
	for _, s := range subjects {
		ours, took, err := b.verify(ctx, s)
		if err != nil {
			return err
		}
		var pans [2]timed
		for i := range pans {
			if pans[i], err = b.spin(ctx, s.spinModel(), s.Property, spin.Options{Timeout: b.Timeout, Depth: panDepth, Bitstate: i * bitstateBits}); err != nil {
				return err
			}
		}
		found := func(did bool, d time.Duration) cell {
			if !did {
				return text("none in " + number(d.Seconds()))
			}
			return seconds(d)
		}
		pan := pans[0]
		if pan.Verdict != spin.Fails {
			pan.Run, pan.took = b.Timeout, pan.took-pan.Run+b.Timeout
		}
		t.row(text(s.String()), found(ours == verify.Fails, took), found(pan.Verdict == spin.Fails, pan.Run),
			found(pans[1].Verdict == spin.Fails, pans[1].Run), ratio(pan.Run, took), ratio(pan.took, took))
	}
	t.finish()
	return nil
}

// verify does what the command does with no flags.
func (b *Bench) verify(ctx context.Context, s Subject) (verify.Verdict, time.Duration, error) {
	ctx, cancel, began := b.begin(ctx)
	defer cancel()
	tree, _, err := load.File(s.Path, load.Options{Defines: s.Defines})
	if err != nil {
		return "", 0, err
	}
	m, err := engine.NewModel(tree)
	if err != nil {
		return "", 0, err
	}
	properties, err := m.Select([]string{s.Property})
	if err != nil {
		return "", 0, err
	}
	return m.Verify(ctx, properties, verify.Options{}, advise.Edit)[0].Verdict, time.Since(began), nil
}

// Races measures random competition as Wißpeintner and others do: in nodes visited, from the
// distribution of single searches over many seeds. A search that finds nothing counts with what it visited.
func (b *Bench) Races(ctx context.Context, subjects []Subject, seeds int) error {
	b = &Bench{Out: b.Out, Timeout: b.RaceTimeout, MemoryMB: b.MemoryMB}
	t := newTable(b.Out, "Random search", "model", "dfs alone, nodes", "seeds that find it", "mean nodes", "dfs over that", "2 jobs over 1", "10 jobs over 1")
	for _, s := range subjects {
		plain, _, err := b.check(ctx, s, verify.Options{Jobs: 1})
		if err != nil {
			return err
		}
		var nodes []float64
		found := 0
		for seed := 0; seed < seeds && (found > 0 || seed < hopeless); seed++ {
			r, _, err := b.check(ctx, s, verify.Options{Search: verify.Random, Hunt: true, Jobs: 1, Seed: uint64(seed)})
			if err != nil {
				return err
			}
			if r.Hunted != nil {
				r.States += r.Hunted.Visits
			}
			if nodes = append(nodes, float64(r.States)); r.Verdict == verify.Fails {
				found++
			}
		}
		one, alone := expectedLeast(nodes, 1), count(plain.States)
		if plain.Verdict != verify.Fails {
			alone.text = "none in " + alone.text
		}
		if found == 0 {
			t.row(text(s.String()), alone, text(fmt.Sprint("0 of ", len(nodes))), text(""), text(""), text(""), text(""))
			continue
		}
		t.row(text(s.String()), alone, text(fmt.Sprint(found, " of ", len(nodes))), text(number(one)),
			ratio(float64(plain.States), one), ratio(one, expectedLeast(nodes, 2)), ratio(one, expectedLeast(nodes, 10)))
	}
	t.finish()
	return nil
}

// hopeless is how many seeds are tried on a model before none has found its violation.
const hopeless = 2

// expectedLeast returns the mean of the least of k draws from a sample.
func expectedLeast(sample []float64, k float64) (mean float64) {
	n := float64(len(sample))
	for i, x := range slices.Sorted(slices.Values(sample)) {
		mean += x * (math.Pow(1-float64(i)/n, k) - math.Pow(1-float64(i+1)/n, k))
	}
	return mean
}
