package prove

import "github.com/chanopt/chanopt/internal/model"

func badHint(*Model, *model.Property) *Stop { return nil }

func (c *comparison) mergesAlike() bool { return true }
