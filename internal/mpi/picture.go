package mpi

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/internal/diagram"
)

// Topology returns who sends to whom, with the channels that the translation has under a buffering.
func (m *Model) Topology(b Buffering) diagram.Topology {
	t := diagram.Topology{Title: filepath.Base(m.Name)}
	for rank := range m.Ranks {
		t.Processes = append(t.Processes, diagram.Process{Name: rankName(rank), Proctype: rankName(rank)})
	}
	for i, l := range newPlan(m, b).links.all() {
		t.Channels = append(t.Channels, diagram.Channel{Name: l.name(), Capacity: l.capacity()})
		t.Uses = append(t.Uses, diagram.Use{Process: l.from, Channel: i, Kind: diagram.Sends})
		takes := func(c *Call) bool { return c.receives() && l.offers(c) }
		surely := func(c *Call) bool { return takes(c) && c.Peer != Any }
		if calls := m.Ranks[l.to]; slices.ContainsFunc(calls, takes) {
			t.Uses = append(t.Uses, diagram.Use{Process: l.to, Channel: i, Kind: diagram.Receives, May: !slices.ContainsFunc(calls, surely)})
		}
	}
	return t
}

// Chart returns the run to a deadlock of the model. The choices that led there and the calls that wait are marked.
func (m *Model) Chart(d *Deadlock) diagram.Chart {
	chart := diagram.Chart{Title: filepath.Base(m.Name), Outcome: "deadlock", Marks: "a call that waits, or a wildcard match that led there"}
	for rank := range m.Ranks {
		chart.Lifelines = append(chart.Lifelines, fmt.Sprintf("rank %d", rank))
	}
	chosen, waiting, messages := map[*Call]bool{}, map[*Call]bool{}, map[*Call]int{}
	for _, match := range d.Choices() {
		chosen[match.Receive] = true
	}
	for _, w := range d.Waiting {
		waiting[w.Call] = true
	}
	for _, e := range d.events {
		c := e.call
		step := diagram.Step{Lifeline: c.Rank, Text: c.String(), Where: fmt.Sprintf("call %d", c.Number)}
		switch {
		case e.send != nil:
			step.Kind, step.Message, step.Marked = diagram.Receive, messages[e.send], chosen[c]
		case waiting[c], c.Kind == Recv:
			continue
		case c.sends():
			messages[c] = len(messages) + 1
			step.Kind, step.Message = diagram.Send, messages[c]
		case c.Kind == IRecv:
			step.Text = "posts " + step.Text
		}
		chart.Steps = append(chart.Steps, step)
	}
	for _, w := range d.Waiting {
		chart.Steps = append(chart.Steps, diagram.Step{
			Lifeline: w.Call.Rank, Text: "waits in " + w.Call.String(), Where: fmt.Sprintf("call %d", w.Call.Number), Marked: true,
		})
	}
	return chart
}
