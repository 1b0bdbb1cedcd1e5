package lint

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

var misplacedLabelRule = &rule{
	id: "misplaced-label", severity: Warning, needs: ofProgram, check: checkMisplacedLabel,
	summary: "A label does not mark the state that it seems to",
	doc: "An `end` label marks one state, and not the statements inside or after it: where a process never waits, as at the head " +
		"of a `for`, it does nothing. A `goto` to the label of a `for` does not start the count again.",
	problem: `
chan jobs = [0] of { byte };
active proctype client() { jobs!1 }
active proctype server() { byte i; end: for (i : 1 .. 3) { jobs?_ } }`,
	cure: `
chan jobs = [0] of { byte };
active proctype client() { jobs!1 }
active proctype server() { byte i; for (i : 1 .. 3) { end: jobs?_ } }`,
}

func checkMisplacedLabel(p *pass) {
	// A label that is named may be there for that alone.
	named := map[string]bool{}
	inspect(p.tree, func(r *ast.RemoteLabel) { named[r.Label.Name] = true })
	inspect(p.tree, func(g *ast.Goto) { named[g.Label.Name] = true })
	for _, t := range p.program.Proctypes {
		for _, label := range t.Labels {
			if !strings.HasPrefix(label.Name, "end") || label.Location == nil || t.Provided != nil || named[label.Name] {
				continue
			}
			if wait := firstUnmarkedWait(label.Location); wait != nil {
				p.reportError(Warning, source.Errorf(label.Span, "the label `%s` marks a state where `%s` never waits; to let it end at `%s`, put the label there",
					label.Name, t.Name, wait.Text).Note(wait.Span, "it can wait here"))
			}
		}
	}
	inspect(p.tree, p.checkJumpsToLoops)
}

// firstUnmarkedWait returns a statement with no end label at which a process can first wait, unless it can where it starts.
func firstUnmarkedWait(start *model.Location) *model.Edge {
	queue, seen := []*model.Location{start}, map[*model.Location]bool{start: true}
	for ; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; canWait(at) {
			if !at.End && !at.Edges[0].InDStep {
				return at.Edges[0]
			}
			continue
		}
		for _, e := range queue[0].Edges {
			if !seen[e.To] {
				seen[e.To], queue = true, append(queue, e.To)
			}
		}
	}
	return nil
}

// checkJumpsToLoops reports each goto to the label of a for, which Spin puts after the first assignment.
func (p *pass) checkJumpsToLoops(proc *ast.Proc) {
	var loops []*ast.Labeled
	var jumps []*ast.Goto
	ast.Inspect(proc, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Labeled:
			if _, isLoop := n.Stmt.(*ast.For); isLoop {
				loops = append(loops, n)
			}
		case *ast.Goto:
			jumps = append(jumps, n)
		}
		return true
	})
	for _, jump := range jumps {
		if slices.ContainsFunc(loops, func(l *ast.Labeled) bool { return l.Label.Name == jump.Label.Name }) {
			p.report(jump.Span(), "this goes on with the count of the `for` at the label `%s`, and does not start it again; for that, write `%[1]s: skip;` before the loop", jump.Label.Name)
		}
	}
}
