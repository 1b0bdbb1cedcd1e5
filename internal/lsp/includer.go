package lsp

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/chanopt/chanopt/internal/source"
)

// The search for an includer reads a few small files, and never a whole tree.
const (
	maxCandidates    = 200 // in each folder
	maxCandidateSize = 256 << 10
	maxIncluders     = 8
)

var includeDirective = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`)

// findIncluder returns the outermost file that includes the one at path, looking in its folder
// and the one above, or "". A header makes sense only as a part of that model.
func findIncluder(path string) string {
	chain := []string{path}
	for len(chain) <= maxIncluders {
		outer := directIncluder(chain[len(chain)-1])
		if outer == "" || slices.Contains(chain, outer) {
			break
		}
		chain = append(chain, outer)
	}
	if len(chain) == 1 {
		return ""
	}
	return chain[len(chain)-1]
}

func directIncluder(path string) string {
	folder := filepath.Dir(path)
	for _, dir := range []string{folder, filepath.Dir(folder)} {
		entries, _ := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.Type().IsRegular() || !isPromela(e.Name()) })
		for _, entry := range entries[:min(len(entries), maxCandidates)] {
			candidate := filepath.Join(dir, entry.Name())
			if info, err := entry.Info(); err == nil && info.Size() <= maxCandidateSize && includes(candidate, path) {
				return candidate
			}
		}
	}
	return ""
}

func isPromela(name string) bool {
	return slices.Contains([]string{".pml", ".prom", ".promela", ".pr", ".h"}, filepath.Ext(name))
}

func includes(candidate, path string) bool {
	text, _ := os.ReadFile(candidate)
	return slices.ContainsFunc(includeDirective.FindAllStringSubmatch(source.NewFile(candidate, text).Text, -1), func(match []string) bool {
		return filepath.Join(filepath.Dir(candidate), match[1]) == path
	})
}
