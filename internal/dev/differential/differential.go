// Package differential holds our model checker against Spin, and against itself, on generated models.
package differential

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

// maxStates is the size above which a model is skipped.
const maxStates = 8_000

// Case is a model and a way to check it. It needs one build of Spin's verifier.
type Case struct {
	Model       generate.Model
	Focus       generate.Focus
	Fair, Lossy bool
	EmptyEnds   bool // pan -q
	Merged      bool // with Spin's merging of statements, and so with no count of states
}

var focuses = []generate.Focus{
	generate.Safety, generate.Formula, generate.Safety, generate.Claim, generate.Safety, generate.Progress,
	generate.Safety, generate.Formula, generate.Safety, generate.Acceptance, generate.Trace,
}

// NewCase returns the case of a seed.
func NewCase(seed uint64) Case {
	c := Case{Focus: focuses[seed%uint64(len(focuses))], Lossy: seed%7 == 0, EmptyEnds: seed%4 == 0}
	c.Model = generate.New(seed, c.Focus)
	if c.Focus != generate.Safety && c.Focus != generate.Trace {
		c.Fair, c.Merged = seed%3 == 0, seed%5 == 0
	}
	return c
}

// NewFairCase returns a case of a seed in which weak fairness is likely to decide the verdict.
func NewFairCase(seed uint64) Case {
	text := families.Starving(rand.New(rand.NewPCG(seed, 3)))
	c := Case{Model: generate.FromLines(text), Focus: generate.Progress, Fair: true, Lossy: seed%11 == 0, Merged: seed%2 == 0}
	if strings.Contains(text, "ltl") {
		c.Focus = generate.Formula
	}
	return c
}

func (c Case) String() string {
	return fmt.Sprintf("/* fair %v, lossy %v, empty ends %v, merged %v */\n%s", c.Fair, c.Lossy, c.EmptyEnds, c.Merged, c.Model.Text())
}

func (c Case) source() spin.Model {
	return spin.Model{Text: []byte(c.Model.Text()), Preprocessed: true}
}

// Status is how a comparison came out.
type Status string

// The outcomes.
const (
	Agree     Status = "agree"
	Skipped   Status = "skipped"   // there was nothing to compare
	Explained Status = "explained" // by a known fault or limit of Spin
	Disagree  Status = "disagree"
)

// Outcome is a status and its kind, which many cases share, with the figures of this one.
type Outcome struct {
	Status       Status
	Kind, Detail string
}

// Judge compares cases.
type Judge struct {
	// Spin says whether to ask Spin, and not only our other searches.
	Spin bool
	// Compiler builds Spin's verifiers; empty for the system's.
	Compiler string
}

// Compare checks a case. The error is the context's, or says that Spin could not be run.
func (j Judge) Compare(ctx context.Context, c Case) (Outcome, error) {
	_, program, err := load.Text("model.pml", c.Model.Text(), load.Options{})
	if err != nil {
		return j.compareRefusal(ctx, c, err)
	}
	t := &trial{Case: c, program: program}
	if o := t.search(ctx); o.Status != Agree || !j.Spin {
		return o, ctx.Err()
	}
	if len(program.Caveats) > 0 {
		return Outcome{Status: Skipped, Kind: program.Caveats[0].Reason}, nil
	}
	var names []string
	for _, p := range t.properties {
		names = append(names, p.Name)
	}
	theirs, err := spin.Verify(ctx, c.source(), j.options(c), names...)
	if err != nil {
		return Outcome{}, err
	}
	return t.against(theirs), nil
}

func (j Judge) options(c Case) spin.Options {
	return spin.Options{
		NoReduce: true, Plain: !c.Merged, Fair: c.Fair, Lossy: c.Lossy, EmptyChannels: c.EmptyEnds,
		Compiler: j.Compiler, HashBits: 12, Depth: 20_000, Timeout: 20 * time.Second, MemoryMB: 512,
	}
}

func (j Judge) compareRefusal(ctx context.Context, c Case, ours error) (Outcome, error) {
	if !j.Spin {
		return Outcome{Status: Skipped, Kind: "not valid", Detail: ours.Error()}, nil
	}
	theirs, err := spin.Verify(ctx, c.source(), j.options(c), spin.Deadlock)
	if err != nil || theirs[0].Verdict == spin.Rejected {
		return Outcome{Status: Skipped, Kind: "not valid", Detail: ours.Error()}, err
	}
	return Outcome{Disagree, "only we refuse it", ours.Error()}, nil
}

