package gains

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ModelsIn returns a file itself, and for a folder those that its models.tsv lists, or else its .pml files.
func ModelsIn(path string) ([]string, error) {
	var paths []string
	if table, err := os.ReadFile(filepath.Join(path, "models.tsv")); err == nil {
		for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
			name, _, _ := strings.Cut(line, "\t")
			paths = append(paths, filepath.Join(path, name))
		}
		return paths, nil
	}
	err := filepath.WalkDir(path, func(found string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (found == path || filepath.Ext(found) == ".pml") {
			paths = append(paths, found)
		}
		return err
	})
	return paths, err
}
