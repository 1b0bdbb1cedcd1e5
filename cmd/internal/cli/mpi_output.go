package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/mpi"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/text/save"
)

// chooseTarget returns the language that --to names, or else the extension of -o.
func (f *mpiFlags) chooseTarget() (*mpi.Target, error) {
	if i := slices.IndexFunc(mpi.Targets, func(t *mpi.Target) bool { return t.Name == f.to.value }); i >= 0 {
		return mpi.Targets[i], nil
	}
	extension := strings.ToLower(filepath.Ext(f.output))
	fitting := slices.DeleteFunc(slices.Clone(mpi.Targets), func(t *mpi.Target) bool { return !slices.Contains(t.Extensions, extension) })
	switch {
	case len(fitting) == 0 || namesFolder(f.output):
		return mpi.Promela, nil
	case len(fitting) > 1:
		return nil, usagef("two languages use the extension %s: add --to %s or --to %s", extension, fitting[0].Name, fitting[1].Name)
	}
	return fitting[0], nil
}

// translationPaths says where the translation of each model goes, if anywhere. It refuses to lose a file that way.
func (a *app) translationPaths(paths []string, f *mpiFlags) (map[string]string, error) {
	if !namesFolder(f.output) {
		return map[string]string{paths[0]: f.output}, a.checkOutputs(paths[0], paths, f.output, f.graph)
	}
	if err := checkFolder(f.output); err != nil {
		return nil, err
	}
	outputs, sources := map[string]string{}, map[string]string{}
	for _, path := range paths {
		if path == "-" {
			return nil, usagef("standard input has no name to give a file in %s", f.output)
		}
		name := filepath.Base(path)
		output := filepath.Join(f.output, strings.TrimSuffix(name, filepath.Ext(name))+f.target.Extensions[0])
		// Some file systems ignore case.
		if other, taken := sources[strings.ToLower(output)]; taken && other != path {
			return nil, usagef("%s and %s would both be written to %s", other, path, output)
		}
		if old, err := os.ReadFile(output); !errors.Is(err, fs.ErrNotExist) && !mpi.IsTranslation(old) {
			return nil, fmt.Errorf("cannot write %s: that would overwrite a file which chanopt did not write", output)
		}
		outputs[path], sources[strings.ToLower(output)] = output, path
	}
	return outputs, engine.CheckOutputs(paths, append(slices.Sorted(maps.Values(outputs)), f.graph)...)
}

func (a *app) writeTranslation(path, text string, f *mpiFlags) error {
	if path == "-" {
		a.stdout.printf("%s", text)
		return nil
	}
	if path != f.output {
		if err := os.MkdirAll(f.output, 0o777); err != nil {
			return err
		}
	}
	return save.File(path, []byte(text))
}
