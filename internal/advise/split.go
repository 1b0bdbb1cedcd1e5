package advise

import (
	"strings"

	"github.com/chanopt/chanopt/internal/cost"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rewrite"
)

// split gives the streams of a shared channel a channel each. That pays only through the xr and xs
// that they can then take, and it is proved only if no stream ever held up another that mattered.
func (s *search) split() {
	if !s.allows(Split) {
		return
	}
	from := s.best
	for _, proposal := range rewrite.Splits(from.draft, from.model.Survey) {
		if s.keeps(proposal.Channel) || s.ctx.Err() != nil {
			continue
		}
		made := s.alteration(from, Split, []*model.Channel{proposal.Channel})
		made.Summary += " into " + strings.Join(proposal.Parts, ", ")
		plain, err := from.edited(s.ctx, proposal.Edits, made)
		if err == nil {
			plain, err = s.withoutSpoiltHints(plain)
		}
		if err != nil {
			continue
		}
		hinted := s.withHints(plain)
		if hinted.model == plain.model {
			continue
		}
		if f := s.proveText(from, hinted); f != nil {
			s.noteUnproved([]Alteration{made}, f)
		} else if c := s.judge.compare(hinted, from); c.Verdict != cost.Better {
			s.noteNoGain([]Alteration{made}, c)
		} else {
			s.promote(hinted, c)
			return
		}
	}
}
