package parser_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chanopt/chanopt/parser"
)

func TestErrorHasItsPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.pml")
	if err := os.WriteFile(path, []byte("\n/* é */ byte 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(path, parser.Options{})
	first, ok := errors.AsType[*parser.Error](err)
	if file != nil || !ok || first.At != (parser.Position{File: path, Line: 2, Column: 14}) {
		t.Errorf("got %v and %v", file, err)
	}
}

func TestParsesDoNotShareState(t *testing.T) {
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			src, valid := "T t; init { f() }", i%2 == 0
			if valid {
				src = "typedef T {bit b}; inline f() {skip} " + src
			}
			for range 20 {
				if _, err := parser.Parse("m.pml", []byte(src), parser.Options{}); (err == nil) != valid {
					t.Errorf("%s: %v", src, err)
				}
			}
		})
	}
	group.Wait()
}
