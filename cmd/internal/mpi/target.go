package mpi

import (
	"bytes"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/chanopt/chanopt/internal/text/source"
)

// Target is the language of a model checker.
type Target struct {
	Name       string
	Extensions []string // the usual one first

	language string
	print    func(*listing, *system) // nil for Promela, which has queues
}

// Promela is the language of Spin.
var Promela = &Target{"promela", []string{".pml"}, "Promela", nil}

// Targets lists them all.
var Targets = []*Target{
	Promela,
	{"pat", []string{".csp"}, "CSP#", printPAT},
	{"cspm", []string{".csp", ".cspm"}, "CSPM", printCSPM},
	{"prism", []string{".prism", ".nm"}, "PRISM model", printPRISM},
	{"nusmv", []string{".smv"}, "SMV", printNuSMV},
}

const maxTextBytes = 8 << 20

func (t *Target) tooLong() error {
	return fmt.Errorf("the %s would take more than %d MiB", t.language, maxTextBytes>>20)
}

// Translator writes a model under a buffering. The file and the search share its work.
type Translator struct {
	plan    func() *plan
	promela func() (*Translation, error)
}

// NewTranslator does nothing until it is asked.
func NewTranslator(m *Model, b Buffering) *Translator {
	planned := sync.OnceValue(func() *plan { return newPlan(m, b) })
	return &Translator{planned, sync.OnceValues(func() (*Translation, error) { return writePromela(planned()) })}
}

// Promela returns the translation that can be searched. The error says which limit it would break.
func (tr *Translator) Promela() (*Translation, error) { return tr.promela() }

// Text returns the model in a language. The error says which limit it would break.
func (tr *Translator) Text(t *Target) (string, error) {
	if t == Promela {
		translation, err := tr.promela()
		if err != nil {
			return "", err
		}
		return translation.Promela, nil
	}
	s := newSystem(tr.plan())
	if s == nil {
		return "", t.tooLong()
	}
	var l listing
	if t.print(&l, s); l.text.Len() > maxTextBytes {
		return "", t.tooLong()
	}
	return l.text.String(), nil
}

// titleStart follows the two characters that open the first comment, and a space.
const titleStart = "The MPI path model "

// IsTranslation reports whether a text starts as those of every target do.
func IsTranslation(text []byte) bool { return bytes.Index(text, []byte(titleStart)) == len("// ") }

func (p *plan) title() string {
	return fmt.Sprintf(titleStart+"%s, with %s buffering.", source.Printable(filepath.Base(p.model.Name)), p.buffering)
}
