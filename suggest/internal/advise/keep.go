package advise

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction"
)

// keeps reports whether the user asked to leave a channel alone.
func (s *search) keeps(ch *model.Channel) bool { return reduction.Keep(s.Keep).Channel(ch) }

func checkKeep(p *model.Program, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(structure.Channels(p), reduction.Keep{name}.Channel) {
			return fmt.Errorf("the model declares no channel %q to keep", name)
		}
	}
	return nil
}

func (s *search) keepsNamed(v *version, names []string) bool {
	return slices.ContainsFunc(structure.Channels(v.Model.Program), func(ch *model.Channel) bool {
		return s.keeps(ch) && reduction.Keep(names).Channel(ch)
	})
}
