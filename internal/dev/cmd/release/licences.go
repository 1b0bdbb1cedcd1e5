package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// bundled has the terms of what go-graphviz has compiled into its module, which does not carry them.
//
//go:embed bundled
var bundled embed.FS

var licenceName = regexp.MustCompile(`(?i)licen[cs]e|^copying|^notice|^patents`)

// fontLicence is where golang.org/x/image keeps the terms of the Go fonts.
const fontLicence = "font/gofont/ttfs/README"

// licences returns the terms of Go and of each module in the programs, which must go with a copy of them.
func (t target) licences() ([]file, error) {
	const folders = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}`
	listed, err := t.goCommand(append([]string{"list", "-deps", "-f", folders}, programs...)...).Output()
	if err != nil {
		return nil, err
	}
	inner, _ := fs.Sub(bundled, "bundled") // the name is valid
	files, err := readFiles(inner, "licences", ".")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if folder == "" {
			continue
		}
		found, err := licencesIn(os.DirFS(folder), path.Join("licences", module))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", module, err)
		}
		files = append(files, found...)
	}
	return files, nil
}

// licencesIn fails if it finds none, as in a Go that a system has packaged: the archive would be incomplete.
func licencesIn(module fs.FS, prefix string) ([]file, error) {
	entries, err := fs.ReadDir(module, ".")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if licenceName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, errors.New("it has no licence file")
	}
	if _, err := fs.Stat(module, fontLicence); err == nil {
		names = append(names, fontLicence)
	}
	return readFiles(module, prefix, names...)
}
