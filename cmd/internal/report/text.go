package report

import (
	"strings"
	"unicode/utf8"
)

// maxColumn keeps one long cell from pushing the rest of its table off the screen.
const maxColumn = 56

// Text returns the page for a terminal. All text goes through paint, which can colour it.
func (p *Page) Text(paint func(Tone, string) string) string {
	var b strings.Builder
	b.WriteString(paint(Strong, p.Title) + ": " + paint(Plain, p.Summary) + "\n")
	for _, s := range p.Sections {
		if len(s.Rows) > 0 || s.Note != "" {
			b.WriteString("\n" + s.Text(paint))
		}
	}
	return b.String()
}

// Text is the method of Page for one section.
func (s Section) Text(paint func(Tone, string) string) string {
	var b strings.Builder
	if s.Title != "" && !s.Evident {
		b.WriteString(paint(Plain, s.Title+":") + "\n")
	}
	s.Rows = folded(s.Rows)
	widths := s.widths()
	for _, row := range s.Rows {
		line, tone := "  ", row.Tone
		for i, cell := range row.filled() {
			line += paint(tone, cell) + strings.Repeat(" ", 2+max(widths[i]-utf8.RuneCountInString(cell), 0))
			tone = Plain
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if s.Note != "" {
		b.WriteString(paint(Plain, foldLists(s.Note)) + "\n")
	}
	return b.String()
}

// filled returns the cells up to the last that is not empty.
func (r Row) filled() []string {
	cells := r.Cells
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (s Section) widths() map[int]int {
	widths := map[int]int{}
	for _, row := range s.Rows {
		for i := range len(row.Cells) - 1 {
			if width := utf8.RuneCountInString(row.Cells[i]); width <= maxColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	return widths
}
