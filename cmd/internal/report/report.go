// Package report holds an answer as a page of sections, and writes it as text or as HTML.
package report

// Page is a whole answer.
type Page struct {
	Title    string // such as the model's name
	Summary  string
	Settings []string // the flags that the model was read with; shown in HTML only
	Sections []Section
}

// Add appends the sections that have something to show.
func (p *Page) Add(sections ...Section) {
	for _, s := range sections {
		if len(s.Rows)+len(s.Bars)+len(s.SVG)+len(s.Diff)+len(s.Note) > 0 {
			p.Sections = append(p.Sections, s)
		}
	}
}

// Section is a part of an answer. Bars, SVG and Diff are shown in HTML only.
type Section struct {
	Title string
	// Evident is set if the rows speak for themselves, so that text leaves the title out.
	Evident bool
	Rows    []Row
	Note    string // a paragraph after the rest
	Bars    []Chart
	SVG     []byte // from package render, which has escaped every name in it
	Diff    string // unified
}

// Add appends a row of plain cells.
func (s *Section) Add(cells ...string) { s.AddToned(Plain, cells...) }

// AddToned appends a row whose first cell has a tone.
func (s *Section) AddToned(tone Tone, cells ...string) {
	s.Rows = append(s.Rows, Row{Cells: cells, Tone: tone})
}

// Row is a line of a table. Its last cell may run on under the columns of longer rows.
type Row struct {
	Cells []string
	Tone  Tone // of the first cell
}

// Tone says what a cell means to the reader.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Strong  Tone = "strong"
	Faint   Tone = "faint"
	Good    Tone = "good"
	Bad     Tone = "bad"
	Caution Tone = "caution"
)

// Chart compares a quantity before and after.
type Chart struct {
	Title string
	Bars  []Bar
}

// Bar is one value of a chart.
type Bar struct {
	Label string
	Value float64
	Text  string // the value in words
}

// Percent returns the length of a bar, as a share of the longest.
func (c Chart) Percent(b Bar) float64 {
	longest := b.Value
	for _, other := range c.Bars {
		longest = max(longest, other.Value)
	}
	if longest <= 0 {
		return 0
	}
	return 100 * b.Value / longest
}
