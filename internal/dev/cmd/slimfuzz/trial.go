package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/dev/generate/relay"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/reduction/slim"
)

var (
	stages   = []*slim.Edit{slim.Slice, slim.Blank, slim.Mute, slim.Reset, slim.Sort, slim.Thread, slim.Fuse, slim.Bag, slim.Reset}
	mutants  = []*slim.Edit{slim.Slice, slim.Slice, slim.Slice, slim.Blank, slim.Mute, slim.Reset, slim.Fuse, slim.Fuse, slim.Bag, slim.Bag, slim.Sort}
	keepEnds = []*slim.Edit{slim.Fuse, slim.Thread, slim.Bag, slim.Sort}
)

// tally counts what a run has done.
type tally struct {
	models, skipped   int
	proposed, mutated map[*slim.Edit]int // edited texts that were proved, and then judged
	refused           int                // mutants
	holds, fails      int                // verdicts that were compared
	again             int                // stages whose edits opened the way to more of their kind
	accepted          int                // certificates
	rejected          map[string]int     // by condition
	strict            bool               // a rejection is a fault
	faults            []string
}

func newTally() *tally {
	return &tally{proposed: map[*slim.Edit]int{}, mutated: map[*slim.Edit]int{}, rejected: map[string]int{}}
}

func (t *tally) String() string {
	return fmt.Sprintf("%d models (%d more skipped); proposals %v, %d with more to propose; proved mutants %v, %d refused; verdicts compared: %d holds, %d fails; certificates: %d accepted, rejected %v; %d faults",
		t.models, t.skipped, t.proposed, t.again, t.mutated, t.refused, t.holds, t.fails, t.accepted, t.rejected, len(t.faults))
}

// version is one text of a model.
type version struct {
	draft *rewrite.Draft
	model *prove.Model
}

func (v version) text() string { return v.draft.Tree.Main.Text }

// trial is the work on one seed.
type trial struct {
	*tally
	seed     uint64
	random   *rand.Rand
	setting  reduction.Setting
	original version
	verdicts verdicts
}

// try edits the model of a seed.
func (t *tally) try(ctx context.Context, seed uint64) error {
	tr := &trial{tally: t, seed: seed, random: rand.New(rand.NewPCG(seed, 1))}
	usable, err := tr.start(ctx)
	if !usable {
		t.skipped++
		return err
	}
	t.models++
	last, err := tr.tryProposals(ctx)
	if err != nil {
		return err
	}
	// Edited text has more atomic sequences, and fewer dead values, than any that is generated.
	return tr.tryMutants(ctx, one(tr.random, []version{tr.original, tr.original, last}))
}

// start reports false for a model that is not valid, or too large.
func (tr *trial) start(ctx context.Context) (bool, error) {
	text := relay.New(tr.random)
	switch tr.seed % 5 {
	case 0:
		text = generate.New(tr.seed, generate.Focus(tr.random.IntN(int(generate.Trace)+1))).Text()
	case 2:
		text = families.Named("slice")(tr.random)
	case 3, 4:
		text = families.Named(one(tr.random, []string{"fuse", "bag"}))(tr.random)
	}
	tree, program, err := load.Text("model.pml", text, load.Options{})
	if valid := err == nil && len(program.Caveats) == 0; !valid {
		return false, nil
	}
	tr.setting = reduction.Setting{Fair: tr.random.IntN(5) == 0, Lossy: tr.random.IntN(10) == 0}
	for _, p := range program.Properties {
		if p.Kind == model.Deadlock || tr.random.IntN(4) > 0 {
			tr.setting.Properties = append(tr.setting.Properties, p.Name)
		}
	}
	if tr.original, err = newVersion(ctx, rewrite.NewDraft(tree, program, load.Options{})); err != nil {
		return false, err
	}
	tr.verdicts = search(ctx, program, tr.setting, maxStates)
	return tr.verdicts[0].verdict != unknown, ctx.Err()
}

func newVersion(ctx context.Context, d *rewrite.Draft) (version, error) {
	m, err := prove.NewModel(ctx, d.Program)
	return version{d, m}, err
}

// tryProposals goes through the stages, and takes all proposals or all but one at each.
func (tr *trial) tryProposals(ctx context.Context) (version, error) {
	before := tr.original
	for _, kind := range stages {
		proposals := kind.Find(ctx, reduction.Version{Draft: before.draft, Model: before.model}, tr.setting)
		whole := len(proposals) < 2 || tr.random.IntN(3) > 0
		if !whole {
			left := tr.random.IntN(len(proposals))
			proposals = slices.Delete(proposals, left, left+1)
		}
		if len(proposals) == 0 {
			continue
		}
		after, err := tr.apply(ctx, kind, before, proposals)
		if err != nil {
			if !errors.As(err, new(*slim.DoubtError)) {
				tr.report(before, after, "a proposed %s is refused: %v", kind, err)
			}
			return before, ctx.Err()
		}
		if whole && len(kind.Find(ctx, reduction.Version{Draft: after.draft, Model: after.model}, tr.setting)) > 0 {
			tr.again++
		}
		tr.proposed[kind]++
		if err := tr.compare(ctx, kind, before, after); err != nil {
			return before, err
		}
		before = after
	}
	return before, nil
}

func (tr *trial) apply(ctx context.Context, kind *slim.Edit, before version, proposals []reduction.Candidate) (version, error) {
	var edits []rewrite.Edit
	for _, p := range proposals {
		edits = append(edits, p.Edits...)
	}
	d, err := before.draft.Apply(edits)
	if err != nil {
		return before, err
	}
	after, err := newVersion(ctx, d)
	if err != nil {
		return before, err
	}
	return after, kind.Check(ctx, before.model, after.model, tr.setting)
}

func (tr *trial) tryMutants(ctx context.Context, before version) error {
	m := newMutator(tr.random, before.draft)
	for _, kind := range mutants {
		edits := m.edits(kind)
		if edits == nil || edits[0].New == edits[0].File.Text[edits[0].Start:edits[0].End] {
			continue
		}
		after, err := tr.apply(ctx, kind, before, []reduction.Candidate{{Edits: edits}})
		if err != nil {
			tr.refused++
			continue
		}
		tr.mutated[kind]++
		if err := tr.compare(ctx, kind, before, after); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (tr *trial) compare(ctx context.Context, kind *slim.Edit, before, after version) error {
	tr.checkCertificate(ctx, kind, before, after)
	for i, now := range search(ctx, after.draft.Program, tr.setting, 4*maxStates) {
		switch was := tr.verdicts[i]; {
		case was.verdict == unknown || now.verdict == unknown:
		case was.verdict != now.verdict:
			tr.report(before, after, "%s changes %s from %s to %s", kind, was.property, was.verdict, now.verdict)
			return ctx.Err()
		case was.verdict == holds:
			tr.holds++
		default:
			tr.fails++
		}
	}
	if slices.Contains(keepEnds, kind) {
		was, now := ends(before.draft.Program, tr.setting.Lossy), ends(after.draft.Program, tr.setting.Lossy)
		if was != nil && now != nil && !maps.Equal(was, now) {
			tr.report(before, after, "%s changes the %d states in which a run ends to %d others", kind, len(was), len(now))
		}
	}
	return ctx.Err()
}

func (tr *trial) report(before, after version, format string, args ...any) {
	tr.faults = append(tr.faults, fmt.Sprintf("seed %d, %+v: %s\n--- before\n%s--- after\n%s",
		tr.seed, tr.setting, fmt.Sprintf(format, args...), before.text(), after.text()))
}
