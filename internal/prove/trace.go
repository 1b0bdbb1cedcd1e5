package prove

import (
	"slices"

	"github.com/chanopt/chanopt/internal/align"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rules"
)

// traceBlock returns the trace block that bears on a property of a model, or nil. It bears on
// deadlock too, as an end state is invalid while the block is neither at its end nor at an end label.
func traceBlock(p *model.Program, property *model.Property) *model.Property {
	for _, block := range p.Properties {
		if block.Kind != model.Trace {
			continue
		}
		mayBeUnfinished := slices.ContainsFunc(block.Body.Locations, func(l *model.Location) bool { return !l.End })
		if block == property || property.Kind == model.Deadlock && mayBeUnfinished {
			return block
		}
	}
	return nil
}

// watchingBlock returns the trace block that bears on the property in either model, for rule L6.
func (c *comparison) watchingBlock(p *align.Property) *model.Property {
	for side, m := range c.models {
		if block := traceBlock(m.Program, p.Of[side]); block != nil && c.Ignored.Enforces(rules.WatchedMessages) {
			return block
		}
	}
	return nil
}

// alignBlocks aligns the trace blocks that bear on the properties too, if they are the same in both models.
func (c *comparison) alignBlocks() {
	for _, name := range c.Properties {
		block := c.watchingBlock(c.alignment.Properties[name])
		if block == nil || c.alignment.Properties[block.Name] != nil {
			continue
		}
		if wider, err := align.Models(c.Initial.Program, c.Candidate.Program, append(slices.Clone(c.Properties), block.Name)); err == nil {
			c.alignment = wider
		}
	}
}
