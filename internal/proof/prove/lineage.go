package prove

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/search/verify"
)

// Lineage is shared by models that are proved, step by step, to have the same verdicts by the language.
// If a property holds in one of them, Spin's reduction has no error to miss in any. So a doubt about
// large models can wait for a search of the smallest, and the steps are proved only once Settle says so.
type Lineage struct {
	mu    sync.Mutex
	holds map[string]bool
	owed  map[string]*Stop // nil unless doubts are being put off

	mayFill sync.Map // see Model.NeverFull
}

// NewLineage returns one of which nothing is known.
func NewLineage() *Lineage { return &Lineage{holds: map[string]bool{}} }

// PutOff lets doubts wait until Settle.
func (l *Lineage) PutOff() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owed = map[string]*Stop{}
}

// Owes reports whether a doubt has been put off.
func (l *Lineage) Owes() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.owed) > 0
}

// Settle searches one of the models to the end, for each doubt that was put off, and returns a doubt
// that stays. No more are put off afterwards.
func (l *Lineage) Settle(ctx context.Context, m *Model, lossy bool) *Stop {
	l.mu.Lock()
	defer l.mu.Unlock()
	owed := l.owed
	l.owed = nil
	for _, property := range m.Properties(slices.Collect(maps.Keys(owed))) {
		side := Side{Model: m, Property: property}
		if verify.Check(ctx, m.Program, property, side.options(lossy)).Verdict != verify.Holds {
			return owed[property.Name]
		}
		l.holds[property.Name] = true
	}
	return nil
}

// spares reports whether a doubt about a property needs no search now. A nil Lineage spares none.
func (l *Lineage) spares(property string) bool {
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.holds[property] || l.owed[property] != nil
}

// lifts is told what the short searches have found, and reports whether the doubt is gone, or put off.
func (l *Lineage) lifts(property string, verdict verify.Verdict, doubt *Stop) bool {
	if l == nil {
		return verdict == verify.Holds
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case verdict == verify.Holds:
		l.holds[property] = true
	case verdict == verify.Unknown && l.owed != nil:
		l.owed[property] = doubt
	default:
		return false
	}
	return true
}
