package engine

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Converted turns words of one string type into those of another. No words give nil.
func Converted[To, From ~string](words []From) []To {
	var converted []To
	for _, word := range words {
		converted = append(converted, To(word))
	}
	return converted
}

// Listed joins words with commas.
func Listed[Word ~string](words []Word) string { return strings.Join(Converted[string](words), ", ") }

var shellWord = regexp.MustCompile(`^[\pL\pN_./=:,+@%-]+$`)

// IsShellWord reports whether a shell takes a word as it is.
func IsShellWord(word string) bool { return shellWord.MatchString(word) }

// ShellLine spells a command so that it can be pasted into a shell.
func ShellLine(words ...string) string {
	var quoted []string
	for _, word := range words {
		if !IsShellWord(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

// Rounded spells an estimate with two digits.
func Rounded(x float64) string {
	if x >= 1e12 {
		return fmt.Sprintf("10^%.0f", math.Floor(math.Log10(x)))
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64)
	if x >= 10 {
		return humanize.Comma(int64(x))
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}