// Shrink returns the smallest case that it can find with the same kind of outcome.
func (j Judge) Shrink(ctx context.Context, c Case, o Outcome) (Case, Outcome) {
	c.Model = generate.Shrink(c.Model, func(m generate.Model) bool {
		smaller := c
		smaller.Model = m
		again, err := j.Compare(ctx, smaller)
		if err != nil || again.Status != o.Status || again.Kind != o.Kind {
			return false
		}
		o = again
		return true
	})
	return c, o
}

// trial is a case with our unreduced results.
type trial struct {
	Case
	program    *model.Program
	properties []*model.Property
	ours       []verify.Result
}

var kinds = map[generate.Focus][]model.PropertyKind{
	generate.Safety: {model.Deadlock, model.Assertions}, generate.Formula: {model.Formula}, generate.Claim: {model.Claim},
	generate.Progress: {model.Progress}, generate.Acceptance: {model.Acceptance}, generate.Trace: {model.Trace},
}

func (t *trial) options() verify.Options {
	o := verify.Options{Fair: t.Fair, Lossy: t.Lossy, EmptyEnds: t.EmptyEnds, NoReduce: true, Merge: verify.Unmerged, Jobs: 1, MaxStates: maxStates}
	if t.Merged {
		o.Merge = verify.Merged
	}
	return o
}

// search checks each property without reduction, and again in other ways that must agree, the last with data forgotten.
func (t *trial) search(ctx context.Context) Outcome {
	none := Outcome{Status: Skipped, Kind: "no property"}
	for _, p := range t.program.Properties {
		if !slices.Contains(kinds[t.Focus], p.Kind) {
			continue
		}
		o := t.options()
		plain := verify.Check(ctx, t.program, p, o)
		if errors.Is(plain.Err, verify.ErrMaxStates) {
			return Outcome{Status: Skipped, Kind: "too large"}
		}
		o.NoReduce, o.MaxStates = false, 4*maxStates
		other := []verify.Search{verify.BFS, verify.DFID, verify.Random}[plain.States%3]
		for i, search := range []verify.Search{verify.DFS, other, verify.DFS} {
			o.Search, o.Thorough, o.Forgetful = search, i == 0 && plain.Transitions%2 == 0, i == 2
			again := verify.Check(ctx, t.program, p, o)
			if !errors.Is(again.Err, verify.ErrMaxStates) && (again.Verdict != plain.Verdict || again.Err != nil) {
				return Outcome{Disagree, "our searches differ", fmt.Sprintf("%s: unreduced %s (%s), %s %s (%s)",
					p.Name, plain.Verdict, plain.Reason, o.Search, again.Verdict, again.Reason)}
			}
		}
		switch {
		case plain.Verdict == verify.Unknown:
			none = Outcome{Skipped, "no verdict", plain.Reason}
		case !t.Model.Unchecked || p.Kind == model.Assertions || plain.Verdict == verify.Holds: // else Spin may meet a bad index first
			t.properties, t.ours = append(t.properties, p), append(t.ours, plain)
		}
	}
	if len(t.properties) == 0 {
		return none
	}
	return Outcome{Status: Agree, Kind: string(t.ours[0].Verdict)}
}

func (t *trial) against(theirs []spin.Result) Outcome {
	agreed := Outcome{Status: Agree, Kind: "verdicts"}
	for i, ours := range t.ours {
		p, spins := t.properties[i], theirs[i]
		o := Outcome{Status: Disagree, Detail: fmt.Sprintf("%s: ours %s, %d states (%s); Spin's %s, %d states (%s)",
			p.Name, ours.Verdict, ours.States, ours.Reason, spins.Verdict, spins.States, spins.Error)}
		counted := ours.Verdict == verify.Holds && t.Focus == generate.Safety
		switch {
		case spins.Verdict != spin.Holds && spins.Verdict != spin.Fails:
			return Outcome{Skipped, "Spin's verdict is " + string(spins.Verdict), spins.Error}
		case string(ours.Verdict) != string(spins.Verdict):
			o.Kind = "only we say " + string(ours.Verdict)
		case counted && ours.States != spins.States:
			o.Kind = "the counts of states differ"
		case counted:
			agreed.Kind = "verdicts and counts of states"
			continue
		default:
			continue
		}
		if why := t.explain(p, ours); why != "" {
			o.Status, o.Kind = Explained, why
		}
		return o
	}
	return agreed
}
