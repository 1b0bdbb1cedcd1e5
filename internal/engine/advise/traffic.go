package advise

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// traffic is who uses a declared channel.
type traffic struct {
	senders, receivers []string
	// tested is set if a process asks about its contents.
	tested bool
	// addressed is set if every receive compares a field.
	addressed      bool
	unfinishedSend *model.Edge
	peek           *flow.Use
}

func trafficOf(s *flow.Survey) map[*model.Channel]*traffic {
	all := map[*model.Channel]*traffic{}
	for _, ch := range structure.Channels(s.Program) {
		all[ch] = &traffic{addressed: true}
	}
	for _, in := range s.Instances {
		for arc := range in.AllArcs() {
			for i := range arc.Uses {
				for _, number := range flow.Numbers(s.Resolve(&arc.Uses[i].Source)) {
					all[s.Channel(number).Decl].add(in.Name(), &arc.Uses[i])
				}
			}
		}
	}
	return all
}

func (t *traffic) add(instance string, use *flow.Use) {
	if _, sure := use.Source.Known(); sure && use.Message() != nil && (use.Role == flow.Tests || use.Message().Copy) {
		t.peek = cmp.Or(t.peek, use)
	}
	switch use.Role {
	case flow.Tests:
		t.tested = true
	case flow.Sends:
		if use.Edge.Control != model.Anyone && t.unfinishedSend == nil {
			t.unfinishedSend = use.Edge
		}
		if !slices.Contains(t.senders, instance) {
			t.senders = append(t.senders, instance)
		}
	case flow.Receives:
		t.addressed = t.addressed && slices.ContainsFunc(use.Message().Fields, func(f model.Field) bool { return f.Value != nil })
		if !slices.Contains(t.receivers, instance) {
			t.receivers = append(t.receivers, instance)
		}
	}
}
