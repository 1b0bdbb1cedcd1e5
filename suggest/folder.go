package suggest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/internal/text/save"
	"github.com/chanopt/chanopt/internal/text/source"
)

// WriteFolder writes each of [Set.Models], and then an index with Spin's command for each property,
// all or none, and returns their paths in that order. It makes the folder if there is none. It replaces
// only what it has written there for this model, unchanged since, and takes other names beside any other file.
func (s *Set) WriteFolder(path string) (paths []string, err error) {
	set := result.Of(s)
	f := &folder{path: path, inputs: set.All.Model.Paths(), model: source.Printable(filepath.Base(set.All.Model.Name()))}
	index := f.findIndex()
	var files []save.Content
	for _, m := range set.Models {
		text, err := m.Text()
		if err != nil {
			return nil, public.Error(err)
		}
		stem := m.For[0]
		if m.Recommendation == set.All && len(m.For) > 1 {
			stem = "all"
		}
		name := f.freeName(stem)
		files = append(files, save.Content{Path: name, Data: writer{m.Recommendation}.savedAs(text, name)})
	}
	files = append(files, save.Content{Path: index, Data: f.index(set, files)})
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	if _, missing := os.Stat(path); errors.Is(missing, fs.ErrNotExist) {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return nil, err
		}
		defer os.Remove(path) // which fails once it holds the files
	}
	if err := save.Files(files); err != nil {
		return nil, err
	}
	// What is left of the last time is about an earlier text, or other properties.
	for _, old := range f.own {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.EqualFold(path, old) }) {
			err = errors.Join(err, os.Remove(old))
		}
	}
	return paths, err
}

// folder knows which files may be written.
type folder struct {
	path, model string
	inputs      []string
	own         []string // the models that its index lists, and that are as they were written
	taken       []string
}

func (f *folder) opening() string {
	return "# Written by chanopt for " + f.model + ". Run the commands in this folder.\n"
}

func (f *folder) numbered(stem string, n int, extension string) string {
	if n > 1 {
		stem = fmt.Sprint(stem, ".", n)
	}
	return filepath.Join(f.path, stem+extension)
}

func isFree(path string) bool {
	_, err := os.Lstat(path)
	return err != nil // for any other fault than its absence, writing will tell
}

// read returns nil for anything but an ordinary file that is no input.
func (f *folder) read(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || engine.CheckOutputs(f.inputs, path) != nil {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// sumLine lets a later run tell that a file is as it was written.
func sumLine(name string, data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("# %x %s\n", sum[:8], name)
}

var listedModel = regexp.MustCompile(`(?m)^# [0-9a-f]{16} (\w+(?:\.\d+)?\.pml)$`)

// findIndex returns the path of this model's index, old or new, and notes the files that an old one lists.
func (f *folder) findIndex() string {
	for n := 1; ; n++ {
		path := f.numbered("index", n, ".txt")
		if isFree(path) {
			return path
		}
		text := string(f.read(path))
		body := text[:strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n")+1]
		if !strings.HasPrefix(text, f.opening()) || text != body+sumLine("the lines above", []byte(body)) {
			continue
		}
		for _, match := range listedModel.FindAllStringSubmatch(body, -1) {
			if old := filepath.Join(f.path, match[1]); sumLine(match[1], f.read(old)) == match[0]+"\n" {
				f.own = append(f.own, old)
			}
		}
		return path
	}
}

// unsafeInName is all that a shell, to which Spin hands the name, or some file system might not take.
var unsafeInName = regexp.MustCompile(`\W`)

func (f *folder) freeName(stem string) string {
	const longest = 64
	stem = unsafeInName.ReplaceAllString(stem, "_")
	for n := 1; ; n++ {
		path := f.numbered(stem[:min(len(stem), longest)], n, ".pml")
		if (isFree(path) || slices.Contains(f.own, path)) && !slices.Contains(f.taken, strings.ToLower(path)) {
			f.taken = append(f.taken, strings.ToLower(path))
			return path
		}
	}
}

// index is also a shell script that checks every property.
func (f *folder) index(set *result.Set, files []save.Content) []byte {
	var text strings.Builder
	text.WriteString(f.opening() + "# Check each property only as shown: another file, or other flags, may not be proved for it.\n")
	if set.All.Asked.Hunt {
		text.WriteString("# For finding bugs only. A PASS PROVES NOTHING about the original.\n")
	}
	sums := "\n# By these sums chanopt knows the files that it may replace:\n"
	for i, m := range set.Models {
		name := filepath.Base(files[i].Path)
		for _, c := range m.Next.Checks {
			fmt.Fprintf(&text, "\n# %s: %s\n%s\n", source.Printable(c.Property), source.Printable(m.Next.Prospect(c)), c.Command(name, false))
			if c.FairFlags != nil {
				text.WriteString("# with weak fairness: " + c.Command(name, true) + "\n")
			}
		}
		sums += sumLine(name, files[i].Data)
	}
	text.WriteString(sums)
	return []byte(text.String() + sumLine("the lines above", []byte(text.String())))
}
