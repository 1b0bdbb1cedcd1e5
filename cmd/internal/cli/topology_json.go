package cli

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/analysis/topology"
	"github.com/chanopt/chanopt/internal/base/matrix"
)

type topologyJSON struct {
	Channels  []channelJSON  `json:"channels"`
	Instances []instanceJSON `json:"instances"`
	Variables []mentionJSON  `json:"variables"`
	Unreached []mentionJSON  `json:"unreached"`
	Complete  bool           `json:"complete"`

	MatrixProcesses []string      `json:"matrix_processes"`
	Matrix          matrix.Matrix `json:"matrix"`
	Complexity      float64       `json:"complexity"`
	WildcardRatio   float64       `json:"wildcard_ratio"`

	Symmetry []symmetryJSON `json:"symmetry"`
}

type symmetryJSON struct {
	Full          bool     `json:"full"`
	Permutations  float64  `json:"permutations"`
	UnlessBlocked bool     `json:"unless_blocked"`
	Processes     []string `json:"processes"`
	Channels      []string `json:"channels"`
	Variables     []string `json:"variables"`
}

type channelJSON struct {
	Name      string   `json:"name"`
	Capacity  int      `json:"capacity"`
	Senders   []string `json:"senders"`
	Receivers []string `json:"receivers"`
	Testers   []string `json:"testers"`
	// May are those of the users whose statements could also mean another channel.
	May []string `json:"may,omitempty"`
	placeJSON
}

type instanceJSON struct {
	Name     string `json:"name"`
	Proctype string `json:"proctype"`
	Many     bool   `json:"many"`
	FixedPid bool   `json:"fixed_pid"`
}

type mentionJSON struct {
	Variable string `json:"variable"`
	Use      string `json:"use"`
	By       string `json:"by"`
	placeJSON
}

func newMentionJSON(m topology.Mention) mentionJSON {
	return mentionJSON{variableName(m), m.Role.String(), m.By, newPlaceJSON(m.At)}
}

func newTopologyJSON(t *topology.Topology, traffic topology.Traffic, alike []symmetry.Class) topologyJSON {
	j := topologyJSON{
		Channels: []channelJSON{}, Instances: []instanceJSON{}, Variables: []mentionJSON{}, Unreached: []mentionJSON{}, Complete: t.Complete,
		MatrixProcesses: orEmpty(traffic.Processes), Matrix: traffic.Matrix, Complexity: traffic.Matrix.Complexity(), WildcardRatio: traffic.WildcardRatio,
		Symmetry: []symmetryJSON{},
	}
	for _, c := range alike {
		j.Symmetry = append(j.Symmetry, symmetryJSON{c.Full, c.Size, c.Hopeful, c.Processes, orEmpty(c.Channels), orEmpty(c.Variables)})
	}
	for i := range t.Channels {
		j.Channels = append(j.Channels, newChannelJSON(t, i))
	}
	for _, u := range t.Users {
		if u.Proctype != "" {
			j.Instances = append(j.Instances, instanceJSON(u))
		}
	}
	listed := map[mentionJSON]bool{}
	for _, m := range t.Mentions {
		if mention := newMentionJSON(m); m.Reached && !listed[mention] {
			listed[mention], j.Variables = true, append(j.Variables, mention)
		}
	}
	for _, m := range unreached(t) {
		j.Unreached = append(j.Unreached, newMentionJSON(m))
	}
	return j
}

func newChannelJSON(t *topology.Topology, channel int) channelJSON {
	c := t.Channels[channel]
	j := channelJSON{Name: c.Name, Capacity: c.Decl.Capacity, placeJSON: newPlaceJSON(c.Decl.Span)}
	users := func(role topology.Role) []string {
		names := []string{}
		for _, use := range t.UsesOf(channel, role) {
			name := t.Users[use.User].Name
			if names = append(names, name); use.May && !slices.Contains(j.May, name) {
				j.May = append(j.May, name)
			}
		}
		return names
	}
	j.Senders, j.Receivers, j.Testers = users(topology.Sends), users(topology.Receives), users(topology.Tests)
	return j
}
