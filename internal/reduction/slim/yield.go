package slim

import (
	"context"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// yield names a way out of an atomic and back. Spin ends the move at a jump whose label is outside (pangen1.c,
// huntele), and takes no step for the jump that stands there.
type yield struct{ prefix, number string }

func (y yield) out() string  { return y.prefix + "yield_" + y.number }
func (y yield) back() string { return y.prefix + "back_" + y.number }

// before is the text before a statement, and after that at the end of an option.
func (y yield) before() string { return "goto " + y.out() + "; " + y.back() + ": " }
func (y yield) after() string  { return "; goto " + y.out() }

// jumpTable is the text that goes before the first statement of a process.
func jumpTable(prefix string, yields []yield) string {
	if len(yields) == 0 {
		return ""
	}
	start := yield{prefix, "0"}.back()
	text := "goto " + start + "; /* a jump by way of these lets others run */ "
	for _, y := range yields {
		text += y.out() + ": goto " + y.back() + "; "
	}
	return text + start + ": "
}

// needlessYields returns a change for each proctype that Thread has left with yields which these movers can do without.
func (w *writer) needlessYields(ctx context.Context, movers *mobility) (changes []*change) {
	for _, t := range w.program.Proctypes {
		var yields, kept []yield
		sites := map[yield][]*site{}
		for _, s := range w.sites {
			if jump, is := s.uses[0].Stmt.(*ast.Goto); is && s.uses[0].owner == t && !w.setting.Keep.Proctype(t) {
				if prefix, number, ours := strings.Cut(jump.Label.Name, "yield_"); ours {
					y := yield{prefix, number}
					yields, sites[y] = appendNew(yields, y), append(sites[y], s)
				}
			}
		}
		var joined []*model.Edge
		var edits []rewrite.Edit
		for _, y := range yields {
			more := slices.Clone(joined)
			for _, s := range sites[y] {
				more = append(more, s.edges()...)
			}
			if movers.checkJoined(ctx, more) != nil {
				kept = append(kept, y)
				continue
			}
			for _, s := range sites[y] {
				at := s.Range
				if strings.HasPrefix(at.File.Text[at.Start:], y.before()) {
					at.End = at.Start + len(y.before())
				} else if strings.HasSuffix(at.File.Text[:at.End], y.after()) {
					at.Start = at.End - len(y.after())
				}
				edits = append(edits, rewrite.Replace(at, ""))
			}
			joined = more
		}
		if len(joined) == 0 {
			continue
		}
		first, table := sites[yields[0]][0], jumpTable(yields[0].prefix, yields)
		if start := strings.LastIndex(first.File.Text[:first.Start], table); start >= 0 {
			at := source.Range{File: first.File, Start: start, End: start + len(table)}
			changes = append(changes, &change{at: joined[0].Span, edits: append(edits, rewrite.Replace(at, jumpTable(yields[0].prefix, kept)))})
		}
	}
	return changes
}
