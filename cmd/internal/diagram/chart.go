package diagram

import "slices"

// The most that one chart shows.
const (
	MaxSteps     = 40
	maxLifelines = 8
)

// Chart is a run, drawn as a message sequence chart.
type Chart struct {
	Title     string
	Lifelines []string
	Steps     []Step
	// Cycle is how many of the last steps repeat forever.
	Cycle int
	// Outcome says how the run ends, such as "assertion violated". It may be empty.
	Outcome string
	// State is what the variables and channels hold at the end.
	State []string
	// Marks says what the marked steps are, such as "the step that fails".
	Marks string
	// Note says what the steps leave out. It may be empty.
	Note string
}

// StepKind is what a step does.
type StepKind uint8

// The kinds of step.
const (
	Local StepKind = iota
	Send
	Receive
	Rendezvous
	Waiting // no step: where a process waits at the end
)

// Step is one row of a chart.
type Step struct {
	Kind     StepKind
	Number   int      // 0 for its place in the chart
	Lifeline int      // by index; the sender of a rendezvous
	Text     string   // the statement or the message
	Changes  []string // such as "x = 2"; those of a rendezvous are shown with its receiver
	Notes    []string // such as the call that it stands in
	Where    string   // such as "email.pml:12"
	Marked   bool     // shade it
	// Message joins a send to the receives that have the same number. 0 joins nothing.
	Message int
	// Partner and PartnerText are the receiver of a rendezvous and its statement.
	Partner     int
	PartnerText string
}

// DOT draws the chart.
func (c Chart) DOT() string { return drawCharts(c) }

// SideBySide draws two charts next to each other, such as a difference sub-trace and its emulation.
func SideBySide(left, right Chart) string { return drawCharts(left, right) }

func drawCharts(charts ...Chart) string {
	const gap = 36
	// The nop engine keeps each node at its pos, which is in points.
	p := newPicture("layout=nop, splines=line, outputorder=edgesfirst")
	p.several = len(charts) > 1
	left := 0.0
	for i, c := range charts {
		s := newSheet(p, string(rune('a'+i)), c, left)
		if s.draw(); c.Note != "" {
			p.note("%s", c.Note)
		}
		left = s.right + gap
	}
	return p.finish()
}

func (s Step) lifelines() []int {
	if s.Kind == Rendezvous {
		return []int{s.Lifeline, s.Partner}
	}
	return []int{s.Lifeline}
}

// window returns the first step to show and the lifelines to show, in order.
func (c Chart) window() (start int, lifelines []int) {
	for start = len(c.Steps); start > 0 && len(c.Steps)-start < MaxSteps; start-- {
		more := slices.Concat(lifelines, c.Steps[start-1].lifelines())
		slices.Sort(more)
		if more = slices.Compact(more); len(more) > maxLifelines {
			break
		}
		lifelines = more
	}
	if len(c.Steps) == 0 || len(c.Lifelines) <= maxLifelines/2 { // there is room for the idle ones
		lifelines = nil
		for i := range min(len(c.Lifelines), maxLifelines) {
			lifelines = append(lifelines, i)
		}
	}
	return start, lifelines
}
