package rewrite

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/source"
)

func TestNoEditRenamesAProperty(t *testing.T) {
	tree, program, err := load.Text("m.pml", "init { progress: skip } ltl progress { true }", load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	label := source.Range{File: tree.Main, Start: len("init { "), End: len("init { progress:")}
	if _, err := NewDraft(tree, program, load.Options{}).Apply([]Edit{Replace(label, "")}); err == nil || !strings.Contains(err.Error(), "another property") {
		t.Errorf("got %v", err)
	}
}
