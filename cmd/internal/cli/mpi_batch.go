package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/cmd/internal/report"
)

// measured is the outcome of a path model that is not searched.
const measured = "measured"

var mpiOutcomes = []string{"holds", "fails", "unknown", measured}

type mpiBatchJSON struct {
	batchJSON
	Groups []mpiGroup `json:"groups"`
}

// mpiGroup has the means of the path models of one folder that have as many ranks, as in the tables of Hong et al.
type mpiGroup struct {
	mpiGroupKey
	Models        int            `json:"models"`
	Calls         float64        `json:"calls"`
	Complexity    float64        `json:"complexity"`
	WildcardRatio float64        `json:"wildcard_ratio"`
	Outcomes      map[string]int `json:"summary"`
}

type mpiGroupKey struct {
	Folder    string `json:"folder"`
	Processes int    `json:"processes"`
}

func (g mpiGroup) with(m mpiAnswer, outcome string) mpiGroup {
	if g.Models++; g.Outcomes == nil {
		g.Outcomes = map[string]int{}
	}
	g.Calls += (float64(m.census.Calls) - g.Calls) / float64(g.Models)
	g.Complexity += (m.complexity - g.Complexity) / float64(g.Models)
	g.WildcardRatio += (m.census.WildcardRatio() - g.WildcardRatio) / float64(g.Models)
	g.Outcomes[outcome]++
	return g
}

func (a *app) eachPathModel(paths []string, outputs map[string]string, f *mpiFlags) {
	interrupt, release := interruptible()
	defer release()
	var total mpiGroup
	groups := map[mpiGroupKey]mpiGroup{}
	all := mpiBatchJSON{Groups: []mpiGroup{}, batchJSON: a.answerEach(interrupt, paths, f.json, func(path string) (fileAnswer, error) {
		m, err := a.mpiFile(path, outputs[path], f)
		if err != nil {
			return fileAnswer{}, err
		}
		line, key := m.line(), mpiGroupKey{filepath.Dir(path), len(m.model.Ranks)}
		group := groups[key].with(m, line.outcome)
		group.mpiGroupKey = key
		groups[key], total = group, total.with(m, line.outcome)
		return line, nil
	})}
	all.Groups = slices.AppendSeq(all.Groups, maps.Values(groups))
	slices.SortFunc(all.Groups, func(a, b mpiGroup) int { return cmp.Or(cmp.Compare(a.Folder, b.Folder), a.Processes-b.Processes) })
	if f.json {
		a.stdout.json(all)
		return
	}
	if total.Models > 0 {
		a.stdout.printf("\n%s", groupSection(all.Groups, total, f).Text(a.stdout.toned))
	}
	a.printOutcomes(all.batchJSON, len(paths), mpiOutcomes)
}

func (m mpiAnswer) line() fileAnswer {
	detail := fmt.Sprintf("%s, complexity %.2f, %.0f%% wildcards", m.size(), m.complexity, 100*m.census.WildcardRatio())
	switch {
	case m.finding == nil:
		return fileAnswer{measured, report.Plain, detail, m.json()}
	case m.finding.Deadlock != nil:
		detail += "; " + waitsIn(m.finding.Deadlock.Waiting[0])
	case m.finding.Reason != "":
		detail += "; " + m.finding.Reason
	}
	return fileAnswer{string(m.finding.Verdict), verdictTones[m.finding.Verdict], detail, m.json()}
}

func groupSection(groups []mpiGroup, total mpiGroup, f *mpiFlags) report.Section {
	s, outcomes := report.Section{Title: "Means, by folder and ranks"}, []string{}
	if !f.noSearch {
		s.Title, outcomes = "Means, and freedom from deadlock with "+f.buffering.value+" buffering, by folder and ranks", mpiOutcomes[:3]
	}
	s.Add(append([]string{"folder", "ranks", "models", "calls", "complexity", "wildcards"}, outcomes...)...)
	add := func(tone report.Tone, folder, ranks string, g mpiGroup) {
		cells := []string{folder, ranks, grouped(g.Models), fmt.Sprintf("%.1f", g.Calls), fmt.Sprintf("%.2f", g.Complexity), fmt.Sprintf("%.0f%%", 100*g.WildcardRatio)}
		for _, outcome := range outcomes {
			cells = append(cells, grouped(g.Outcomes[outcome]))
		}
		s.AddToned(tone, cells...)
	}
	for _, g := range groups {
		add(report.Plain, g.Folder, grouped(g.Processes), g)
	}
	if len(groups) > 1 {
		add(report.Strong, "all", "", total)
	}
	return s
}
