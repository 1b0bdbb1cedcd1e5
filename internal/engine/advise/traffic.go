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
		name := in.Name()
		for arc := range in.AllArcs() {
			for i := range arc.Uses {
				for _, number := range flow.Numbers(s.Resolve(&arc.Uses[i].Source)) {
					all[s.Channel(number).Decl].add(name, &arc.Uses[i])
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
		t.senders = withName(t.senders, instance)
	case flow.Receives:
		t.addressed = t.addressed && slices.ContainsFunc(use.Message().Fields, func(f model.Field) bool { return f.Value != nil })
		t.receivers = withName(t.receivers, instance)
	}
}

// withName adds a name once. The uses of one process come together, so it is most likely the last.
func withName(names []string, name string) []string {
	if len(names) > 0 && names[len(names)-1] == name || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
