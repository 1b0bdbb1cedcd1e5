package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"
)

// Sizes on a sheet, in points.
const (
	lineHeight = 12.0
	rowGap     = 9.0
	columnGap  = 34.0
	stub       = 15.0 // the length of an arrow with only one end in the chart
)

// sheet lays out one chart. y grows downwards.
type sheet struct {
	*picture
	Chart
	id          string
	start       int // the first step shown
	lifelines   []int
	x           map[int]float64 // by lifeline
	left, right float64
	margin      float64 // the width of the step numbers and places
	y           float64
	nodes       int
}

// box is a node that has been placed.
type box struct {
	id          string
	x, y, width float64
}

func newSheet(p *picture, id string, c Chart, left float64) *sheet {
	s := &sheet{picture: p, Chart: c, id: id, left: left, x: map[int]float64{}}
	s.start, s.lifelines = c.window()
	widths := map[int]float64{}
	for i := s.start; i < len(c.Steps); i++ {
		s.margin = max(s.margin, textWidth(s.place(i)))
		for j, lines := range c.Steps[i].texts() {
			lifeline := c.Steps[i].lifelines()[j]
			widths[lifeline] = max(widths[lifeline], textWidth(lines...))
		}
	}
	s.right = left + s.margin
	for _, lifeline := range s.lifelines {
		width := max(widths[lifeline], 1.2*textWidth(s.name(lifeline))) + columnGap
		s.x[lifeline] = s.right + width/2
		s.right += width
	}
	s.right = max(s.right, left+1.4*textWidth(s.heading()...), left+textWidth(s.ending()...), left+textWidth(s.lastState()...))
	return s
}

func (s *sheet) heading() []string        { return wrap(s.Title, 60, 2) }
func (s *sheet) ending() []string         { return wrap(s.Outcome, 60, 3) }
func (s *sheet) name(lifeline int) string { return clip(s.Lifelines[lifeline], 24) }

func (s *sheet) lastState() []string {
	if len(s.State) == 0 {
		return nil
	}
	return append([]string{"At the end:"}, shortList(s.State, 60, 8)...)
}

func (s *sheet) place(step int) string {
	where := []rune(s.Steps[step].Where)
	if len(where) > 24 { // the line number is at the end
		where = append([]rune("…"), where[len(where)-23:]...)
	}
	if s.Steps[step].Kind == Waiting {
		return "waits   " + string(where)
	}
	return fmt.Sprintf("%d   %s", cmp.Or(s.Steps[step].Number, step+1), string(where))
}

// texts returns the lines of the step's box on each of its lifelines.
func (s Step) texts() [][]string {
	var changes []string
	for _, change := range shortList(s.Changes, 28, 3) {
		changes = append(changes, "→ "+change)
	}
	own := wrap(s.Text, 30, 2)
	for _, note := range s.Notes {
		if note != "" {
			own = append(own, wrap("("+note+")", 30, 2)...)
		}
	}
	if s.Kind == Rendezvous {
		return [][]string{own, append(wrap(s.PartnerText, 30, 2), changes...)}
	}
	return [][]string{append(own, changes...)}
}

// textWidth estimates, generously, the width of a box around lines of 10-point Helvetica.
func textWidth(lines ...string) float64 {
	widest := 0.0
	for _, line := range lines {
		width := 0.0
		for _, c := range line {
			switch {
			case strings.ContainsRune(" !,.:;[]()fijlrt|'-", c):
				width += 3.4
			case c > unicode.MaxASCII || strings.ContainsRune("@%MWmw", c):
				width += 9.5
			case unicode.IsUpper(c) || c == '&':
				width += 7.4
			default:
				width += 5.8
			}
		}
		widest = max(widest, width)
	}
	return widest + 10
}

func height(lines []string) float64 { return lineHeight*float64(max(len(lines), 1)) + 5 }

func (s *sheet) node(x, y, width, height float64, attributes string) box {
	s.nodes++
	b := box{fmt.Sprintf("%s%d", s.id, s.nodes), x, y, width}
	s.line("%s [pos=\"%.1f,%.1f\", width=%.3f, height=%.3f, fixedsize=true, margin=0, %s]", b.id, x, -y, width/72, height/72, attributes)
	return b
}

func (s *sheet) text(x, y float64, lines []string, attributes string) box {
	return s.node(x, y, textWidth(lines...), height(lines), "fontsize=10, label="+label(lines...)+", "+attributes)
}

func (s *sheet) point(x, y float64) box { return s.node(x, y, 1, 1, `shape=point, style=invis`) }

func (s *sheet) join(from, to box, attributes string) {
	s.line("%s -> %s [%s]", from.id, to.id, attributes)
}

// advance reserves a row, and returns its middle.
func (s *sheet) advance(height float64) float64 {
	s.y += height + rowGap
	return s.y - rowGap - height/2
}

