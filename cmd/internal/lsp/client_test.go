package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"

	"github.com/chanopt/chanopt/internal/base/budget"
)

// The client has its own types and its own counting of columns, so that it checks the server's.
type (
	object   = map[string]any
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	location struct {
		URI   string
		Range span
	}
	diagnostic struct {
		Range              span
		Severity           int
		Code, Message      string
		Tags               []int
		RelatedInformation []struct {
			Location location
			Message  string
		}
	}
	message struct{ method, params string }
	command struct {
		Title     string   `json:"title"`
		Command   string   `json:"command"`
		Arguments []object `json:"arguments"`
	}
	published struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
	}
	outlineEntry struct {
		Name                  string
		Range, SelectionRange span
		Children              []outlineEntry
	}
	action struct {
		Title string
		Edit  struct {
			DocumentChanges []struct {
				TextDocument struct {
					URI     string
					Version *int
				}
				Edits []struct {
					Range   span
					NewText string
				}
			}
		}
	}
)

const patience = time.Minute

type client struct {
	t         testing.TB
	dir       string
	conn      jsonrpc2.Conn
	raw       io.WriteCloser
	ended     chan error
	published chan published
	logged    chan string
	others    chan message // all else that the server sends
	can       object
	shown     map[string]published
	texts     map[string]string
	versions  map[string]int
}

// everything is what a modern editor can do.
func everything() object {
	return object{
		"textDocument": object{
			"hover":              object{"contentFormat": []string{"markdown", "plaintext"}},
			"completion":         object{"completionItemKind": object{"valueSet": []int{1}}},
			"documentSymbol":     object{"hierarchicalDocumentSymbolSupport": true, "symbolKind": object{"valueSet": []int{1}}},
			"publishDiagnostics": object{"relatedInformation": true, "tagSupport": object{"valueSet": []int{1}}},
			"codeAction":         object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{}}}},
			"codeLens":           object{},
		},
		"workspace": object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true}, "codeLens": object{"refreshSupport": true}},
		"window":    object{"workDoneProgress": true, "showDocument": object{"support": true}},
	}
}

// startAble starts a server for an editor that has only these capabilities.
func startAble(t testing.TB, can, settings object) *client {
	c := connect(t, &server{suggest: shortenOnly})
	c.can = can
	return c.initialize(settings)
}

// sent waits for a message with this method and a piece of text, and returns its parameters.
func (c *client) sent(method, piece string) string {
	c.t.Helper()
	for {
		if m := receive(c.t, c.others); m.method == method && strings.Contains(m.params, piece) {
			return m.params
		}
	}
}

// connect starts a server on a pipe. The folder's name needs percent-encoding.
func connect(t testing.TB, s *server) *client {
	c := &client{
		t: t, dir: filepath.Join(t.TempDir(), "my modèls #1"), ended: make(chan error, 1),
		published: make(chan published, 1000), logged: make(chan string, 1000),
		others: make(chan message, 10000), can: everything(),
		shown: map[string]published{}, texts: map[string]string{}, versions: map[string]int{},
	}
	s.options.Limit = func(ctx context.Context, timeout time.Duration, bytes int64) (context.Context, func()) {
		return context.WithTimeout(budget.WithMemory(ctx, bytes), timeout)
	}
	fromServer, serverOut := io.Pipe()
	serverIn, toServer := io.Pipe()
	go func() { c.ended <- s.serve(context.Background(), serverIn, serverOut) }()
	t.Cleanup(func() { toServer.Close(); fromServer.Close() })
	c.raw, c.conn = toServer, jsonrpc2.NewConn(newStream(fromServer, toServer, func() {}))
	c.conn.Go(context.Background(), func(_ context.Context, r *jsonrpc2.Request) (any, error) {
		if r.Method() == "window/logMessage" {
			c.logged <- string(r.Params())
			return nil, nil
		}
		if r.Method() != "textDocument/publishDiagnostics" {
			c.others <- message{strings.Clone(r.Method()), string(r.Params())}
			return nil, nil
		}
		var p published
		err := json.Unmarshal(r.Params(), &p)
		c.published <- p
		return nil, err
	})
	return c
}

func start(t testing.TB, settings object) *client {
	return connect(t, &server{suggest: recommend}).initialize(settings)
}

// startQuiet starts a server that does not suggest.
func startQuiet(t testing.TB) *client { return start(t, object{"suggestSeconds": 0}) }

func (c *client) initialize(settings object) *client {
	c.call("initialize", object{"rootUri": c.uri(""), "capabilities": c.can, "initializationOptions": settings}, nil)
	c.notify("initialized", object{})
	return c
}

func (c *client) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(c.dir, name))}).String()
}

