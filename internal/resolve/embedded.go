package resolve

import (
	"strings"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

// embed records a piece of C. Its guard is C too, so it is kept, in brackets before the code.
func (r *resolver) embed(keyword, guard, code string, span source.Span) {
	if guard != "" {
		code = "[" + guard + "] " + code
	}
	r.program.EmbeddedC = append(r.program.EmbeddedC, model.CFragment{Keyword: keyword, Code: code, Span: span})
}

func (r *resolver) embedCode(c *ast.CCode) {
	keyword := "c_code"
	if c.Decl {
		keyword = "c_decl"
	}
	r.embed(keyword, c.Guard, c.Text, c.Span())
}

func (r *resolver) embedState(c *ast.CState) {
	keyword := "c_state"
	if c.Track {
		keyword = "c_track"
	}
	r.embed(keyword, "", `"`+strings.Join(c.Args, `" "`)+`"`, c.Span())
}
