package cli

import (
	"github.com/chanopt/chanopt/internal/advise"
	"github.com/chanopt/chanopt/internal/prove"
)

type suggestionJSON struct {
	File          string             `json:"file"`
	Alterations   []alterationJSON   `json:"alterations"`
	Properties    []answerJSON       `json:"properties"`
	Hunt          bool               `json:"hunt,omitempty"`
	Estimate      *gainJSON          `json:"estimate,omitempty"`
	MessageStates []int              `json:"message_states,omitempty"`
	Doubtful      []alterationJSON   `json:"doubtful"`
	Rejected      []rejectionJSON    `json:"rejected"`
	Untouched     []rejectionJSON    `json:"untouched"`
	TradeOffs     []tradeOffJSON     `json:"trade_offs"`
	CutShort      bool               `json:"cut_short"`
	Example       *exampleJSON       `json:"example,omitempty"`
	Confirm       []confirmationJSON `json:"confirm,omitempty"`
	Diff          string             `json:"diff,omitempty"`
	Written       []string           `json:"written,omitempty"`
}

type alterationJSON struct {
	Kind          advise.Kind `json:"kind"`
	Channels      []string    `json:"channels"`
	Summary       string      `json:"summary"`
	Detail        string      `json:"detail,omitempty"`
	Warning       string      `json:"warning,omitempty"`
	Removes       bool        `json:"removes,omitempty"`
	EstimatedGain float64     `json:"estimated_gain,omitempty"`
	placeJSON
}

type gainJSON struct {
	StatesBefore int64   `json:"states_before,omitempty"`
	StatesAfter  int64   `json:"states_after,omitempty"`
	ExactBefore  bool    `json:"counted_before"`
	ExactAfter   bool    `json:"counted_after"`
	Ratio        float64 `json:"ratio,omitempty"`
	AtLeast      bool    `json:"at_least"`
	BytesBefore  int     `json:"bytes_before,omitempty"`
	BytesAfter   int     `json:"bytes_after,omitempty"`
	OnlyBytes    bool    `json:"only_bytes"`
}

type rejectionJSON struct {
	Kind     advise.Kind `json:"kind,omitempty"`
	Channels []string    `json:"channels"`
	Reason   string      `json:"reason"`
	placeJSON
}

type tradeOffJSON struct {
	Property       string           `json:"property"`
	Alterations    []alterationJSON `json:"alterations"`
	EstimatedRatio float64          `json:"estimated_ratio,omitempty"`
	Command        string           `json:"command"`
}

func (s *suggestion) json() suggestionJSON {
	j := suggestionJSON{
		File: s.model.Name(), Alterations: newAlterationsJSON(s.Alterations), Properties: newAnswersJSON(s.Answers), Hunt: s.flags.hunt,
		Doubtful: newAlterationsJSON(s.Doubtful), Rejected: newRejectionsJSON(s.Rejected), Untouched: newRejectionsJSON(s.Untouched),
		TradeOffs: []tradeOffJSON{}, CutShort: s.CutShort, Example: newExampleJSON(s.example), Written: s.written,
	}
	for i := range j.Properties {
		if p := &j.Properties[i]; s.flags.hunt && len(s.Alterations) > 0 && p.Result == prove.Preserved {
			p.Result, p.ViolationsAreReal = prove.Unknown, true
		}
	}
	if g := s.Gain; len(s.Alterations) > 0 {
		j.Estimate = &gainJSON{g.StatesBefore, g.StatesAfter, g.ExactBefore, g.ExactAfter, g.Ratio, g.AtLeast, g.BytesBefore, g.BytesAfter, g.OnlyBytes}
	}
	if states, known := s.messageStates(); known {
		j.MessageStates = states[:]
	}
	for _, t := range s.TradeOffs {
		j.TradeOffs = append(j.TradeOffs, tradeOffJSON{t.Property, newAlterationsJSON(t.Alterations), t.Ratio, s.command(t.Others)})
	}
	for _, c := range s.confirmations {
		j.Confirm = append(j.Confirm, c.json())
	}
	if s.flags.diff {
		j.Diff = s.recommendation.Diff()
	}
	return j
}

func newAlterationsJSON(alterations []advise.Alteration) []alterationJSON {
	list := []alterationJSON{}
	for _, a := range alterations {
		list = append(list, alterationJSON{a.Kind, orEmpty(a.Channels), a.Summary, a.Detail, a.Warning, a.Removes, a.Gain, newPlaceJSON(a.At)})
	}
	return list
}

func newRejectionsJSON(rejections []advise.Rejection) []rejectionJSON {
	list := []rejectionJSON{}
	for _, r := range rejections {
		list = append(list, rejectionJSON{r.Kind, orEmpty(r.Channels), r.Reason, newPlaceJSON(r.At)})
	}
	return list
}
