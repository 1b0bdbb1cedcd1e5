package lsp

import (
	"context"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

// A step of a script is five bytes: what to do and to which file, and then the two ends of a range.
const (
	stepAsk = 2 * iota
	stepType
	stepDelete
	stepSave
	stepToggle
	stepConfigure
	stepFix
	stepKinds

	inHeader = 1
	maxSteps = 6
)

// FuzzServer opens any model with any header, follows a script of edits and requests, and then sends
// any frame. At first nearly every input reaches new code, and Go would spend a minute on minimising
// each, so begin with -fuzzminimizetime 0s.
func FuzzServer(f *testing.F) {
	const roomy = "#include \"h.h\"\n" + roomyUsers
	f.Add(tour, "#define N 2 /* caf\xe9 */\n", "box.", []byte{stepAsk, 6, 10, 6, 10, stepAsk, 10, 8, 10, 8, stepType, 12, 2, 12, 2, stepAsk, 12, 6, 12, 6},
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}}`)
	f.Add(roomy, roomyChannel, "N=2", []byte{stepToggle + inHeader, 0, 0, 0, 0, stepConfigure, 1, 0, 0, 0, stepFix + inHeader, 0, 15, 0, 15},
		`{"jsonrpc":"2.0","id":"x","method":"textDocument/hover","params":{"textDocument":{"uri":"MODEL"},"position":{"line":2,"character":2}}}`)
	f.Add(roomyChannel+roomyUsers, "", "\r\n#define c", []byte{stepType, 0, 4, 1, 0, stepSave, 0, 0, 0, 0, stepDelete, 1, 0, 2, 1},
		`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"MODEL","version":9},"contentChanges":[{"text":"init{}"}]}}`)
	f.Add("#define F(x) x##y\ninline f(a) { F(a)!1 }\ninit { f(]].", "", "/*", []byte{stepAsk, 2, 200, 0, 0, stepType, 1, 3, 1, 3, stepAsk, 1, 16, 1, 16}, `{`)
	f.Add("chan c = [0] of {chan}; chan d\ninit { d_step { c!c }; d?[1]; end: if :: c?d :: else fi }", "", "", []byte{stepAsk, 1, 16, 1, 16},
		`{"jsonrpc":"2.0","method":"workspace/didChangeConfiguration","params":{"settings":{"chanopt":{"fair":true,"defines":["c=d"]}}}}`)
	f.Add("#include \"h.h\"\rinit { a[0]++ }", "\xff\xfeb\x00y\x00t\x00e\x00 \x00a\x00", "😀", []byte{stepAsk, 1, 7, 1, 7, stepToggle, 0, 0, 0, 0},
		"Content-Length: 2\r\n\r\n{}")
	f.Fuzz(func(t *testing.T, text, header, typed string, script []byte, frame string) {
		if !staysInFolder(text) || !staysInFolder(header) {
			t.Skip()
		}
		c := connect(t, &server{suggest: shortenOnly}).initialize(object{"suggestSeconds": 0})
		c.write("h.h", header)
		c.open("m.pml", strings.ToValidUTF8(text, "?"))
		c.settle()
		for step := range slices.Chunk(script[:min(len(script)/5, maxSteps)*5], 5) {
			c.follow(step, strings.ToValidUTF8(typed, "?"))
			c.settle()
		}
		if frame = strings.ReplaceAll(frame, "MODEL", c.uri("m.pml")); c.maySend(frame) {
			c.sendFrame(frame)
			c.settle()
		}
		c.call("shutdown", nil, nil)
		// The bytes may say exit, and the server then reads no more of them.
		go func() {
			_, _ = io.WriteString(c.raw, frame)
			c.raw.Close()
		}()
		_ = receive(t, c.ended)
	})
}

// shortenOnly is enough for a code action, and leaves the fuzzer's time to the server.
func shortenOnly(ctx context.Context, d *ast.File, o suggest.Options) (*result.Advice, error) {
	o.Only = []suggest.Kind{suggest.Shorten}
	return recommend(ctx, d, o)
}

func (c *client) follow(step []byte, typed string) {
	name := [...]string{"m.pml", "h.h"}[step[0]%2]
	r := span{position{int(step[1]), int(step[2])}, position{int(step[3]), int(step[4])}}
	isOpen, text := c.versions[name] > 0, strings.ToValidUTF8(c.texts[name], "?")
	switch kind := step[0] % stepKinds &^ inHeader; {
	case kind == stepAsk:
		c.askEverything(name, r)
	case kind == stepToggle && isOpen:
		c.close(name)
	case kind == stepConfigure:
		settings := object{"defines": []string{typed}, "fair": step[1]&1 != 0, "lossy": step[1]&2 != 0, "suggestSeconds": 0}
		if staysInFolder(typed) {
			c.notify("workspace/didChangeConfiguration", object{"settings": object{"chanopt": settings}})
		}
	case kind == stepFix:
		c.notify("workspace/didChangeConfiguration", object{"settings": object{"chanopt": object{"suggestSeconds": 0.2}}})
		c.call("textDocument/codeAction", object{"textDocument": c.document(name), "range": r, "context": object{}}, nil)
		c.notify("workspace/didChangeConfiguration", object{"settings": object{"chanopt": object{"suggestSeconds": 0}}})
	case !isOpen:
		if staysInFolder(text) {
			c.open(name, text)
		}
	case kind == stepSave:
		c.save(name)
	case kind == stepDelete:
		c.replace(name, r, "")
	default:
		c.replace(name, r, typed)
	}
}

// askEverything checks that each place in an answer is a range, and that an outline nests as editors demand.
func (c *client) askEverything(name string, r span) {
	params := object{"textDocument": c.document(name), "position": r.Start, "range": r, "context": object{"includeDeclaration": true}}
	for _, method := range []string{"hover", "completion", "codeAction", "codeLens"} {
		c.call("textDocument/"+method, params, nil)
	}
	for _, method := range []string{"definition", "references"} {
		var found []location
		c.call("textDocument/"+method, params, &found)
		for _, l := range found {
			if !inOrder(l.Range.Start, l.Range.End) || l.URI != c.uri("m.pml") && l.URI != c.uri("h.h") {
				c.t.Errorf("%s gives %+v", method, l)
			}
		}
	}
	var outline []outlineEntry
	c.call("textDocument/documentSymbol", params, &outline)
	for i := 0; i < len(outline); i++ {
		e := outline[i]
		if strings.TrimSpace(e.Name) == "" || !inOrder(e.Range.Start, e.SelectionRange.Start, e.SelectionRange.End, e.Range.End) {
			c.t.Errorf("the outline has %+v", e)
		}
		outline = append(outline, e.Children...)
	}
}

func inOrder(positions ...position) bool {
	return slices.IsSortedFunc(positions, func(a, b position) int {
		return slices.Compare([]int{a.Line, a.Character}, []int{b.Line, b.Character})
	})
}

// replace sends a change to a range, and checks what the server makes of it.
func (c *client) replace(name string, r span, typed string) {
	text := c.texts[name]
	if strings.ContainsAny(text+typed, "\r\ufeff\x1a") {
		return // the server keeps the meaning of these, and not their bytes
	}
	start := clampedOffset(text, r.Start)
	want := text[:start] + typed + text[max(start, clampedOffset(text, r.End)):]
	convert := func(p position) protocol.Position {
		return protocol.Position{Line: uint32(p.Line), Character: uint32(p.Character)}
	}
	change := &protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: convert(r.Start), End: convert(r.End)}, Text: typed}
	if got := string(changed([]byte(text), change)); got != want {
		c.t.Fatalf("%q in place of %v of %q gives %q, want %q", typed, r, text, got, want)
	}
	if staysInFolder(want) {
		c.edit(name, want, object{"range": r, "text": typed})
	}
}

var lineWithEnd = regexp.MustCompile(`([^\r\n]*)(?:\r\n|\r|\n|$)`)

// clampedOffset reads a position as the protocol does: past the end of a line or of the text is that end.
func clampedOffset(text string, p position) int {
	lines := lineWithEnd.FindAllStringSubmatchIndex(text, -1)
	if p.Line >= len(lines) {
		return len(text)
	}
	start, end := lines[p.Line][2], lines[p.Line][3]
	for len(utf16.Encode([]rune(text[start:end]))) > p.Character {
		_, size := utf8.DecodeLastRuneInString(text[start:end])
		end -= size
	}
	return end
}

// settle waits until the server has analysed all that was sent, so that the same input takes the same
// paths. The server survives a panic, which shows only in its log.
func (c *client) settle() {
	c.t.Helper()
	c.call("textDocument/definition", object{"textDocument": c.document("none.pml"), "position": position{}}, nil)
	for len(c.logged) > 0 {
		if message := <-c.logged; strings.Contains(message, "goroutine ") {
			c.t.Fatal(message)
		}
	}
}

var (
	ownInclude = regexp.MustCompile(`#include "(h\.h|m\.pml)"`)
	nonLetters = regexp.MustCompile(`[^a-z]+`)
)

