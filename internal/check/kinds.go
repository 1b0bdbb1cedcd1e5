package check

import (
	"github.com/chanopt/chanopt/internal/check/edits"
	"github.com/chanopt/chanopt/internal/check/lockstep"
	"github.com/chanopt/chanopt/internal/check/step"
)

// structural are the methods of docs/method.md. effect has stored both products, so their verdicts cost no more than its emulations would.
var structural = map[string]step.Check{
	"fits":    func(s *step.Step) error { _, err := lockstep.Fits(s); return err },
	"reorder": lockstep.Reorder,
	"effect":  verdicts,
	"verdict": verdicts,
}

// kinds are the edits to statements and processes.
var kinds = edits.Kinds
