package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/text/source"
)

// grouped spells a number with commas between its thousands.
func grouped[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// counted spells a number of things, such as "1 process" or "2 properties".
func counted[N int | int64](n N, thing string) string {
	return grouped(n) + " " + english.PluralWord(int(n), thing, "")
}

// timesFewer spells a ratio of states before to states after.
func timesFewer(ratio float64) string {
	switch {
	case ratio < 0.9:
		return engine.Rounded(1/ratio) + " times more"
	case ratio < 0.995:
		return fmt.Sprintf("%.0f%% more", 100/ratio-100)
	case ratio < 1.005:
		return "as many"
	case ratio < 1.1:
		return fmt.Sprintf("%.0f%% fewer", 100-100/ratio)
	}
	return engine.Rounded(ratio) + " times fewer"
}

// commandLine spells a command so that it can be pasted into a shell.
func commandLine(words ...string) string { return "chanopt " + engine.ShellLine(words...) }

// place spells where a span starts as file:line, or "" if it is nowhere.
func place(at source.Span) string {
	if at.IsZero() {
		return ""
	}
	p := at.Position()
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
