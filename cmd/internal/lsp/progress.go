package lsp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/base/budget"
)

const progressInterval = 500 * time.Millisecond

// progresses are the pieces of work that the editor shows, and can cancel.
type progresses struct {
	tokens  atomic.Int64
	cancels sync.Map // from a token to a context.CancelFunc
}

func (p *progresses) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	if cancel, running := p.cancels.Load(params.Token); running {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// showProgress shows the work that is done with the context which it returns. The token is the request's, and may be nil.
func (s *server) showProgress(ctx context.Context, can *abilities, token protocol.ProgressToken, title string) (_ context.Context, end func(outcome string)) {
	if token == nil {
		token = protocol.String(fmt.Sprintf("chanopt-%d", s.tokens.Add(1)))
		if !can.progress || s.ask(ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}) != nil {
			return ctx, func(string) {}
		}
	}
	tell := func(value any) {
		encoded, _ := protocol.Marshal(value) // it is one of the protocol's own
		s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encoded})
	}
	ctx, cancel := context.WithCancel(ctx)
	s.cancels.Store(token, cancel)
	tell(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)})
	var latest atomic.Pointer[budget.Progress]
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			if p := latest.Swap(nil); p != nil {
				tell(&protocol.WorkDoneProgressReport{Kind: "report", Message: new(humanize.Comma(p.Nodes) + " states, " + budget.FormatBytes(p.Bytes))})
			}
		}
	})
	return budget.WithProgress(ctx, func(p budget.Progress) { latest.Store(&p) }), func(outcome string) {
		cancel()
		reporter.Wait()
		s.cancels.Delete(token)
		tell(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &outcome})
	}
}
