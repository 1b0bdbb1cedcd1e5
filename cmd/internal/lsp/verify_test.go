package lsp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

const (
	handing = "inline hand(v) {\n  c!v\n}\n"
	flawed  = `byte seen;
chan c = [1] of { byte };
#include "hand.h"
active proctype writer() { hand(3) }
active proctype reader() {
  c?seen;
  assert(seen < LIMIT);
  if :: seen > 5 -> seen = 0 :: else fi;
  c?_
}
ltl small { [] (seen < 9) }
ltl idle { [] (seen > 5 -> <> (seen == 1)) }
ltl constant { <> seen > 0 }
`
	// vast is too large to finish, in any reduced form.
	vast = `int a, b;
active proctype p() { do :: a = a * 5 + b + 1 :: b = b * 3 + a od }
ltl apart { [] (a != 123456789 || b != 987654321) }
`
)

type shownLens struct {
	Range   span
	Command command
}

func (c *client) lenses(name string) (all []shownLens) {
	c.t.Helper()
	c.call("textDocument/codeLens", object{"textDocument": c.document(name)}, &all)
	return all
}

// titles spells the lenses of a file, with their lines.
func (c *client) titles(name string) string {
	c.t.Helper()
	var all []string
	for _, l := range c.lenses(name) {
		all = append(all, fmt.Sprintf("%d:%s", l.Range.Start.Line+1, l.Command.Title))
	}
	return strings.Join(all, "|")
}

func (c *client) lens(title string) command {
	c.t.Helper()
	for _, l := range c.lenses("m.pml") {
		if strings.HasPrefix(l.Command.Title, title) {
			return l.Command
		}
	}
	c.t.Fatalf("no lens starts with %q: %s", title, c.titles("m.pml"))
	return command{}
}

func (c *client) click(title string) (verdicts string) {
	c.t.Helper()
	var all []struct{ Name, Verdict string }
	c.call("workspace/executeCommand", c.lens(title), &all)
	return fmt.Sprint(all)
}

