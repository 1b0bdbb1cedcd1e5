package topology

import (
	"fmt"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/matrix"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

// Traffic says whose messages each process can receive.
type Traffic struct {
	Processes []string // the rows and columns of Matrix
	Matrix    matrix.Matrix
	// WildcardRatio is the share of receives that can match sends of more than one process.
	WildcardRatio float64
}

// operation is a send or a receive. A statement in a loop is one for each channel and message that it is known to mean.
type operation struct {
	process  int
	many     bool
	channels []int
	values   []int32
}

// TrafficOf measures a model with the topology t.
func TrafficOf(s *flow.Survey, t *Topology) Traffic {
	var traffic Traffic
	var receives []operation
	sends := map[int][]operation{}
	for i, in := range s.Instances {
		if t.IsIdleInit(i) {
			continue
		}
		process := len(traffic.Processes)
		traffic.Processes = append(traffic.Processes, in.Name())
		receives = append(receives, operations(s, in, process, model.Receive)...)
		for _, send := range operations(s, in, process, model.Send) {
			for _, number := range send.channels {
				sends[number] = append(sends[number], send)
			}
		}
	}
	traffic.Matrix = matrix.New(len(traffic.Processes))
	wildcards := 0
	for _, receive := range receives {
		senders, many := map[int]bool{}, false
		for _, number := range receive.channels {
			for _, send := range sends[number] {
				if !senders[send.process] && matches(send.values, receive.values) {
					senders[send.process], many = true, many || send.many
					traffic.Matrix[receive.process][send.process]++
				}
			}
		}
		if len(senders) > 1 || many {
			wildcards++
		}
	}
	traffic.WildcardRatio = float64(wildcards) / float64(max(len(receives), 1))
	return traffic
}

func operations(s *flow.Survey, in *flow.Instance, process int, action model.Action) []operation {
	type identity struct {
		statement source.Span
		meaning   string
	}
	var found []operation
	seen := map[identity]bool{}
	for _, arc := range in.Graph.Arcs {
		for _, use := range arc.Uses {
			if arc.Edge.Action != action || use.Edge != arc.Edge || use.Role != flow.Sends && use.Role != flow.Receives {
				continue
			}
			channels := flow.Numbers(s.Resolve(&use.Source))
			if id := (identity{arc.Edge.Span, fmt.Sprint(channels, arc.Values)}); !seen[id] {
				seen[id], found = true, append(found, operation{process, in.Many, channels, arc.Values})
			}
		}
	}
	return found
}

func matches(sent, pattern []int32) bool {
	for i := range min(len(sent), len(pattern)) {
		if sent[i] != pattern[i] && sent[i] != machine.Unknown && pattern[i] != machine.Unknown {
			return false
		}
	}
	return true
}
