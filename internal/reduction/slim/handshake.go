package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// handshakes is the part of a proof that reads what an edit to rendezvous has added to the model.
type handshakes interface {
	// declared returns the edited model without the declarations that were added.
	declared(after *model.Program) *model.Program
	// follow matches two edges, and goes on behind them.
	follow(a, b *model.Edge) error
	// check proves what follow has met, given the survey of the edited model.
	check(ctx context.Context, edited *flow.Survey) error
}

// The conditions of late choice.
const (
	// L1. The guard cannot change while the process stands there.
	stableGuard condition = 'L'<<8 + iota + 1
	// L2. The process comes to the choice without control, and nothing yields to the guard.
	freeChoice
	// L3. No sender can tell whether the process is ready at the choice.
	unmissedChoice
	// L4. Where a deadlock counts, the whole choice is blocked whenever an option would wait.
	waitsAlike
	// L5. An added field holds the guards of one side of a rendezvous, and true elsewhere.
	gateFields
)

// The conditions of cut and resume.
const (
	// U1. The send is surely a rendezvous.
	surelyMeets condition = 'U'<<8 + iota + 1
	// U2. On a channel, every sender waits to be resumed and every receiver resumes it, or none does.
	paired
	// U3. The receiver keeps control until it resumes the sender, and does not look at it.
	promptly
	// U4. The new channel changes no number that can be seen, and meets no limit.
	unnumbered
)

// plainHandshakes adds nothing.
type plainHandshakes struct{ *matcher }

func (plainHandshakes) declared(after *model.Program) *model.Program { return after }

func (plainHandshakes) check(context.Context, *flow.Survey) error { return nil }

func (m plainHandshakes) follow(a, b *model.Edge) error {
	err := m.matchEdges(a, b)
	if err == nil {
		m.bridge(a, locationPair{a.To, b.To}, a.Control, b.Control)
	}
	return err
}

func (p *proof) checkHandshakes(ctx context.Context, h handshakes, after *model.Program) error {
	if p.kind.handshakes == nil {
		return nil
	}
	edited, err := flow.NewSurvey(ctx, after)
	if err != nil {
		return err
	}
	if !edited.Complete {
		return source.Errorf(startOf(after), "the edited model may start more processes or channels than can be followed")
	}
	return h.check(ctx, edited)
}

// surelyRendezvous reports whether a send or receive can use nothing but rendezvous channels.
func surelyRendezvous(s *flow.Survey, e *model.Edge) bool {
	return !s.At(e.Message.Channel).Has(0) && all(s.DeclaredAt(e.Message.Channel), func(c *model.Channel) bool { return c.Capacity == 0 })
}

// sendersOn returns the sends of a model that may meet a receive.
func sendersOn(s *flow.Survey, receive *model.Edge) []*model.Edge {
	return slices.DeleteFunc(s.Program.Edges(), func(e *model.Edge) bool {
		return !s.MayMeet(e, model.Send, nil) || !s.At(e.Message.Channel).Intersects(s.At(receive.Message.Channel))
	})
}

// entries returns, for each location of a program, the edges that lead to it.
func entries(p *model.Program) map[*model.Location][]*model.Edge {
	into := map[*model.Location][]*model.Edge{}
	for _, e := range p.Edges() {
		into[e.To] = append(into[e.To], e)
	}
	return into
}

func keepsControl(e *model.Edge) bool { return e.Control != model.Anyone }
