// Package save writes files so that no failure loses what they held.
package save

import (
	"errors"

	"github.com/chanopt/chanopt/internal/rewrite"
)

// File is not written yet.
func File(path string, data []byte) error { return errors.ErrUnsupported }

// Replace is not written yet.
func Replace(changes []rewrite.Change) error { return errors.ErrUnsupported }
