package rewrite

import (
	"regexp"
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

const blanks = " \t\f\v"

var (
	wordPattern = regexp.MustCompile(`\w+`)
	// notCode matches comments, strings, characters and the joints of continued lines.
	notCode = regexp.MustCompile(`(?s)/\*.*?\*/|//(?:\\[ \t]*\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\[ \t]*\n`)
)

// codeOf returns the text with spaces in place of each comment and joint, and with strings emptied.
// Offsets stay, and the line ends that are left are those that end a directive.
func codeOf(text string) string {
	return notCode.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' || match[0] == '\'' {
			return match[:1] + strings.Repeat(" ", len(match)-2) + match[:1]
		}
		return strings.Repeat(" ", len(match))
	})
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// skip returns the first offset from at on whose byte is not in the set.
func skip(text string, at int, set string) int {
	return len(text) - len(strings.TrimLeft(text[at:], set))
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

// linePrefix returns what stands before a range on its line.
func linePrefix(r source.Range) string { return r.File.Text[lineStart(r.File.Text, r.Start):r.Start] }

func between(a, b source.Range) source.Range {
	return source.Range{File: a.File, Start: a.End, End: b.Start}
}

// Edited returns the text of a range after edits that lie inside it, in order.
func Edited(r source.Range, edits []Edit) string {
	var text strings.Builder
	done := r.Start
	for _, e := range edits {
		text.WriteString(r.File.Text[done:e.Start] + e.New)
		done = e.End
	}
	return text.String() + r.File.Text[done:r.End]
}

// commaLike returns the separator that a list in the style of the text has.
func commaLike(text string) string {
	if strings.Contains(text, ",") && !strings.Contains(text, ", ") {
		return ","
	}
	return ", "
}

var defuser = strings.NewReplacer("*", "* ", "/", "/ ")

// commentDelimiters also matches a delimiter that a continued line divides.
var commentDelimiters = regexp.MustCompile(`\*(?:\\[ \t]*\n)*/+\**|/(?:\\[ \t]*\n)*\*+/*`)

// defused returns text that neither ends the comment that it stands in, nor seems to start one.
func defused(text string) string {
	for commentDelimiters.MatchString(text) {
		text = commentDelimiters.ReplaceAllStringFunc(text, func(match string) string {
			return strings.TrimSuffix(defuser.Replace(match), " ")
		})
	}
	return text
}
