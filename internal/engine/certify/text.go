package certify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"github.com/chanopt/chanopt/internal/check/certificate"
)

// Bytes returns the file of a certificate.
func Bytes(c *certificate.Certificate) ([]byte, error) {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	err := out.Encode(certificate.Record{Version: certificate.Version, Head: &c.Head})
	for _, s := range c.Steps {
		err = cmp.Or(err, out.Encode(certificate.Record{Step: &s}))
		for _, p := range s.Proofs {
			err = cmp.Or(err, out.Encode(certificate.Record{Proof: &p}))
			for _, row := range p.Rows {
				err = cmp.Or(err, out.Encode(certificate.Record{Row: row}))
			}
		}
	}
	err = cmp.Or(err, out.Encode(certificate.Record{End: true}))
	return text.Bytes(), err
}

// Read is the reverse of Bytes.
func Read(from io.Reader) (*certificate.Certificate, error) {
	r := certificate.NewReader(from)
	c := &certificate.Certificate{Head: r.Head}
	for r.Record.Step != nil {
		s := *r.Record.Step
		for r.Next(); r.Record.Proof != nil; {
			p := *r.Record.Proof
			for r.Next(); r.Record.Row != nil; r.Next() {
				p.Rows = append(p.Rows, r.Record.Row)
			}
			s.Proofs = append(s.Proofs, p)
		}
		c.Steps = append(c.Steps, s)
	}
	return c, r.Close()
}
