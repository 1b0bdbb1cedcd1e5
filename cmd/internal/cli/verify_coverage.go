package cli

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/engine"
)

// coverage is how far the hunts have come for a property whose search was cut short.
type coverage struct {
	Searches   int64 `json:"searches"`
	Visits     int64 `json:"visits"`
	States     int64 `json:"states"`
	Depth      int   `json:"depth"`
	Taken      int   `json:"statements_taken"`
	Statements int   `json:"statements"`
}

func coverageOf(r engine.Verified) *coverage {
	if r.Err == nil {
		return nil
	}
	return (*coverage)(r.Hunted)
}

func (c *coverage) String() string {
	return fmt.Sprintf("nor did %s find a violation, in about %s up to %s deep; they took %s of %s",
		english.Plural(int(c.Searches), "bit-state search", "bit-state searches"), counted(c.States, "state"), counted(c.Depth, "move"), grouped(c.Taken), counted(c.Statements, "statement"))
}