// staysInFolder reports whether a text surely includes no file but the fuzzer's two, in any encoding
// and however its lines are joined.
func staysInFolder(text string) bool {
	return !strings.Contains(nonLetters.ReplaceAllString(ownInclude.ReplaceAllString(text, ""), ""), "include")
}

// maySend reports whether a frame leaves the conversation going, and leads the server to no other file.
func (c *client) maySend(frame string) bool {
	message, _ := jsonrpc2.DecodeMessage([]byte(frame))
	if call, ok := message.(*jsonrpc2.Call); ok {
		if _, numbered := call.ID().Number(); numbered {
			return false // the client would take the answer for one of its own
		}
	}
	request, ok := message.(jsonrpc2.RequestMessage)
	if !ok {
		return frame != ""
	}
	switch request.Method() {
	case "exit", "shutdown":
		return false
	case "workspace/didChangeConfiguration":
		var params protocol.DidChangeConfigurationParams
		var sections map[string]json.RawMessage
		var given settings
		_ = protocol.Unmarshal(request.Params(), &params)
		_ = json.Unmarshal(params.Settings, &sections)
		_ = json.Unmarshal(sections["chanopt"], &given)
		return len(given.IncludeDirs) == 0 && staysInFolder(strings.Join(given.Defines, ""))
	case "textDocument/didOpen":
		var params protocol.DidOpenTextDocumentParams
		err := protocol.Unmarshal(request.Params(), &params)
		return err != nil || c.isModel(string(params.TextDocument.URI)) && staysInFolder(params.TextDocument.Text)
	case "textDocument/didChange":
		var params protocol.DidChangeTextDocumentParams
		err := protocol.Unmarshal(request.Params(), &params)
		text := []byte(c.texts["m.pml"])
		for _, change := range params.ContentChanges {
			text = changed(text, change)
		}
		return err != nil || c.isModel(string(params.TextDocument.URI)) && staysInFolder(string(text))
	}
	var params protocol.DidCloseTextDocumentParams // a document, and nothing else
	err := protocol.Unmarshal(request.Params(), &params)
	return !strings.HasPrefix(request.Method(), "textDocument/") || err != nil || c.isModel(string(params.TextDocument.URI))
}

func (c *client) isModel(uri string) bool { return uri == c.uri("m.pml") }
