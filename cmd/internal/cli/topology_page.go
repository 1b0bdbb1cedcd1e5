package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/analysis/topology"
)

// maxShownMatrix is the most processes whose matrix is printed. JSON has it always.
const maxShownMatrix = 24

func topologySize(t *topology.Topology) string {
	processes, more := 0, ""
	for i, u := range t.Users {
		if u.Proctype != "" && (!t.IsIdleInit(i) || len(t.Users) == 1) {
			processes++
		}
		if u.Many || !t.Complete {
			more = " or more"
		}
	}
	return counted(processes, "process") + more + ", " + counted(len(t.Channels), "channel")
}

func channelSection(t *topology.Topology) report.Section {
	s := report.Section{Evident: true}
	if len(t.Channels) == 0 {
		return s
	}
	s.AddToned(report.Faint, "channel", "slots", "senders", "receivers", "tested by")
	var legend []string
	for i, c := range t.Channels {
		cells := []string{c.Name, strconv.Itoa(c.Decl.Capacity)}
		for _, role := range []topology.Role{topology.Sends, topology.Receives, topology.Tests} {
			var names []string
			for _, use := range t.UsesOf(i, role) {
				name, explained := markedUser(t.Users[use.User], use)
				names, legend = append(names, name), append(legend, explained...)
			}
			cells = append(cells, cmp.Or(strings.Join(names, ", "), "-"))
		}
		s.Add(cells...)
	}
	slices.Sort(legend)
	if !t.Complete {
		legend = append(legend, "The model may start more processes than can be followed, so any use may mean any channel.")
	}
	s.Note = strings.Join(slices.Compact(legend), " ")
	return s
}

// markedUser returns a user's name with marks for what is not certain, and what those marks mean.
func markedUser(u topology.User, use topology.Use) (name string, legend []string) {
	switch name = u.Name; {
	case u.Proctype == "":
		name = "property " + name
	case u.Many:
		name, legend = name+"+", append(legend, "+ stands for several processes.")
	case !u.FixedPid:
		name, legend = name+"~", append(legend, "~ may get another pid.")
	}
	if use.May {
		name, legend = name+" (may)", append(legend, "(may): the statement can mean several channels.")
	}
	if use.Exclusive {
		name += map[topology.Role]string{topology.Sends: " (xs)", topology.Receives: " (xr)"}[use.Role]
	}
	return name, legend
}

func variableName(m topology.Mention) string {
	if m.Variable.Owner != nil {
		return m.Variable.Owner.Name + "." + m.Variable.Name
	}
	return m.Variable.Name
}

// handedOnSection says how channels get from one variable to another.
func handedOnSection(t *topology.Topology) report.Section {
	s := report.Section{Title: "Channels handed on"}
	var ways []string
	variables := map[string][]string{}
	for _, m := range t.Mentions {
		if !m.Reached || m.Role.TouchesBuffer() {
			continue
		}
		way := m.By + "\n" + m.Role.String()
		if variables[way] == nil {
			ways = append(ways, way)
		}
		if !slices.Contains(variables[way], m.Variable.Name) {
			variables[way] = append(variables[way], m.Variable.Name)
		}
	}
	for _, way := range ways {
		s.Add(append(strings.Split(way, "\n"), strings.Join(variables[way], ", "))...)
	}
	return s
}

// unreached returns the mentions that no process gets to, each once. A statement that starts
// several options is mentioned by each.
func unreached(t *topology.Topology) []topology.Mention {
	type statement struct {
		by   string
		at   placeJSON
		role topology.Role
		name string
	}
	keyOf := func(m topology.Mention) statement {
		return statement{m.By, newPlaceJSON(m.At), m.Role, variableName(m)}
	}
	done := map[statement]bool{}
	for _, m := range t.Mentions {
		done[keyOf(m)] = done[keyOf(m)] || m.Reached
	}
	var found []topology.Mention
	for _, m := range t.Mentions {
		if !done[keyOf(m)] {
			done[keyOf(m)], found = true, append(found, m)
		}
	}
	return found
}

func unreachedSection(t *topology.Topology) report.Section {
	s := report.Section{Title: "Never reached, or only with no channel in the variable"}
	for _, m := range unreached(t) {
		s.Add(m.By, m.Role.String(), m.Variable.Name, place(m.At))
	}
	return s
}

func symmetrySection(alike []symmetry.Class) report.Section {
	s := report.Section{Title: "Symmetry"}
	for _, c := range alike {
		how := "in any order"
		if !c.Full {
			how = fmt.Sprintf("in %.0f orders", c.Size)
		}
		if c.Hopeful {
			s.Note = "That is so unless a send inside an atomic sequence blocks, which verify watches for."
		}
		s.Add(how, strings.Join(c.Processes, ", "))
		if len(c.Channels) > 0 {
			s.Add("  with channels", strings.Join(c.Channels, ", "))
		}
		if len(c.Variables) > 0 {
			s.Add("  with variables", strings.Join(c.Variables, ", "))
		}
	}
	return s
}

func matrixSection(t topology.Traffic) report.Section {
	s := report.Section{Title: "Receives of each row that can match a send of each column"}
	if len(t.Processes) == 0 || len(t.Processes) > maxShownMatrix {
		return s
	}
	s.Add(append([]string{""}, t.Processes...)...)
	for i, row := range t.Matrix {
		cells := []string{t.Processes[i]}
		for _, count := range row {
			cells = append(cells, strconv.Itoa(count))
		}
		s.Add(cells...)
	}
	return s
}

func measureSection(t topology.Traffic) report.Section {
	var s report.Section
	s.Add("complexity", fmt.Sprintf("%.2f", t.Matrix.Complexity()))
	s.Add("wildcard receives", fmt.Sprintf("%.0f%%", 100*t.WildcardRatio))
	return s
}