// coded waits for a diagnostic with a code and a piece of text.
func (c *client) coded(name, code, piece string) (found diagnostic) {
	c.t.Helper()
	c.await(name, func(all []diagnostic) bool {
		i := slices.IndexFunc(all, func(d diagnostic) bool { return d.Code == code && strings.Contains(d.Message, piece) })
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	return found
}

func openFlawed(t *testing.T, can object) *client {
	c := startAble(t, can, object{"suggestSeconds": 0})
	c.write("hand.h", "\ufeff#define LIMIT 2\n"+handing)
	c.open("m.pml", flawed)
	return c
}

func TestALensVerifiesItsProperty(t *testing.T) {
	c := openFlawed(t, everything())
	equal(t, "lenses", c.titles("m.pml"), "1:Verify all|1:Verify deadlock|1:Verify assertions|11:Verify small|12:Verify idle|13:Verify constant")
	equal(t, "one", c.click("Verify small"), "[{small holds}]")
	c.sent("$/progress", `"title":"Verifying small"`)
	c.sent("$/progress", `"kind":"end"`)
	equal(t, "the lens tells it", strings.Contains(c.titles("m.pml"), "|11:small: holds ("), true)
	c.coded("m.pml", "verdict", "small holds, but Spin's search for it reports an error")
	unreached := c.coded("m.pml", "unreached", "seen = 0")
	equal(t, "it fades", fmt.Sprint(unreached.Tags), "[1]")

	equal(t, "all", c.click("Verify all"), "[{deadlock fails} {assertions fails} {small holds} {idle holds} {constant unknown}]")
	c.coded("m.pml", "verdict", "idle holds vacuously")
	c.coded("m.pml", "verdict", "constant is unknown")
	equal(t, "the deadlock", c.show(c.uri("m.pml"), c.coded("m.pml", "violation", "deadlock").Range), "m.pml:9:c?_")
	failed := c.coded("m.pml", "violation", "assertions fails: m.pml:7:3: ")
	first := failed.RelatedInformation[0]
	equal(t, "the assertion", failed.Range.Start.Line+1, 7)
	equal(t, "its first step", first.Location.URI, c.uri("hand.h"))
}

func TestNoVerdictOutlastsItsText(t *testing.T) {
	c := openFlawed(t, everything())
	changes := []func(){
		func() { c.change("m.pml", flawed+"\n") },
		func() { c.write("hand.h", "#define LIMIT 4\n"+handing) }, // of which the editor says nothing
		func() {
			c.notify("workspace/didChangeConfiguration", object{"settings": object{"chanopt": object{"lossy": true, "suggestSeconds": 0}}})
		},
	}
	for i, want := range []string{"fails", "fails", "holds"} {
		equal(t, "the verdict", c.click("Verify assertions"), "[{assertions "+want+"}]")
		changes[i]()
		c.lens("Verify assertions")
	}
	verify := c.lens("Verify all")
	c.change("m.pml", flawed+"init {")
	equal(t, "lenses of a broken model", c.titles("m.pml"), "")
	equal(t, "it is refused", strings.Contains(fmt.Sprint(c.try("workspace/executeCommand", verify, nil)), "no errors"), true)
}

func TestAWalkGoesThroughTheSource(t *testing.T) {
	c := openFlawed(t, everything())
	c.click("Verify deadlock")
	goes := func(name string, want string) {
		t.Helper()
		c.call("workspace/executeCommand", object{"command": name, "arguments": []object{{"uri": c.uri("m.pml"), "property": "deadlock"}}}, nil)
		var to struct {
			URI       string
			Selection span
		}
		equal(t, "the request", json.Unmarshal([]byte(c.sent("window/showDocument", "")), &to), nil)
		equal(t, name, c.show(to.URI, to.Selection), want)
	}
	goes("chanopt.walk", "hand.h:3:")
	c.coded("hand.h", "step", "step 1 of 4, writer:0: c!")
	c.coded("hand.h", "step", "in hand at m.pml:4")
	c.open("hand.h", strings.TrimPrefix(c.texts["hand.h"], "\ufeff"))
	equal(t, "lenses at the step", c.titles("hand.h"), "3:First|3:Previous|3:Next|3:Last|3:End the walk")
	goes("chanopt.previousStep", "hand.h:3:")
	goes("chanopt.nextStep", "m.pml:6:")
	c.coded("m.pml", "step", "seen = 3")
	goes("chanopt.lastStep", "m.pml:9:")
	c.coded("m.pml", "step", "at the end  [seen = 3]")
	goes("chanopt.previousStep", "m.pml:9:")
	c.coded("m.pml", "step", "reader:1 waits for ever at c?_  [c is empty")
	c.click("End the walk")
	c.await("m.pml", func(all []diagnostic) bool { return !has("step")(all) })
	equal(t, "a step with no walk", c.try("workspace/executeCommand", object{"command": "chanopt.nextStep"}, nil) != nil, true)
}

func TestAWalkTellsItsCycle(t *testing.T) {
	c := startQuiet(t)
	c.open("m.pml", "bit b, done;\ninit { do :: b = !b od }\nltl ends { <> done }")
	c.click("Verify ends")
	var told []string
	for _, note := range c.coded("m.pml", "violation", "ends").RelatedInformation {
		told = append(told, note.Message)
	}
	if all := strings.Join(told, "\n"); !strings.Contains(all, "(repeats forever), init:0: b = !b") || !strings.Contains(all, "back to step") {
		t.Error(all)
	}
}

func TestAVerificationCanBeCancelled(t *testing.T) {
	for how, cancel := range map[string]func(*client){
		"by its lens":     func(c *client) { c.click("Cancel verifying apart") },
		"by its progress": func(c *client) { c.notify("window/workDoneProgress/cancel", object{"token": 7}) },
		"by its request":  func(c *client) { c.notify("$/cancelRequest", object{"id": 3}) },
		"by an edit":      func(c *client) { c.change("m.pml", vast+"\n") },
		"by shutdown":     func(c *client) { c.call("shutdown", nil, nil) },
	} {
		c := startQuiet(t)
		c.open("m.pml", vast)
		verify, ended := c.lens("Verify apart"), make(chan error, 1)
		var verdicts []object
		go func() {
			ended <- c.try("workspace/executeCommand", object{"command": verify.Command, "arguments": verify.Arguments, "workDoneToken": 7}, &verdicts)
		}()
		c.sent("$/progress", `"cancellable":true`)
		if how == "by its lens" {
			c.sent("$/progress", " states, ")
		}
		cancel(c)
		c.sent("$/progress", "cancelled")
		want := map[string]jsonrpc2.Code{"by its request": -32800}[how]
		if err := receive(t, ended); codeOf(err) != want || len(verdicts) > 0 {
			t.Errorf("%s: got %v, %v", how, verdicts, err)
		}
		if how != "by shutdown" {
			c.lens("Verify apart")
		}
	}
}

func TestAVerificationKeepsToItsSettings(t *testing.T) {
	c := start(t, object{"suggestSeconds": 0, "verifySeconds": 0.05})
	c.open("m.pml", vast)
	c.click("Verify apart")
	c.coded("m.pml", "verdict", "raise the setting verifySeconds")

	const waits = "bit done; active proctype p() { do :: skip od } active proctype q() { done = 1\n- 0 } ltl ends { <> done }"
	for fair, want := range map[bool]string{false: "[{ends fails}]", true: "[{ends holds}]"} {
		c = start(t, object{"suggestSeconds": 0, "fair": fair, "explicitSemicolons": true})
		c.open("m.pml", strings.Replace(waits, "skip", "!done -> skip", 1))
		equal(t, "the verdict", c.click("Verify ends"), want)
	}
}

func TestAnEditorWithNoLensesVerifiesByActions(t *testing.T) {
	c := openFlawed(t, object{})
	run := func(title string) {
		t.Helper()
		var all []command
		c.call("textDocument/codeAction", object{"textDocument": c.document("m.pml"), "range": span{}, "context": object{}}, &all)
		i := slices.IndexFunc(all, func(c command) bool { return strings.HasPrefix(c.Title, title) })
		if i < 0 {
			t.Fatalf("no action starts with %q: %+v", title, all)
		}
		c.call("workspace/executeCommand", all[i], nil)
	}
	run("Verify assertions")
	equal(t, "the verdict", receive(t, c.others), message{"window/showMessage", `{"type":3,"message":"assertions: fails"}`})
	run("assertions: fails; walk")
	equal(t, "the step", strings.Contains(receive(t, c.others).params, "hand.h:3: step 1 of"), true)
	equal(t, "other messages", len(c.others), 0)
}
