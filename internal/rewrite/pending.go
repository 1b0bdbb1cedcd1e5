package rewrite

import (
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/model"
)

// Split is a way to divide a shared channel into dedicated ones.
type Split struct {
	Channel *model.Channel
	Parts   []string
	Edits   []Edit
}

// Splits is not written yet.
func Splits(d *Draft, s *flow.Survey) []Split { return nil }
