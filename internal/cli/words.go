package cli

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/report"
)

var toneColours = map[report.Tone]colour{report.Strong: bold, report.Faint: faint, report.Good: green, report.Bad: red, report.Caution: yellow}

func (o *output) toned(tone report.Tone, text string) string { return o.paint(toneColours[tone], text) }

func (o *output) page(p *report.Page) { o.printf("%s", p.Text(o.toned)) }

// grouped spells a number with commas between its thousands.
func grouped[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// counted spells a number of things, such as "1 process" or "2 properties".
func counted[N int | int64](n N, thing string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(thing, "s"):
		thing += "es"
	case strings.HasSuffix(thing, "y"):
		thing = strings.TrimSuffix(thing, "y") + "ies"
	default:
		thing += "s"
	}
	return grouped(n) + " " + thing
}

// rounded spells an estimate with two digits.
func rounded(x float64) string {
	if x >= 1e12 {
		return fmt.Sprintf("10^%.0f", math.Floor(math.Log10(x)))
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64)
	if x >= 10 {
		return grouped(int64(x))
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// timesFewer spells a ratio of states before to states after.
func timesFewer(ratio float64) string {
	switch {
	case ratio < 0.9:
		return rounded(1/ratio) + " times more"
	case ratio < 0.995:
		return fmt.Sprintf("%.0f%% more", 100/ratio-100)
	case ratio < 1.005:
		return "as many"
	case ratio < 1.1:
		return fmt.Sprintf("%.0f%% fewer", 100-100/ratio)
	}
	return rounded(ratio) + " times fewer"
}

var shellWord = regexp.MustCompile(`^[\pL\pN_./=:,+@%-]+$`)

// commandLine spells a command so that it can be pasted into a shell.
func commandLine(words ...string) string {
	quoted := []string{"chanopt"}
	for _, word := range words {
		if !shellWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

// choice is a flag that takes one of a few words. The first is its default.
type choice struct {
	value   string
	allowed []string
}

func newChoice(allowed ...string) choice { return choice{allowed[0], allowed} }

func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }
func (c *choice) String() string { return c.value }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("write one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = word
	return nil
}

// orEmpty makes a nil slice an empty list in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
