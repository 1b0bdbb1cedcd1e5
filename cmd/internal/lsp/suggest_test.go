package lsp

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

const (
	roomyChannel = "/* 😀 */ chan c = [8] of { byte };\n"
	roomyUsers   = "active proctype writer() {\n  c!1;\n  c!2\n}\nactive proctype reader() {\n  c?1;\n  c?2\n}\n"
)

func hasSuggestion(all []diagnostic) bool { return has("shorten")(all) || has("rendezvous")(all) }

func TestTheCodeActionAppliesTheRewrite(t *testing.T) {
	c := start(t, object{"suggestSeconds": 60})
	c.open("m.pml", "")
	c.change("m.pml", strings.ReplaceAll(roomyChannel+roomyUsers, "\n", "\r\n"))
	equal(t, "suggestions before the save", hasSuggestion(c.diagnostics("m.pml")), false)
	c.save("m.pml")
	c.await("m.pml", hasSuggestion)
	equal(t, "actions on another line", len(c.actions("m.pml", "^active", true)), 0)
	actions := c.actions("m.pml", "chan ^c", false)
	if len(actions) != 1 {
		t.Fatalf("got %+v", actions)
	}
	equal(t, "version", *actions[0].Edit.DocumentChanges[0].TextDocument.Version, 2)

	after := c.applied(actions[0], "m.pml")
	if !strings.HasPrefix(after, "/* 😀 */ chan c = [") || strings.Contains(after, "[8]") || strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		t.Errorf("the rewrite is %q", after)
	}
	c.change("m.pml", after)
	equal(t, "findings after the rewrite", c.findings("m.pml"), "")
}

func TestAStaleEditIsNeverOffered(t *testing.T) {
	c := start(t, object{"suggestSeconds": 60})
	c.write("h.h", "#define SLOTS 8\n")
	c.open("m.pml", "#include \"h.h\"\nchan c = [SLOTS] of { byte };\n"+roomyUsers)
	c.await("m.pml", hasSuggestion)
	actions := c.actions("m.pml", "chan ^c", false)
	if len(actions) != 1 || len(actions[0].Edit.DocumentChanges) != 1 || strings.Contains(c.applied(actions[0], "m.pml"), "[SLOTS]") {
		t.Fatalf("got %+v", actions)
	}
	c.write("h.h", "#define SLOTS 9\n")
	equal(t, "actions after a change on disk", len(c.actions("m.pml", "chan ^c", false)), 0)

	c.save("m.pml")
	c.await("m.pml", func(all []diagnostic) bool {
		return slices.ContainsFunc(all, func(d diagnostic) bool { return hasSuggestion([]diagnostic{d}) && strings.Contains(d.Message, "9") })
	})
	c.change("m.pml", "\n"+c.texts["m.pml"])
	equal(t, "actions after an edit", len(c.actions("m.pml", "chan ^c", false)), 0)
	c.await("m.pml", func(all []diagnostic) bool { return !hasSuggestion(all) })
	equal(t, "actions that the user asks for", len(c.actions("m.pml", "chan ^c", true)), 1)
}

func TestTheCodeActionLeavesIncludedFilesAloneAndGuardsSettings(t *testing.T) {
	c := start(t, object{"suggestSeconds": 60, "defines": []string{"N=8"}})
	c.write("h.h", "chan shared = [8] of { byte };\nactive proctype loop() { shared!1; shared?_ }\n")
	c.open("m.pml", "#include \"h.h\"\nchan c = [N] of { byte };\n"+roomyUsers)
	actions := c.actions("m.pml", "chan ^c", true)
	if len(actions) != 1 || len(actions[0].Edit.DocumentChanges) != 1 || !strings.HasSuffix(actions[0].Title, "included files are left alone") {
		t.Fatalf("got %+v", actions)
	}
	if after := c.applied(actions[0], "m.pml"); !strings.HasPrefix(after, "#if N != 8\n#error") || strings.Contains(after, "[N]") {
		t.Errorf("the rewrite is %q", after)
	}
	for _, action := range c.actions("h.h", "chan ^shared", true) {
		equal(t, "the header after an action in it", c.applied(action, "h.h"), c.texts["h.h"])
	}
}

func TestTheNextEditCancelsSuggest(t *testing.T) {
	started, ended := make(chan bool, 1), make(chan error, 1)
	c := connect(t, &server{suggest: func(ctx context.Context, _ *ast.File, _ suggest.Options) (*result.Advice, error) {
		_, limited := ctx.Deadline()
		started <- limited
		<-ctx.Done()
		ended <- ctx.Err()
		return &result.Advice{}, nil
	}}).initialize(object{"suggestSeconds": 600})
	c.open("m.pml", roomyChannel+roomyUsers)
	equal(t, "it has a deadline", receive(t, started), true)
	equal(t, "hover meanwhile", strings.Contains(c.hover("m.pml", "chan ^c"), "proved bound 2"), true)
	c.change("m.pml", roomyChannel+roomyUsers+"\n")
	equal(t, "how it ended", receive(t, ended), context.Canceled)
}

func TestTheCodeActionDiscardsNothing(t *testing.T) {
	c := start(t, object{"suggestSeconds": 60})
	c.open("m.pml", roomyChannel+roomyUsers+"byte noise;\nactive proctype noisy() { do :: noise = (noise + 1) % 50; printf(\"%d\", noise) od }\n")
	c.await("m.pml", func(all []diagnostic) bool {
		return slices.ContainsFunc(all, func(d diagnostic) bool { return strings.Contains(d.Message, "only `chanopt suggest -o` makes it") })
	})
	actions := c.actions("m.pml", "chan ^c", false)
	if len(actions) != 1 {
		t.Fatalf("got %+v", actions)
	}
	if after := c.applied(actions[0], "m.pml"); strings.Count(after, "noise = ") != 1 || !strings.Contains(after, "printf") {
		t.Errorf("the rewrite is %q", after)
	}
}
