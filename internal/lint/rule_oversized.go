package lint

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/bounds"
	"github.com/chanopt/chanopt/internal/model"
)

var oversizedRule = &rule{
	id: "oversized", severity: Hint, needs: ofRuns, check: checkOversized,
	summary: "A buffer cannot fill",
	doc: "The channel is proved never to hold as many messages as it has slots, by counting its sends or by running the " +
		"processes around it. The spare slots add bytes to every state, and no states. `chanopt suggest` looks harder, " +
		"and also shortens buffers that do fill.",
	problem: `
chan c = [8] of { byte };
active proctype writer() { c!1; c!2 }
active proctype reader() { c?1; c?2 }`,
	cure: `
chan c = [2] of { byte };
active proctype writer() { c!1; c!2 }
active proctype reader() { c?1; c?2 }`,
}

// The searches for bounds may store this many nodes for one declaration, and for a whole model.
const (
	nodesPerDeclaration = 1500
	nodesPerModel       = 6000
)

func checkOversized(p *pass) {
	var proofs *bounds.Bounds
	left := nodesPerModel
	for _, d := range p.declarations {
		capacity := d[0].Capacity
		if capacity < 2 || p.namedInC(d) || slices.ContainsFunc(d, func(c *model.Channel) bool { return c.Capacity != capacity }) {
			continue
		}
		if proofs == nil {
			proofs = bounds.New(p.survey, p.options.Lossy)
		}
		allowed := min(left, nodesPerDeclaration)
		ctx, most := &effort{p.ctx, allowed}, 0
		for _, c := range d {
			if most = max(most, proofs.OfDeclared(ctx, c).Messages); most >= capacity {
				break
			}
		}
		left -= allowed - ctx.left
		if most > 0 && most < capacity {
			p.report(d.name(), "%s has %d slots, but never holds more than %s", d.spell(d), capacity, count(most, "message"))
		}
	}
}

// effort is a context that ends when it has been asked often enough. A search asks once for each
// node, so it stops at the same place on any machine.
type effort struct {
	context.Context
	left int
}

func (e *effort) Err() error {
	if e.left == 0 {
		return context.DeadlineExceeded
	}
	e.left--
	return e.Context.Err()
}
