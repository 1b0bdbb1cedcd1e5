package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/cmd/internal/lint"
)

// walk is the place in a violation that the user is looking at. Only one model has one at a time.
type walk struct {
	*violation
	here int
}

// walking returns the stop of the model's walk, or nil.
func (a *analysis) walking() *lint.Diagnostic {
	w := a.walk.Load()
	if w == nil {
		return nil
	}
	stop := w.stop(w.here, true)
	return &lint.Diagnostic{Rule: stepCode, At: stop.Span.Range(), Message: stop.Message}
}

func (s *server) startWalk(ctx context.Context, n *snapshot, a *analysis, property string) error {
	v, _ := a.standing(property)
	if v == nil || v.violation == nil {
		return refusal("no violation of %q is known in the model as it is now; verify it first", property)
	}
	s.walker.Lock()
	defer s.walker.Unlock()
	for _, other := range n.models {
		other.walk.Store(nil)
	}
	s.walkTo(ctx, n, a, &walk{violation: v.violation})
	return nil
}

// walkOn goes so many stops further, as far as there are any. With none it ends the walk.
func (s *server) walkOn(ctx context.Context, n *snapshot, stride int) error {
	s.walker.Lock()
	defer s.walker.Unlock()
	for _, a := range n.models {
		switch w := a.walk.Load(); {
		case w == nil:
			continue
		case stride == 0:
			s.walkTo(ctx, n, a, nil)
		default:
			s.walkTo(ctx, n, a, &walk{w.violation, w.here + max(-w.here, min(stride, w.stops()-1-w.here))})
		}
		return nil
	}
	return refusal("no walk is under way; start one at a property that fails")
}

func (s *server) walkTo(ctx context.Context, n *snapshot, a *analysis, w *walk) {
	a.walk.Store(w)
	s.republish()
	here := a.walking()
	if here == nil {
		return
	}
	at := n.locationOf(a.shownAt(here.At))
	if !n.can.showDocument {
		s.tell(placeOf(a.shownAt(here.At)) + ": " + here.Message)
		return
	}
	// The diagnostic marks the stop even if the editor will not go there.
	at.Range.End = at.Range.Start
	_ = s.ask(ctx, protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: at.URI, TakeFocus: new(true), Selection: &at.Range})
}
