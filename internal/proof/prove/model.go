package prove

import (
	"context"
	"fmt"
	"sync"

	"github.com/chanopt/chanopt/internal/analysis/bounds"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/overlap"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Model is a program with the analyses that all proofs about it share. It is safe for concurrent use.
type Model struct {
	Program *model.Program
	Survey  *flow.Survey
	// Quirks returns the places where Spin cannot be followed.
	Quirks func() *quirk.Quirks
	// Lineage, if set, is shared with every model that this one is compared with.
	Lineage *Lineage

	failing            func() map[*model.Edge]bool
	deathsAreInvisible func() bool

	searches sync.Map // of verify.Result, by searchKey

	mu       sync.Mutex
	claims   map[*model.Property]*claim.Claim
	bounds   map[bool]*bounds.Bounds   // by whether sends are lossy
	overlaps map[bool]*overlap.Overlap // likewise
}

// NewModel surveys a program. The only error is the context's.
func NewModel(ctx context.Context, p *model.Program) (*Model, error) {
	survey, err := flow.NewSurvey(ctx, p)
	if err != nil {
		return nil, err
	}
	return &Model{
		Program: p, Survey: survey, Quirks: sync.OnceValue(func() *quirk.Quirks { return quirk.Of(survey) }),
		failing:            sync.OnceValue(survey.Failing),
		deathsAreInvisible: sync.OnceValue(func() bool { return deathsAreInvisible(survey) }),
		claims:             map[*model.Property]*claim.Claim{}, bounds: map[bool]*bounds.Bounds{}, overlaps: map[bool]*overlap.Overlap{},
	}, nil
}

// Claim returns the claim of a formula or a never claim, and nil for other properties.
func (m *Model) Claim(ctx context.Context, p *model.Property) (*claim.Claim, error) {
	if p.Kind != model.Formula && p.Kind != model.Claim {
		return nil, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.claims[p] == nil {
		compiled, err := claim.Compile(ctx, p)
		if err != nil {
			return nil, err
		}
		m.claims[p] = compiled
	}
	return m.claims[p], nil
}

// Demand returns a bound on the messages that the channels of one declaration are asked to hold.
func (m *Model) Demand(ctx context.Context, c *model.Channel, lossy bool) bounds.Demand {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.boundsOf(lossy).OfDeclared(ctx, c)
}

// NeverFull reports whether the demand on the channels of a declaration is within their capacity. Edits
// to statements seldom change a no, which takes a search, so that is not asked again in a lineage.
func (m *Model) NeverFull(ctx context.Context, c *model.Channel, lossy bool) bool {
	if m.Lineage == nil {
		return m.Demand(ctx, c, lossy).Messages <= c.Capacity
	}
	key := fmt.Sprint(c.ID, c.Name(), m.Survey.Machine.Options.Structure)
	if _, known := m.Lineage.mayFill.Load(key); known {
		return false
	}
	fits := m.Demand(ctx, c, lossy).Messages <= c.Capacity
	if !fits && ctx.Err() == nil {
		m.Lineage.mayFill.Store(key, true)
	}
	return fits
}

// Sends returns a bound on all that is ever sent to a channel of the survey.
func (m *Model) Sends(number int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.boundsOf(false).Sends(number)
}

func (m *Model) boundsOf(lossy bool) *bounds.Bounds {
	if m.bounds[lossy] == nil {
		m.bounds[lossy] = bounds.New(m.Survey, lossy)
	}
	return m.bounds[lossy]
}

// Overlap returns what may happen in parallel. The survey must be complete.
func (m *Model) Overlap(ctx context.Context, lossy bool) *overlap.Overlap {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.overlaps[lossy] == nil {
		found := overlap.New(ctx, m.Survey, lossy)
		if ctx.Err() != nil {
			return found
		}
		m.overlaps[lossy] = found
	}
	return m.overlaps[lossy]
}

// deathsAreInvisible is rule R14, for all properties at once.
func deathsAreInvisible(survey *flow.Survey) bool {
	var atoms []*model.Expr
	for _, property := range survey.Program.Properties {
		property.Walk(func(e *model.Expr) { atoms = append(atoms, e) })
	}
	return facts.DeathsAreInvisible(survey, atoms)
}
