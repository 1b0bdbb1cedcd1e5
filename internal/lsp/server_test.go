package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/chanopt/chanopt/internal/advise"
	"github.com/chanopt/chanopt/internal/rewrite"
)

func codeOf(err error) jsonrpc2.Code {
	var failure *jsonrpc2.Error
	if errors.As(err, &failure) {
		return failure.Code
	}
	return 0
}

func (c *client) sendFrame(body string) {
	c.t.Helper()
	if _, err := fmt.Fprintf(c.raw, "Content-Length: %d\r\n\r\n%s", len(body), body); err != nil {
		c.t.Fatal(err)
	}
}

func TestLifecycle(t *testing.T) {
	c := connect(t, &server{})
	equal(t, "too early", codeOf(c.try("textDocument/hover", object{}, nil)), jsonrpc2.ServerNotInitialized)
	c.initialize(nil).call("shutdown", nil, nil)
	equal(t, "too late", codeOf(c.try("textDocument/hover", object{}, nil)), jsonrpc2.InvalidRequest)
	c.notify("exit", nil)
	equal(t, "exit", receive(t, c.ended), nil)

	c = startQuiet(t)
	c.notify("exit", nil)
	equal(t, "exit with no shutdown", receive(t, c.ended), ErrNoShutdown)

	c = startQuiet(t)
	c.raw.Close()
	equal(t, "the end of the input", receive(t, c.ended), nil)
}

func TestAFailureDoesNotEndTheServer(t *testing.T) {
	c := connect(t, &server{suggest: func(_ context.Context, d *rewrite.Draft, _ advise.Options) (*advise.Advice, error) {
		if strings.Contains(d.Tree.Main.Text, "writer") {
			panic("in the background")
		}
		// With no Result, making the code action panics.
		return &advise.Advice{Alterations: []advise.Alteration{{Kind: advise.Shorten}}}, nil
	}}).initialize(nil)

	equal(t, "an unknown method", codeOf(c.try("textDocument/rename", object{}, nil)), jsonrpc2.MethodNotFound)
	equal(t, "bad parameters", codeOf(c.try("textDocument/hover", object{"position": "here"}, nil)), jsonrpc2.InvalidParams)
	c.sendFrame(`{"jsonrpc": "2.0", "method": `)
	c.sendFrame(`[1]`)
	c.notify("textDocument/didOpen", object{"textDocument": 1})
	equal(t, "a bad notification is logged", strings.Contains(receive(t, c.logged), "didOpen"), true)

	c.open("m.pml", roomyChannel+roomyUsers)
	equal(t, "a panic is logged", strings.Contains(receive(t, c.logged), "in the background"), true)
	c.change("m.pml", roomyChannel+"init { c!1; c?1 }")
	err := c.try("textDocument/codeAction", object{"textDocument": c.document("m.pml"), "range": span{}, "context": object{}}, nil)
	equal(t, "a panic in a request", codeOf(err), jsonrpc2.InternalError)

	equal(t, "it still answers", c.locations("textDocument/definition", "m.pml", "^c!1"), "m.pml:1:c")
}

// FuzzServer opens any text, edits it anywhere, asks everything there, and sends any frame.
func FuzzServer(f *testing.F) {
	f.Add(tour, "box.", uint8(12), uint8(2), `{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}}`)
	f.Add(roomyChannel+roomyUsers, "\r\n#define c", uint8(0), uint8(4), `{"jsonrpc":"2.0","id":"x","method":"textDocument/hover","params":null}`)
	f.Add("#define F(x) x##y\ninline f(a) { F(a)!1 }\ninit { f(]].", "/*", uint8(2), uint8(200), `{`)
	f.Add("chan c = [0] of {chan}; chan d\ninit { d_step { c!c }; d?[1]; end: if :: c?d :: else fi }", "", uint8(1), uint8(16), `null`)
	f.Fuzz(func(t *testing.T, text, typed string, line, column uint8, frame string) {
		// An include would read files of the machine that runs the test.
		if strings.Contains(text+typed, "include") && text != tour || frame == "" || strings.Contains(frame, "exit") || strings.Contains(frame, "shutdown") {
			t.Skip()
		}
		c, at := startQuiet(t), position{int(line), int(column)}
		c.write("h.h", "#define N 2\n")
		c.open("m.pml", text)
		for range 2 {
			for _, method := range []string{"hover", "definition", "references", "documentSymbol", "completion", "codeAction"} {
				c.call("textDocument/"+method, object{"textDocument": c.document("m.pml"), "position": at, "range": span{at, at}, "context": object{}}, nil)
			}
			c.edit("m.pml", "", object{"range": span{at, at}, "text": typed})
		}
		c.diagnostics("m.pml")
		c.sendFrame(frame)
		c.call("shutdown", nil, nil)
	})
}
