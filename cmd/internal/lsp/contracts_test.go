package lsp

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func framed(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`

func TestABadHeaderIsAnsweredAndTheNextMessageRead(t *testing.T) {
	for bad, said := range map[string]string{
		"garbage\r\n\r\n":                        "is no field",
		hello:                                    "a message starts with Content-Length",
		"\xef\xbb\xbf":                           "a message starts with Content-Length",
		"Content-Type: text/plain\r\n\r\n{}":     "it has no Content-Length",
		"Content-Length: ten\r\n\r\n{}":          "not a number",
		"Content-Length: -2\r\n\r\n{}":           "not a number",
		"Content-Length: 99999999999\r\n\r\n{}":  "not a number",
		"Content-Length: 2\r\n{}":                "an empty line",
		"Content-Length: 0\r\n\r\n":              `"error"`,
		"Content-Length: 5\r\n\r\n" + hello:      "bad header",
		"X: " + strings.Repeat("y", 9999) + "\n": "is no field",
		"Content-Type: application/vscode-jsonrpc; charset=utf-16\r\n\r\n{}": "only utf-8",
	} {
		var out strings.Builder
		err := Serve(t.Context(), strings.NewReader(bad+framed(hello)), &out, Options{})
		complaint, _, answered := strings.Cut(out.String(), "serverInfo")
		if err != nil || !answered || !strings.Contains(complaint, said) || !strings.Contains(complaint, `"id":null`) {
			t.Errorf("after %.60q: %v, %.400s", bad, err, &out)
		}
	}
	var out strings.Builder
	err := Serve(t.Context(), strings.NewReader("\r\ncontent-type: a/b; charset=UTF8\ncontent-length:75\n\n"+hello+framed(hello)[:30]), &out, Options{})
	equal(t, "a message that is cut short", err, errCutShort)
	equal(t, "a lax header is taken", strings.Contains(out.String(), "serverInfo") && !strings.Contains(out.String(), "error"), true)
}

func TestEveryAnswerIsWrittenBeforeTheEnd(t *testing.T) {
	// A long answer takes a while to encode, which is after its handler has returned.
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "bit b%d; ", i)
	}
	asking := framed(hello) +
		framed(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:m","version":1,"text":"`+text.String()+`"}}}`) +
		framed(`{"jsonrpc":"2.0","id":2,"method":"textDocument/documentSymbol","params":{"textDocument":{"uri":"untitled:m"}}}`)
	for _, ending := range []string{"", framed(`{"jsonrpc":"2.0","id":3,"method":"shutdown"}`) + framed(`{"jsonrpc":"2.0","method":"exit"}`)} {
		var out strings.Builder
		err := Serve(t.Context(), strings.NewReader(asking+ending), &out, Options{})
		if before, _, _ := strings.Cut(out.String(), `"id":3`); err != nil || !strings.Contains(before, `"name":"b299"`) {
			t.Errorf("with %q: %v, and the answer is late or lost", ending, err)
		}
	}
}

func TestTheServerEndsWithTheEditor(t *testing.T) {
	// Any process will do that lives until its input is closed.
	editor := exec.Command(os.Args[0], "lsp")
	input, err := editor.StdinPipe()
	if err != nil || editor.Start() != nil {
		t.Fatal(err)
	}
	byFlag := connect(t, &server{options: Options{Editor: editor.Process.Pid}}).initialize(nil)
	byRequest := connect(t, &server{})
	byRequest.call("initialize", object{"processId": editor.Process.Pid, "capabilities": object{}}, nil)
	input.Close()
	equal(t, "the editor's end", editor.Wait(), nil)
	elsewhere := connect(t, &server{options: Options{Editor: editor.Process.Pid}})
	equal(t, "by the flag", receive(t, byFlag.ended), ErrNoShutdown)
	equal(t, "by the request", receive(t, byRequest.ended), ErrNoShutdown)
	elsewhere.initialize(nil).call("shutdown", nil, nil)
}

func TestAnEditorIsSentOnlyWhatItCanTake(t *testing.T) {
	c := startAble(t, object{}, object{"suggestSeconds": 60})
	c.open("m.pml", "#define N 1\nmtype = { ping }; typedef T { bit b };\n"+roomyChannel+roomyUsers+"init { again: skip }\n")
	if text := c.hover("m.pml", "chan ^c"); strings.Contains(text, "`") || !strings.Contains(text, "proved bound 2") {
		t.Errorf("the hover is %q", text)
	}
	var entries []struct {
		Name, ContainerName string
		Kind                int
		Location            location
		Children            []object
	}
	c.call("textDocument/documentSymbol", c.at("m.pml", "^init"), &entries)
	containers := map[string]string{}
	for _, e := range entries {
		if containers[e.Name] = e.ContainerName; e.Location.URI != c.uri("m.pml") || e.Children != nil {
			t.Errorf("the outline has %+v", e)
		}
	}
	equal(t, "where the label is", containers["again"], "init")
	var items []struct{ Kind int }
	c.call("textDocument/completion", c.at("m.pml", "^skip"), &items)
	for _, e := range entries {
		items = append(items, struct{ Kind int }{e.Kind})
	}
	for _, item := range items {
		if item.Kind < 1 || item.Kind > 18 {
			t.Errorf("the kind %d is none of the protocol's first", item.Kind)
		}
	}
	equal(t, "actions that it could not apply", len(c.actions("m.pml", "chan ^c", true)), 0)

	c.change("m.pml", "byte x;\nbyte x;\n")
	if d := c.diagnostics("m.pml")[0]; d.RelatedInformation != nil || !strings.Contains(d.Message, "\nm.pml:1: ") {
		t.Errorf("the diagnostic is %+v", d)
	}
	equal(t, "other messages", len(c.others), 0)
}

func TestTheRewriteTakesTheFormThatTheEditorKnows(t *testing.T) {
	literals := object{"codeAction": everything()["textDocument"].(object)["codeAction"]}
	offered := func(can object, into any) *client {
		c := startAble(t, can, object{"suggestSeconds": 60})
		c.open("m.pml", roomyChannel+roomyUsers)
		at := c.find("m.pml", "chan ^c")
		var all []json.RawMessage
		c.call("textDocument/codeAction", object{"textDocument": c.document("m.pml"), "range": span{at, at}, "context": object{"only": []string{"quickfix"}}}, &all)
		if len(all) != 1 || json.Unmarshal(all[0], into) != nil {
			t.Fatalf("got %s", all)
		}
		return c
	}
	var plain struct{ Edit object }
	offered(object{"textDocument": literals}, &plain)
	equal(t, "an edit with no versions", len(plain.Edit) == 1 && plain.Edit["changes"] != nil, true)

	var bare command
	c := offered(object{"workspace": object{"applyEdit": true}}, &bare)
	c.call("workspace/executeCommand", bare, nil)
	c.sent("workspace/applyEdit", `"changes"`)

	var late struct{ Command command }
	c = offered(object{"textDocument": literals, "workspace": object{"applyEdit": true}}, &late)
	c.change("m.pml", "\n"+c.texts["m.pml"])
	if err := c.try("workspace/executeCommand", late.Command, nil); err == nil || !strings.Contains(err.Error(), "no rewrite") {
		t.Errorf("a stale rewrite gives %v", err)
	}
}
