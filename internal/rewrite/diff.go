package rewrite

import (
	"bytes"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/chanopt/chanopt/internal/source"
)

// Diff returns a unified diff of the draft's changes, which patch -p0 applies. A file in UTF-16,
// which patch cannot edit, is shown as UTF-8.
func Diff(d *Draft) string {
	var diff strings.Builder
	for _, c := range d.Changes() {
		before, after := string(c.Before.Original), string(c.After)
		if isUTF16(c.After) {
			before, after = c.Before.Text, source.NewFile(c.Before.Name, c.After).Text
		}
		label := filepath.ToSlash(c.Before.Name)
		if strings.Contains(label, " ") {
			label += "\t" // or patch would end the name at the space
		}
		// Only edits that do not fit the text are an error, and these were computed from it.
		text, _ := udiff.ToUnified(label, label, before, udiff.Lines(before, after), udiff.DefaultContextLines)
		diff.WriteString(text)
	}
	return diff.String()
}

func isUTF16(saved []byte) bool {
	return bytes.HasPrefix(saved, []byte("\xff\xfe")) || bytes.HasPrefix(saved, []byte("\xfe\xff"))
}

// TextEdits returns small edits, in order, that turn change.Before.Text into the changed text.
func TextEdits(change Change) []source.Edit {
	before := change.Before.Text
	var edits []source.Edit
	for _, lines := range udiff.Lines(before, source.NewFile(change.Before.Name, change.After).Text) {
		old := before[lines.Start:lines.End]
		if !utf8.ValidString(old) || !utf8.ValidString(lines.New) {
			edits = append(edits, trimmed(old, lines))
			continue
		}
		for _, e := range udiff.Strings(old, lines.New) {
			edits = append(edits, source.Edit{Start: lines.Start + e.Start, End: lines.Start + e.End, New: e.New})
		}
	}
	return edits
}

// trimmed leaves out the characters that an edit would replace with themselves, at both its ends.
func trimmed(old string, e udiff.Edit) source.Edit {
	for old != "" {
		if _, n := utf8.DecodeRuneInString(old); strings.HasPrefix(e.New, old[:n]) {
			old, e.New, e.Start = old[n:], e.New[n:], e.Start+n
		} else if _, n := utf8.DecodeLastRuneInString(old); strings.HasSuffix(e.New, old[len(old)-n:]) {
			old, e.New, e.End = old[:len(old)-n], e.New[:len(e.New)-n], e.End-n
		} else {
			break
		}
	}
	return source.Edit{Start: e.Start, End: e.End, New: e.New}
}