func (c *client) try(method string, params, result any) error {
	ctx, stop := context.WithTimeout(context.Background(), patience)
	defer stop()
	var raw jsonrpc2.RawMessage
	if _, err := c.conn.Call(ctx, method, params, &raw); err != nil || result == nil || len(raw) == 0 {
		return err
	}
	return json.Unmarshal(raw, result)
}

func (c *client) call(method string, params, result any) {
	c.t.Helper()
	if err := c.try(method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

func (c *client) notify(method string, params any) {
	c.t.Helper()
	if err := c.conn.Notify(context.Background(), method, params); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

func (c *client) write(name, text string) {
	c.t.Helper()
	path := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		c.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
	if c.versions[name] == 0 {
		c.texts[name] = text
	}
}

func (c *client) document(name string) object { return object{"uri": c.uri(name)} }

func (c *client) open(name, text string) {
	c.texts[name] = text
	c.versions[name]++
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": c.uri(name), "languageId": "promela", "version": c.versions[name], "text": text}})
}

func (c *client) change(name, text string) { c.edit(name, text, object{"text": text}) }

func (c *client) edit(name, result string, change object) {
	c.texts[name] = result
	c.versions[name]++
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uri(name), "version": c.versions[name]}, "contentChanges": []object{change}})
}

func (c *client) save(name string) {
	c.write(name, c.texts[name])
	c.notify("textDocument/didSave", object{"textDocument": c.document(name)})
}

func (c *client) close(name string) {
	c.versions[name] = 0
	c.notify("textDocument/didClose", object{"textDocument": c.document(name)})
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

// await returns the diagnostics of a file's latest version, once they meet a condition.
func (c *client) await(name string, wanted func([]diagnostic) bool) []diagnostic {
	c.t.Helper()
	for {
		if p, known := c.shown[c.uri(name)]; known && p.Version == c.versions[name] && wanted(p.Diagnostics) {
			return p.Diagnostics
		}
		select {
		case p := <-c.published:
			c.shown[p.URI] = p
		case <-time.After(patience):
			c.t.Fatalf("%s still has %+v", name, c.shown[c.uri(name)])
		}
	}
}

func (c *client) diagnostics(name string) []diagnostic {
	c.t.Helper()
	return c.await(name, func([]diagnostic) bool { return true })
}

func has(code string) func([]diagnostic) bool {
	return func(all []diagnostic) bool {
		return slices.ContainsFunc(all, func(d diagnostic) bool { return d.Code == code })
	}
}

func none(all []diagnostic) bool { return len(all) == 0 }

// find returns the place of the ^ in a piece of a file.
func (c *client) find(name, marked string) position {
	c.t.Helper()
	i := strings.Index(c.texts[name], strings.Replace(marked, "^", "", 1))
	if i < 0 {
		c.t.Fatalf("%s has no %q", name, marked)
	}
	lines := strings.Split(c.texts[name][:i+strings.Index(marked, "^")], "\n")
	return position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}
}

func (c *client) at(name, marked string) object {
	return object{"textDocument": c.document(name), "position": c.find(name, marked), "context": object{"includeDeclaration": true}}
}

func offsetIn(text string, p position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

// show spells a range as its file, its line from 1 and its text.
func (c *client) show(uri string, r span) string {
	for name, text := range c.texts {
		if c.uri(name) == uri {
			return fmt.Sprintf("%s:%d:%s", name, r.Start.Line+1, text[offsetIn(text, r.Start):offsetIn(text, r.End)])
		}
	}
	return uri
}

func (c *client) locations(method, name, marked string) string {
	c.t.Helper()
	var found []location
	c.call(method, c.at(name, marked), &found)
	var shown []string
	for _, l := range found {
		shown = append(shown, c.show(l.URI, l.Range))
	}
	return strings.Join(shown, " ")
}

func (c *client) hover(name, marked string) string {
	c.t.Helper()
	var h struct{ Contents struct{ Value string } }
	c.call("textDocument/hover", c.at(name, marked), &h)
	return h.Contents.Value
}

// actions asks as an editor does when the cursor moves, or with invoked as a user does.
func (c *client) actions(name, marked string, invoked bool) (found []action) {
	c.t.Helper()
	at, trigger := c.find(name, marked), map[bool]int{true: 1, false: 2}[invoked]
	c.call("textDocument/codeAction", object{
		"textDocument": c.document(name), "range": span{at, at}, "context": object{"diagnostics": []object{}, "triggerKind": trigger},
	}, &found)
	return found
}

// applied returns a file's text after an action.
func (c *client) applied(a action, name string) string {
	text := c.texts[name]
	for _, change := range a.Edit.DocumentChanges {
		for _, e := range slices.Backward(change.Edits) {
			if change.TextDocument.URI == c.uri(name) {
				text = text[:offsetIn(c.texts[name], e.Range.Start)] + e.NewText + text[offsetIn(c.texts[name], e.Range.End):]
			}
		}
	}
	return text
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
