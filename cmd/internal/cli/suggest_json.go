package cli

import (
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/spin"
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
	NoReduce      bool               `json:"fair_needs_noreduce,omitempty"`
	Example       *exampleJSON       `json:"example,omitempty"`
	Confirm       []confirmationJSON `json:"confirm,omitempty"`
	Diff          string             `json:"diff,omitempty"`
	DiffFolder    string             `json:"diff_folder,omitempty"`
	Written       []string           `json:"written,omitempty"`
	NextStep      *nextStepJSON      `json:"next_step,omitempty"`
	InACopy       *copyJSON          `json:"in_a_copy,omitempty"`
	Models        []modelJSON        `json:"models,omitempty"`
	Index         string             `json:"index,omitempty"`
}

type alterationJSON struct {
	Kind           reduction.Kind `json:"kind"`
	Channels       []string       `json:"channels"`
	Summary        string         `json:"summary"`
	Detail         string         `json:"detail,omitempty"`
	Warning        string         `json:"warning,omitempty"`
	RemovesHint    bool           `json:"removes_hint,omitempty"`
	EstimatedRatio float64        `json:"estimated_ratio,omitempty"`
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
	Kind     reduction.Kind `json:"kind,omitempty"`
	Channels []string       `json:"channels"`
	Reason   string         `json:"reason"`
	placeJSON
}

type tradeOffJSON struct {
	Property       string           `json:"property"`
	Alterations    []alterationJSON `json:"alterations"`
	EstimatedRatio float64          `json:"estimated_ratio,omitempty"`
	Command        string           `json:"command"`
	Unfair         bool             `json:"unfair,omitempty"`
	For            []string         `json:"for"`
	FolderCommand  string           `json:"folder_command,omitempty"`
}

type copyJSON struct {
	Alterations    []alterationJSON `json:"alterations"`
	EstimatedRatio float64          `json:"estimated_ratio,omitempty"`
	Command        string           `json:"command"`
}

func (s *suggestion) json() suggestionJSON {
	j := suggestionJSON{
		File: s.Model.Name(), Alterations: newAlterationsJSON(s.Alterations), Properties: newAnswersJSON(s.Answers), Hunt: s.flags.hunt,
		Doubtful: newAlterationsJSON(s.Doubtful), Rejected: newRejectionsJSON(s.Rejected), Untouched: newRejectionsJSON(s.Untouched),
		TradeOffs: []tradeOffJSON{}, CutShort: s.CutShort, NoReduce: s.FairNeedsNoReduce, Example: newExampleJSON(s.evidence.example), Written: s.written,
	}
	for i := range j.Properties {
		if p := &j.Properties[i]; p.Result == prove.ViolationsAreReal {
			p.Result, p.ViolationsAreReal = prove.Unknown, true
		}
	}
	if g := s.Gain; s.Alters() {
		j.Estimate = &gainJSON{g.StatesBefore, g.StatesAfter, g.ExactBefore, g.ExactAfter, g.Ratio, g.AtLeast, g.BytesBefore, g.BytesAfter, g.OnlyBytes}
	}
	if states, known := s.evidence.messageStates(); known {
		j.MessageStates = states[:]
	}
	for _, t := range s.TradeOffs {
		j.TradeOffs = append(j.TradeOffs, tradeOffJSON{t.Property, newAlterationsJSON(t.Alterations), t.Ratio, s.tradeOffCommand(t), t.Unfair, t.Others, s.folderCommand(t)})
	}
	if t := s.InACopy; t != nil {
		j.InACopy = &copyJSON{newAlterationsJSON(t.Alterations), t.Ratio, s.writeCommand()}
	}
	j.NextStep, j.Models, j.Index = s.nextJSON(), s.modelsJSON(), s.index
	for _, c := range s.confirmations {
		j.Confirm = append(j.Confirm, c.json())
	}
	j.Diff, j.DiffFolder = s.patch.Text, s.patch.Folder
	return j
}

func newAlterationsJSON(alterations []result.Alteration) []alterationJSON {
	list := []alterationJSON{}
	for _, a := range alterations {
		list = append(list, alterationJSON{a.Kind, orEmpty(a.Channels), a.Summary, a.Detail, a.Warning, a.Removes, a.Gain, newPlaceJSON(a.At)})
	}
	return list
}

func newRejectionsJSON(rejections []result.Rejection) []rejectionJSON {
	list := []rejectionJSON{}
	for _, r := range rejections {
		list = append(list, rejectionJSON{r.Kind, orEmpty(r.Channels), r.Reason, newPlaceJSON(r.At)})
	}
	return list
}

type confirmationJSON struct {
	Name        string   `json:"name"`
	Original    spinJSON `json:"original"`
	Recommended spinJSON `json:"recommended"`
	Disagrees   bool     `json:"disagrees"`
}

type spinJSON struct {
	Verdict spin.Verdict `json:"verdict"`
	Reason  string       `json:"reason,omitempty"`
	States  int64        `json:"states"`
	Bytes   int64        `json:"bytes"`
	Seconds float64      `json:"seconds"`
}

func (c confirmation) json() confirmationJSON {
	side := func(r spin.Result) spinJSON {
		return spinJSON{r.Verdict, r.Error, r.States, int64(r.MemoryMB * (1 << 20)), r.Run.Seconds()}
	}
	return confirmationJSON{c.results[0].Property, side(c.results[0]), side(c.results[1]), c.disagrees}
}
