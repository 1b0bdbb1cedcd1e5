package speed

import (
	"context"
	"fmt"

	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

// Verdicts compares the time from the file to the verdict, each side with its defaults.
func (b *Bench) Verdicts(ctx context.Context, subjects []Subject) error {
	t := newTable(b.Out, "From the file to the verdict", "model", "Spin, states", "ours, states", "Spin, s", "of which pan", "ours, s", "ratio")
	for _, s := range subjects {
		theirs, err := b.spinVerdict(ctx, s)
		if err != nil {
			return err
		}
		ours, took, err := b.check(ctx, s, verify.Options{})
		if err != nil {
			return err
		}
		share := ratio(took, theirs.took)
		switch known := ours.Verdict != verify.Unknown; {
		case known && decided(theirs) && string(ours.Verdict) != string(theirs.Verdict):
			return fmt.Errorf("%v: Spin says %s, and we say %s", s, theirs.Verdict, ours.Verdict)
		case !known && !decided(theirs):
			share = text("neither ends")
		case !known:
			share.text = "> "
		case !decided(theirs):
			share.text = "< "
		}
		t.row(text(s.String()), count(theirs.States), count(ours.States), seconds(theirs.took), seconds(theirs.Run), seconds(took), share)
	}
	t.finish()
	return nil
}

func decided(r timed) bool { return r.Verdict == spin.Holds || r.Verdict == spin.Fails }