func (s *sheet) draw() {
	middle := (s.left + s.right) / 2
	if lines := s.heading(); len(lines) > 0 {
		s.node(middle, s.advance(1.3*height(lines)), s.right-s.left, 1.3*height(lines), `shape=plaintext, fontname="Helvetica-Bold", fontsize=13, label=`+label(lines...))
	}
	top := s.advance(22)
	var heads []box
	for _, lifeline := range s.lifelines {
		name := s.name(lifeline)
		heads = append(heads, s.node(s.x[lifeline], top, 1.2*textWidth(name), 22, `shape=box, style=rounded, penwidth=1.3, fontname="Helvetica-Bold", label=`+label(name)))
	}
	s.drawSteps()
	for _, head := range heads {
		s.join(head, s.point(head.x, s.y+rowGap), `arrowhead=none, color="#a0a0a0"`)
	}
	if s.advance(rowGap); s.Outcome != "" {
		s.text(middle, s.advance(height(s.ending())), s.ending(), "shape=box, style=filled, penwidth=2, fillcolor="+shade)
	}
	if lines := s.lastState(); lines != nil {
		s.text(middle, s.advance(height(lines)), lines, `shape=box, style=filled, color="#a0a0a0"`)
	}
	if steps := len(slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return step.Kind == Waiting })); s.start > 0 {
		s.note("Showing the last %d of %d steps%s.", steps-s.start, steps, s.in(s.Title))
	}
	if hidden := len(s.Lifelines) - len(s.lifelines); hidden > 0 {
		s.note("Left out: %s with no step here%s.", english.Plural(hidden, "process", ""), s.in(s.Title))
	}
}

func (s *sheet) drawSteps() {
	cycleStart := len(s.Steps) - s.Cycle
	if s.Cycle > 0 && cycleStart < s.start {
		s.rule(fmt.Sprintf("repeats forever from step %d", cycleStart+1))
	}
	if len(s.Steps) == 0 {
		s.text((s.left+s.right)/2, s.advance(height(nil)), []string{"no steps"}, "shape=plaintext, style=filled")
	}
	boxes := map[int]box{}
	for i := s.start; i < len(s.Steps); i++ {
		if i == cycleStart {
			s.rule("repeats forever from here")
		}
		boxes[i] = s.drawStep(i)
	}
	s.drawMessages(boxes)
}

func (s *sheet) rule(text string) {
	y := s.advance(height(nil))
	s.join(s.point(s.left, y), s.point(s.right, y), "arrowhead=none, style=dashed, penwidth=1.5")
	s.text((s.left+s.right)/2, y, []string{text}, "shape=plaintext, style=filled")
}

func (s *sheet) drawStep(i int) box {
	step := s.Steps[i]
	texts := step.texts()
	y := s.advance(max(height(texts[0]), height(texts[len(texts)-1])))
	place := strings.TrimSuffix(label(s.place(i)), `"`) + `\l"`
	s.node(s.left+s.margin/2, y, s.margin, lineHeight, "shape=plaintext, fontsize=9, fontcolor="+faint+", label="+place)
	style := "shape=box, style=filled"
	if step.Kind == Local {
		style += `, color="#a0a0a0"`
	}
	if step.Kind == Waiting {
		style = `shape=box, style="filled,dashed"`
		s.explain("Dashed: where a process waits for ever.")
	}
	if step.Marked {
		style += ", color=black, penwidth=2, fillcolor=" + shade
		s.explain("Shaded: %s.", s.Marks)
	}
	b := s.text(s.x[step.Lifeline], y, texts[0], style)
	if step.Kind == Rendezvous {
		s.join(b, s.text(s.x[step.Partner], y, texts[1], style), "penwidth=2.2")
		s.explain("Heavy arrow: a rendezvous.")
	}
	return b
}

func (s *sheet) drawMessages(boxes map[int]box) {
	sent, received := map[int]box{}, map[int]bool{}
	for i := s.start; i < len(s.Steps); i++ {
		step, b := s.Steps[i], boxes[i]
		switch from, known := sent[step.Message]; {
		case step.Message == 0:
		case step.Kind == Send:
			sent[step.Message] = b
		case step.Kind == Receive && known:
			received[step.Message] = true
			s.drawMessage(from, b)
		case step.Kind == Receive:
			s.join(s.point(b.x-b.width/2-stub, b.y), b, "dir=both, arrowtail=odot, arrowsize=0.6")
			s.explain("Circle: the message's other end is not in the chart.")
		}
	}
	for i := s.start; i < len(s.Steps); i++ {
		if step, b := s.Steps[i], boxes[i]; step.Kind == Send && step.Message != 0 && !received[step.Message] {
			s.join(b, s.point(b.x+b.width/2+stub, b.y), "arrowhead=odot, arrowsize=0.6")
			s.explain("Circle: the message's other end is not in the chart.")
		}
	}
}

// drawMessage joins the sides of two boxes, so that an arrow never runs along a lifeline.
func (s *sheet) drawMessage(from, to box) {
	if from.x == to.x {
		x := from.x + max(from.width, to.width)/2 + stub
		out, in := s.point(x, from.y), s.point(x, to.y)
		s.join(from, out, "arrowhead=none")
		s.join(out, in, "arrowhead=none")
		s.join(in, to, "arrowhead=normal")
		return
	}
	direction := 1.0
	if to.x < from.x {
		direction = -1
	}
	s.join(s.point(from.x+direction*from.width/2, from.y), s.point(to.x-direction*to.width/2, to.y), "arrowhead=normal")
}
