package public_test

import (
	"go/build"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/testenv"
)

// TestImportsPointDown holds the packages against the table of layers in the manual.
func TestImportsPointDown(t *testing.T) {
	depth := layers(t)
	folders, err := os.ReadDir(testenv.Testdata("..", "internal"))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if _, listed := depth[folder.Name()]; !listed {
			t.Errorf("the table lacks %s", folder.Name())
		}
	}
	for name := range depth {
		if name == "tools" {
			continue // it holds only commands
		}
		p, err := build.ImportDir(testenv.Testdata("..", "internal", name), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range p.Imports {
			_, inner, isOurs := strings.Cut(path, "chanopt/internal/")
			if imported, _, _ := strings.Cut(inner, "/"); isOurs && depth[imported] < depth[name] {
				t.Errorf("%s imports %s, of a layer above it", name, imported)
			}
		}
	}
}

// layers numbers each package by its layer, from the top.
func layers(t *testing.T) map[string]int {
	t.Helper()
	page, err := os.ReadFile(testenv.Testdata("..", "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.ReplaceAll(string(page), "\r", ""), "\n")
	lines = lines[slices.Index(lines, "| layer | package | job |")+2:]
	depth, layer, quoted := map[string]int{}, 0, regexp.MustCompile("`(\\w+)`")
	for _, row := range lines[:slices.Index(lines, "")] {
		cells := strings.Split(row, "|")
		if strings.TrimSpace(cells[1]) != "" {
			layer++
		}
		for _, name := range quoted.FindAllStringSubmatch(cells[2], -1) {
			depth[name[1]] = layer
		}
	}
	return depth
}
