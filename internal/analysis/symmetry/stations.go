package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// A station is a set of pairs of a process and a location that each permutation maps onto itself:
// all those of a process that stays in its place, and else one orbit. So what is true of a station in
// a state is true of it in each image, which is not so for a pid.

// stationsIn numbers them, and returns the number of each pair by pid and location.
func stationsIn(f *finder, generators []mapping) (stations [][]int) {
	orbits, numbers := newPartition(len(f.colours)), map[int32]int{}
	for pid, points := range f.points {
		stays := !slices.ContainsFunc(generators, func(m mapping) bool { return m[f.processes[pid]] != f.processes[pid] })
		for _, atom := range points.atoms {
			for _, m := range generators {
				orbits[orbits.find(int(atom))] = orbits.find(int(m[atom]))
			}
			if stays {
				orbits[orbits.find(int(atom))] = orbits.find(int(points.atoms[0]))
			}
		}
	}
	for pid, points := range f.points {
		of := make([]int, len(f.layout.Processes[pid].Type.Locations))
		for i, atom := range points.atoms {
			orbit := orbits.find(int(atom))
			if _, known := numbers[orbit]; !known {
				numbers[orbit] = len(numbers) % machine.MaxProcesses // a union of stations is one too
			}
			of[points.values[i]] = numbers[orbit]
		}
		stations = append(stations, of)
	}
	return stations
}

// Stations appends that of each process of a covered state, a number below machine.MaxProcesses. It
// appends nothing unless fairness counts.
func (g *Group) Stations(stations []int, l *machine.Layout, s machine.State) []int {
	for pid := range min(len(l.Processes), len(g.stations)) {
		stations = append(stations, g.stations[pid][s[l.Processes[pid].Base]])
	}
	return stations
}
