package certificate

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// ErrMalformed is wrapped by the error for a file that is no whole certificate of this version.
var ErrMalformed = errors.New("the certificate cannot be read")

const longestLine = 128 << 20

// Record is one line, which has a row or one of the other parts.
type Record struct {
	Version int     `json:"chanoptCertificate,omitempty"`
	Head    *Head   `json:"head,omitempty"`
	Step    *Step   `json:"step,omitempty"`
	Proof   *Proof  `json:"proof,omitempty"`
	Row     []int64 `json:"row,omitempty"`
	End     bool    `json:"end,omitempty"`
}

// Reader holds one line of a certificate at a time.
type Reader struct {
	Head   Head
	Record Record // the present line; empty after an error
	Err    error
	lines  *bufio.Scanner
	line   int
}

// NewReader reads the head, and stands at the line after it.
func NewReader(from io.Reader) *Reader {
	r := &Reader{lines: bufio.NewScanner(from)}
	r.lines.Buffer(nil, longestLine)
	r.Next()
	var first Record
	_ = json.Unmarshal(r.lines.Bytes(), &first) // a later version may have other fields
	switch {
	case first.Version != Version && first.Version != 0:
		r.Err = fmt.Errorf("%w: it has version %d of the format, and this checker knows version %d", ErrMalformed, first.Version, Version)
	case first.Version == 0 || first.Head == nil:
		r.fail(errors.New("it does not begin as a certificate"))
	default:
		r.Head = *first.Head
	}
	r.Next()
	return r
}

// Next goes on to the next line.
func (r *Reader) Next() {
	if r.Record, r.line = (Record{}), r.line+1; r.Err != nil {
		return
	}
	if !r.lines.Scan() {
		r.fail(cmp.Or(r.lines.Err(), errors.New("it is cut short")))
	} else if err := Decode(r.lines.Bytes(), &r.Record); err != nil {
		r.fail(err)
	}
}

// Close returns the first error, or one if the reader does not stand at the last line of a certificate.
func (r *Reader) Close() error {
	if r.Err == nil && (!r.Record.End || r.lines.Scan()) {
		r.fail(errors.New("a line is out of place"))
	}
	return r.Err
}

func (r *Reader) fail(err error) {
	r.Record, r.Err = Record{}, fmt.Errorf("%w: line %d: %w", ErrMalformed, r.line, err)
}

// Decode is json.Unmarshal, but refuses a field that it does not know.
func Decode[T any](text []byte, into *T) error {
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	err := d.Decode(into)
	if err == nil && d.More() {
		return errors.New("there is more than one value")
	}
	return err
}
