package rewrite

import (
	"errors"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/hints"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
	"github.com/chanopt/chanopt/internal/structure"
)

// Inexpressible says that the model's text cannot express an alteration.
type Inexpressible struct {
	Reason   string
	Span     source.Span
	Channels []*model.Channel
}

func (e *Inexpressible) Error() string { return e.Reason }

// Split is a way to divide a shared channel into dedicated ones.
type Split struct {
	Channel *model.Channel
	Parts   []string
	Edits   []Edit
}

// Restructure is not written yet.
func Restructure(d *Draft, s *flow.Survey, to structure.Structure) ([]Edit, error) {
	return nil, errors.ErrUnsupported
}

// CanResizeApart is not written yet.
func CanResizeApart(d *Draft, s *flow.Survey, v *model.Var) bool { return false }

// Drop is not written yet.
func Drop(d *Draft, s *flow.Survey, channels []*model.Channel) ([]Edit, error) {
	return nil, errors.ErrUnsupported
}

// Declare is not written yet.
func Declare(d *Draft, s *flow.Survey, offers []hints.Opportunity) ([]Edit, error) {
	return nil, errors.ErrUnsupported
}

// Undeclare is not written yet.
func Undeclare(d *Draft, wrong []*model.Hint) ([]Edit, error) { return nil, errors.ErrUnsupported }

// Splits is not written yet.
func Splits(d *Draft, s *flow.Survey) []Split { return nil }

// Standalone is not written yet.
func Standalone(d *Draft, header []string, keep func(property string) bool) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Diff is not written yet.
func Diff(d *Draft) string { return "" }

// TextEdits is not written yet.
func TextEdits(change Change) []source.Edit { return nil }

// Settings is not written yet.
func Settings(d *Draft) []string { return nil }
