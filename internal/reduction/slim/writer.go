package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

// maxTrials bounds how often one call of Propose reads the model again.
const maxTrials = 100

const changedOutput = "the output of a trail will change"

// writer finds edits, and keeps those whose text the proof accepts.
type writer struct {
	*proof
	*text
	draft  *rewrite.Draft
	trials int
}

// change is the edit of one place.
type change struct {
	at       source.Span
	edits    []rewrite.Edit
	fallback *change // a more modest one, for when this is not accepted
	// groups name what the change belongs to. Changes that share a name make one proposal.
	groups   []string
	channels []int
	cuts     []source.Range // the parts that a slice leaves out
	prints   bool           // what a trail prints may change
	merges   bool           // it can only merge or remove states
}

func newWriter(p *proof, d *rewrite.Draft) *writer {
	return &writer{proof: p, text: newText(d), draft: d}
}

// accepted returns the changes that are proved when added to those kept. Labels, scopes and jumps
// can make a text mean something else than was meant, and only reading it again tells.
func (w *writer) accepted(ctx context.Context, kept, changes []*change) []*change {
	both := slices.Concat(kept, changes)
	switch {
	case len(changes) == 0 || w.trials >= maxTrials || ctx.Err() != nil:
		return kept
	case w.proves(ctx, both):
		return both
	case len(changes) > 1:
		half := len(changes) / 2
		return w.accepted(ctx, w.accepted(ctx, kept, changes[:half]), changes[half:])
	case changes[0].fallback != nil:
		return w.accepted(ctx, kept, []*change{changes[0].fallback})
	}
	return kept
}

func (w *writer) proves(ctx context.Context, changes []*change) bool {
	w.trials++
	after, err := w.draft.Apply(editsOf(changes))
	if err != nil || after.Program.NewlyRejected(w.program) != nil || w.checkProgram(ctx, after.Program) != nil {
		return false
	}
	m, err := prove.NewModel(ctx, after.Program)
	return err == nil && w.checkSpin(m) == nil
}

func editsOf(changes []*change) []rewrite.Edit {
	var edits []rewrite.Edit
	for _, c := range changes {
		edits = append(edits, c.edits...)
	}
	return edits
}

// proposals groups the accepted changes. summary is given the names of a group.
func (w *writer) proposals(ctx context.Context, changes []*change, summary func(names []string) string) []reduction.Candidate {
	changes = slices.DeleteFunc(changes, func(c *change) bool {
		return slices.ContainsFunc(c.edits, func(e rewrite.Edit) bool { return !w.draft.MayEdit(e.File) })
	})
	// One group can make a hint useless that another makes unsafe, so each must also stand alone.
	if groups := grouped(changes); len(groups) > 1 && w.program.HasHints() {
		changes = nil
		for _, group := range groups {
			changes = append(changes, w.accepted(ctx, nil, group)...)
		}
	}
	var proposals []reduction.Candidate
	for _, group := range grouped(w.accepted(ctx, nil, changes)) {
		p := reduction.Candidate{At: group[0].at, Edits: editsOf(group), Merges: all(group, func(c *change) bool { return c.merges })}
		var names []string
		var channels []int
		for _, c := range group {
			names, channels = appendNew(names, c.groups...), appendNew(channels, c.channels...)
			if c.prints {
				p.Warning = changedOutput
			}
		}
		slices.Sort(channels)
		p.Channels, p.Summary = w.channelNames(channels), summary(names)
		proposals = append(proposals, p)
	}
	return proposals
}

// grouped returns the classes of changes that are linked by a name, each in its first member's place.
func grouped(changes []*change) [][]*change {
	bearers := map[string][]*change{}
	for _, c := range changes {
		for _, name := range c.groups {
			bearers[name] = append(bearers[name], c)
		}
	}
	var groups [][]*change
	placed := map[*change]bool{}
	for _, first := range changes {
		if placed[first] {
			continue
		}
		group := []*change{first}
		placed[first] = true
		for i := 0; i < len(group); i++ {
			for _, name := range group[i].groups {
				for _, c := range bearers[name] {
					if !placed[c] {
						group, placed[c] = append(group, c), true
					}
				}
				delete(bearers, name)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

func (w *writer) channelNames(numbers []int) []string {
	var names []string
	for _, number := range numbers {
		names = appendNew(names, w.survey.ChannelName(number))
	}
	return names
}

// channelsAtAll returns the channels that any of the edges may use.
func (w *writer) channelsAtAll(edges []*model.Edge) []int {
	var channels []int
	for _, e := range edges {
		channels = appendNew(channels, w.channelsAt(e)...)
	}
	return channels
}

// declaredNames returns the variables that declare some channels: an array counts once.
func (w *writer) declaredNames(channels []int) []string {
	var names []string
	for _, number := range channels {
		names = appendNew(names, qualified(w.survey.Channel(number).Decl.Var))
	}
	return names
}

// qualified returns the declared name of a variable, after its owner's if it is local.
func qualified(v *model.Var) string {
	if v.Owner == nil {
		return v.Path[0].Name
	}
	return v.Owner.Name + ":" + v.Path[0].Name
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
