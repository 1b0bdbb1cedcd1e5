package soundness

import (
	"fmt"
	"slices"
	"strings"
)

// The mutator and the shrinker know no more of Promela than that a block is indented.

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, "\t")) }

func closes(line string) bool {
	line = strings.TrimSpace(line)
	return line == "fi" || line == "od" || strings.HasPrefix(line, "}")
}

func declares(line string) bool {
	return slices.ContainsFunc([]string{"byte ", "chan ", "xr ", "xs "}, func(word string) bool { return strings.Contains(line, word) })
}

// extent returns where the block that opens at a line ends.
func extent(lines []string, at int) int {
	end := at + 1
	for end < len(lines) && depth(lines[end]) > depth(lines[at]) {
		end++
	}
	if end > at+1 && end < len(lines) && depth(lines[end]) == depth(lines[at]) && closes(lines[end]) {
		end++
	}
	return end
}

// indented returns a copy of the lines with the first at the given depth.
func indented(lines []string, to int) []string {
	var moved []string
	for _, line := range lines {
		moved = append(moved, strings.Repeat("\t", max(depth(line)-depth(lines[0])+to, 0))+strings.TrimLeft(line, "\t"))
	}
	return moved
}

// place is a statement of a process.
type place struct{ line, pid int }

func statementsOf(lines []string) []place {
	var places []place
	pid := observer
	for i, line := range lines {
		text := strings.TrimSpace(line)
		if depth(line) == 0 {
			pid = observer
			if _, rest, found := strings.Cut(line, "proctype P"); found {
				_, _ = fmt.Sscanf(rest, "%d", &pid)
			}
		} else if pid != observer && text != "" && text != "::" && text != "else" && !closes(text) && !declares(text) {
			places = append(places, place{i, pid})
		}
	}
	return places
}

// Vary edits a pair of this generator a little. A pair that was proved lies near the edge of what
// the rules allow, and so do its variations.
func (g *Generator) Vary(p Pair) Pair {
	if g.oneIn(3) {
		g.has[pick(g, elses, atomics, dSteps, escapes, timeouts, polls, lengths, oddMessages, patterns, guards, asserts, acceptLabels, progressLabels, counting)] = true
	}
	lines := p.lines()
	places := statementsOf(lines)
	if len(places) == 0 {
		return p
	}
	at := pick(g, places...)
	end := extent(lines, at.line)
	own := indented(lines[at.line:end], 0)
	var edited []string
	switch g.IntN(12) {
	case 0:
	case 1:
		edited = slices.Concat(own, own)
	case 2, 3:
		if end < len(lines) && depth(lines[end]) == depth(lines[at.line]) && !closes(lines[end]) {
			next := indented(lines[end:extent(lines, end)], 0)
			end += len(next)
			edited = pick(g, slices.Concat(next, own), block("atomic {", slices.Concat(own, next), "}"), choice("if", "fi", slices.Concat(own, next), slices.Concat(next, own)))
			break
		}
		fallthrough
	case 4:
		edited = slices.Concat(own, []string{g.exchange(at.pid)})
	case 5:
		edited = choice("if", "fi", own, slices.Concat([]string{pick(g, "else", "timeout", g.exchange(at.pid), g.simple(at.pid))}, g.someWork(at.pid)))
	case 6:
		edited = g.dress(at.pid, pick(g, g.channels...), g.exchange(at.pid))
	case 7:
		edited = slices.Concat(own, choice("do", "od", []string{pick(g, "skip", g.simple(at.pid), g.exchange(at.pid))}))
	case 8, 9:
		edited = slices.Concat(g.work(at.pid), own)
	default:
		edited = slices.Concat(own, g.work(at.pid))
	}
	return pairOf(lines[:at.line], indented(edited, depth(lines[at.line])), lines[end:])
}

// Shrink returns a pair for which still is true, and which no single cut makes smaller. The pairs
// that it tries need not be valid.
func Shrink(p Pair, still func(Pair) bool) Pair {
	for before := Pair(""); p != before; {
		before = p
		for at := len(p.lines()) - 1; at >= 0; at-- {
			cuts := cutsAt(p.lines(), at)
			if i := slices.IndexFunc(cuts, still); i >= 0 {
				p = cuts[i]
			}
		}
	}
	return p
}

// cutsAt returns the pair without the block at a line, with the block's contents in its place, and
// with the line the same on both sides.
func cutsAt(lines []string, at int) []Pair {
	if at >= len(lines) || closes(lines[at]) {
		return nil
	}
	end := extent(lines, at)
	with := func(replacement []string) Pair {
		return pairOf(lines[:at], indented(replacement, depth(lines[at])), lines[end:])
	}
	cuts := []Pair{with(nil)}
	for inner := at + 1; inner < end-1 && strings.TrimSpace(lines[inner]) == "::"; inner = extent(lines, inner) {
		cuts = append(cuts, with(lines[inner+1:extent(lines, inner)]))
	}
	if end > at+2 && len(cuts) == 1 && depth(lines[at]) > 0 && closes(lines[end-1]) {
		cuts = append(cuts, with(lines[at+1:end-1]))
	}
	if plain := Pair(lines[at]).Text(0); plain != lines[at] {
		cuts = append(cuts, pairOf(lines[:at], []string{plain}, lines[at+1:]))
	}
	return cuts
}
