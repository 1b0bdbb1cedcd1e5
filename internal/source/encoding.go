package source

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
	controlZ    = "\x1a"
)

var lineEnds = [...]string{"\n", "\r", "\r\n"}

// form is all that decoding takes away, so that it can be put back.
type form struct {
	mark     string
	lineEnds []byte // one index into lineEnds per line; nil if all are "\n"
	trailer  string // a final Ctrl-Z, and any line end after it
	oddByte  []byte // half a UTF-16 unit at the very end
}

func decode(original []byte) (string, form) {
	var f form
	for _, mark := range []string{markUTF8, markUTF16LE, markUTF16BE} {
		if bytes.HasPrefix(original, []byte(mark)) {
			f.mark = mark
		}
	}
	content := original[len(f.mark):]
	if f.wide() {
		even := len(content) &^ 1
		f.oddByte = content[even:]
		content = fromUTF16(content[:even], f.order())
	}
	whole := string(content)
	text := whole
	if trimmed := strings.TrimRight(whole, "\r\n"); strings.HasSuffix(trimmed, controlZ) {
		text = strings.TrimRight(trimmed, controlZ)
	}
	f.trailer = whole[len(text):]
	text, f.lineEnds = unifyLineEnds(text)
	return text, f
}

func (f form) wide() bool { return f.mark == markUTF16LE || f.mark == markUTF16BE }

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (f form) order() byteOrder {
	if f.mark == markUTF16BE {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func unifyLineEnds(text string) (string, []byte) {
	if !strings.Contains(text, "\r") {
		return text, nil
	}
	var ends []byte
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "\r\n"):
			out, ends = append(out, '\n'), append(ends, 2)
			i++
		case text[i] == '\r':
			out, ends = append(out, '\n'), append(ends, 1)
		case text[i] == '\n':
			out, ends = append(out, '\n'), append(ends, 0)
		default:
			out = append(out, text[i])
		}
	}
	return string(out), ends
}

// fromUTF16 keeps an unpaired surrogate as three bytes, which toUTF16 turns back.
func fromUTF16(content []byte, order byteOrder) []byte {
	var out []byte
	for i := 0; i < len(content); i += 2 {
		r := rune(order.Uint16(content[i:]))
		if utf16.IsSurrogate(r) && i+2 < len(content) {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(content[i+2:]))); pair != utf8.RuneError {
				r = pair
				i += 2
			}
		}
		if utf16.IsSurrogate(r) {
			out = append(out, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func toUTF16(text []byte, order byteOrder) []byte {
	var units []uint16
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 && text[0] == 0xed && len(text) >= 3 {
			units, size = append(units, 0xd000|uint16(text[1]&0x3f)<<6|uint16(text[2]&0x3f)), 3
		} else {
			units = utf16.AppendRune(units, r)
		}
		text = text[size:]
	}
	var out []byte
	for _, unit := range units {
		out = order.AppendUint16(out, unit)
	}
	return out
}

// Edit replaces Text[Start:End] of a file with New, whose line ends are "\n".
type Edit struct {
	Start, End int
	New        string
}

// Apply returns the bytes to save after the edits: in the file's own encoding, with its mark
// and its line ends, and unchanged wherever no edit reaches. Insertions at one offset keep
// their order. Edits that overlap or lie outside the file are an error.
func (f *File) Apply(edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var text []byte
	done := 0
	for _, e := range edits {
		if e.Start < done || e.End < e.Start || e.End > len(f.Text) {
			return nil, fmt.Errorf("%s: an edit overlaps another or lies outside the file", f.Position(e.Start))
		}
		text = f.appendSaved(text, done, e.Start)
		text = append(text, strings.ReplaceAll(e.New, "\n", f.lineEnd(f.LineAt(e.Start)))...)
		done = e.End
	}
	return f.form.encode(f.appendSaved(text, done, len(f.Text))), nil
}

// Encode returns a whole new text in the file's encoding, with its mark and its first line's line end.
func (f *File) Encode(text string) []byte {
	return f.form.encode([]byte(strings.ReplaceAll(text, "\n", f.lineEnd(1))))
}

func (f *File) lineEnd(line int) string {
	if ends := f.form.lineEnds; len(ends) > 0 {
		return lineEnds[ends[min(line, len(ends))-1]]
	}
	return "\n"
}

// appendSaved appends Text[start:end] with the line ends that it was saved with.
func (f *File) appendSaved(out []byte, start, end int) []byte {
	line := f.LineAt(start)
	for part := range strings.Lines(f.Text[start:end]) {
		content, ended := strings.CutSuffix(part, "\n")
		out = append(out, content...)
		if ended {
			out = append(out, f.lineEnd(line)...)
		}
		line++
	}
	return out
}

func (f form) encode(text []byte) []byte {
	text = append(text, f.trailer...)
	if f.wide() {
		text = toUTF16(text, f.order())
	}
	return slices.Concat([]byte(f.mark), text, f.oddByte)
}
