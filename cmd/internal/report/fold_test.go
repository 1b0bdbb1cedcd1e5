package report

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(format string, from, to, step int) string {
	var names []string
	for i := from; i <= to; i += step {
		names = append(names, fmt.Sprintf(format, i))
	}
	return strings.Join(names, ", ")
}

func TestLongListsAreFolded(t *testing.T) {
	for text, want := range map[string]string{
		numbered("p:%d", 0, 6, 1):                                      numbered("p:%d", 0, 6, 1),
		"init:0, " + numbered("p:%d (may)", 1, 250, 1) + ", p:251":     "init:0, p:1..250 (may), p:251",
		"each of " + numbered("p:7.c[%d]", 8, 20, 1) + " is kept.":     "each of p:7.c[8..20] is kept.",
		numbered("w%d:%[1]d", 0, 119, 1):                               "w0:0 .. w119:119",
		numbered("c[%d]", 0, 4, 1) + ", " + numbered("c[%d]", 6, 9, 1): "c[0..4], c[6..9]",
		numbered("q%d", 0, 38, 2):                                      numbered("q%d", 0, 30, 2) + " and 4 more",
		numbered("%d", 10, 30, 1):                                      numbered("%d", 10, 30, 1),
	} {
		if got := foldLists(text); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestLikeRowsAreFoldedButNoRun(t *testing.T) {
	var channels, run, reasons Section
	for i := range 100 {
		channels.Add(fmt.Sprintf("c[%d]", i), map[bool]string{true: "9", false: "1"}[i == 50], fmt.Sprintf("node:%d", i))
		reasons.Add(fmt.Sprintf("%c%c keeps its slots (m.pml:%d)", 'a'+i%10, 'a'+i/10, i))
		run.Add(fmt.Sprint(i), "p:0", "x++")
	}
	plain := func(_ Tone, text string) string { return text }
	want := "c[0] 1 node:0 c[1] 1 node:1 ... 96 more like this, which --json has c[50] 9 node:50 c[99] 1 node:99"
	if got := strings.Join(strings.Fields(channels.Text(plain)), " "); got != want {
		t.Errorf("got %s", got)
	}
	if lines := strings.Count(reasons.Text(plain), "\n"); lines != 4 {
		t.Errorf("one reason for 100 names has %d lines", lines)
	}
	if lines := strings.Count(run.Text(plain), "\n"); lines != 100 {
		t.Errorf("a run of 100 steps has %d lines", lines)
	}
}

func TestCodeIsShownAsCode(t *testing.T) {
	page := Page{Sections: []Section{{Rows: []Row{{Cells: []string{"`a<b` and `c`"}}}, Note: "one ` <alone>"}}}
	html, err := page.HTML()
	if err != nil || !strings.Contains(string(html), "<code>a&lt;b</code> and <code>c</code>") || !strings.Contains(string(html), "one ` &lt;alone&gt;") {
		t.Errorf("%v\n%s", err, html)
	}
}
