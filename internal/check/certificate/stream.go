package certificate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrMalformed is wrapped by the error for a file that is no whole certificate of this version.
var ErrMalformed = errors.New("the certificate cannot be read")

// Record is one line, which has a row or one of the other parts.
type Record struct {
	Version int     `json:"chanoptCertificate,omitempty"`
	Head    *Head   `json:"head,omitempty"`
	Step    *Step   `json:"step,omitempty"`
	Proof   *Proof  `json:"proof,omitempty"`
	Row     []int64 `json:"row,omitempty"`
	End     bool    `json:"end,omitempty"`
}

// Reader holds one record of a certificate at a time.
type Reader struct {
	Head   Head
	Record Record // the present one; empty after an error
	Err    error
	in     *json.Decoder
	text   json.RawMessage
	count  int
}

// NewReader reads the head, and stands at the record after it.
func NewReader(from io.Reader) *Reader {
	r := &Reader{in: json.NewDecoder(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))}
	var first Record
	r.Next()
	_ = json.Unmarshal(r.text, &first) // a later version may have other fields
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

// Next goes on to the next record.
func (r *Reader) Next() {
	if r.Record, r.count = (Record{}), r.count+1; r.Err != nil {
		return
	}
	if err := r.in.Decode(&r.text); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.fail(errors.New("it is cut short"))
	} else if err = cmp.Or(err, Decode(r.text, &r.Record)); err != nil {
		r.fail(err)
	}
}

// Close returns the first error, or one if the reader does not stand at the last record.
func (r *Reader) Close() error {
	if _, err := r.in.Token(); r.Err == nil && (!r.Record.End || !errors.Is(err, io.EOF)) {
		r.fail(errors.New("a record is out of place"))
	}
	return r.Err
}

func (r *Reader) fail(err error) {
	r.Record, r.Err = Record{}, fmt.Errorf("%w: record %d: %w", ErrMalformed, r.count, err)
}

// Decode is json.Unmarshal, but refuses a field that it does not know.
func Decode[T any](text []byte, into *T) error {
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	return d.Decode(into)
}
