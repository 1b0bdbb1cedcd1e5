package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"regexp"
	"strings"
)

//go:embed page.html
var pageTemplate string

// HTML returns the page as one file, which has no script and needs no network.
func (p *Page) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{"svg": inlineSVG, "diff": diffLines, "span": span, "prose": prose}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = t.Execute(&page, p)
	return page.Bytes(), err
}

// Graphviz numbers the elements of every picture from 1, and one page may not repeat an id.
var svgID = regexp.MustCompile(`(<g) id="[^"<>]*"`)

// inlineSVG drops the prologue, which names an address.
func inlineSVG(svg []byte) template.HTML {
	_, body, _ := bytes.Cut(svg, []byte("<svg"))
	return template.HTML("<svg" + string(svgID.ReplaceAll(body, []byte("$1"))))
}

var quotedCode = regexp.MustCompile("`([^`]+)`")

var command = regexp.MustCompile(`^ *(spin -|chanopt (suggest|compare|verify|replay) )`)

// prose escapes a text, and sets as code what it has between backticks, or all of it if it is a command.
func prose(text string) template.HTML {
	if command.MatchString(text) {
		return template.HTML("<code>" + template.HTMLEscapeString(strings.TrimSpace(text)) + "</code>")
	}
	return template.HTML(quotedCode.ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(strings.ToValidUTF8(diff, "\uFFFD")) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "faint"}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			class = "strong"
		}
		lines = append(lines, diffLine{class, strings.TrimRight(line, "\r\n")})
	}
	return lines
}

// span returns how many columns a cell takes.
func span(s Section, row Row, cell int) int {
	columns := 1
	if cell == len(row.Cells)-1 {
		for _, other := range s.Rows {
			columns = max(columns, len(other.Cells)-cell)
		}
	}
	return columns
}
