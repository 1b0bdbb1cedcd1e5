package lint

import "github.com/chanopt/chanopt/internal/text/source"

// Record is a finding as JSON has it. Lines and columns count from 1, and columns count characters.
type Record struct {
	Place
	Severity Severity     `json:"severity"`
	Rule     string       `json:"rule"`
	Message  string       `json:"message"`
	Notes    []NoteRecord `json:"notes,omitempty"`
}

// NoteRecord is a remark about a second place.
type NoteRecord struct {
	Place
	Message string `json:"message"`
}

// Place is a range in a file. Its end is the first character after it.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`

	virtual bool // it is in a flag, and not in a file
}

func placeOf(at source.Range) Place {
	start, end := at.Position(), at.File.Position(at.End)
	return Place{start.File, start.Line, start.Column, end.Line, end.Column, at.File.Virtual}
}

// Record returns the finding with its places spelled out.
func (d Diagnostic) Record() Record {
	r := Record{Place: placeOf(d.At), Severity: d.Severity, Rule: d.Rule, Message: d.Message}
	for _, note := range d.Notes {
		if at := note.Span.Range(); at.File != nil {
			r.Notes = append(r.Notes, NoteRecord{placeOf(at), note.Message})
		}
	}
	return r
}
