package preprocess

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/chanopt/chanopt/internal/text/source"
)

var (
	errMissing  = errors.New("there is no such file")
	errFolder   = errors.New("it is a folder")
	errSpecial  = errors.New("it is not an ordinary file")
	errTooLarge = fmt.Errorf("the model's files pass the limit of %d MiB", maxBytes>>20)
)

// files reads each file once. Its maps go by identity, so that two paths to one file share it.
type files struct {
	includeDirs  []string
	overlay      map[string][]byte
	loaded       map[string]*source.File
	opened, once map[*source.File]bool
	bytes        int
	alone        bool
}

func newFiles(options Options) *files {
	f := &files{
		alone:   options.Alone,
		opened:  map[*source.File]bool{},
		overlay: map[string][]byte{},
		loaded:  map[string]*source.File{},
		once:    map[*source.File]bool{},
	}
	for _, folder := range options.IncludeDirs {
		if !slices.ContainsFunc(f.includeDirs, func(earlier string) bool { return identity(earlier) == identity(folder) }) {
			f.includeDirs = append(f.includeDirs, folder)
		}
	}
	for path, content := range options.Overlay {
		f.overlay[identity(path)] = content
	}
	return f
}

func identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return path
}

// Load reads a file that the user named. If it cannot, it reports why and returns an empty one.
func (p *Preprocessor) Load(path string) *source.File {
	file, err := p.load(path, true)
	if err != nil {
		file = source.NewMissingFile(path)
		p.budget.Errorf(source.Range{File: file}.Span(), "cannot read the file: %v", err)
	}
	return file
}

// Provide gives the content of the file at path, which is then not read.
func (p *Preprocessor) Provide(path string, content []byte) {
	p.files.overlay[identity(path)] = content
}

func (p *Preprocessor) load(path string, allowPipe bool) (*source.File, error) {
	f, id := p.files, identity(path)
	file := f.loaded[id]
	if file == nil {
		content, err := f.content(path, id, allowPipe)
		if err != nil {
			return nil, err
		}
		if len(content) > maxBytes {
			return nil, errTooLarge
		}
		file = source.NewFile(path, content)
		f.loaded[id] = file
		p.Seen.Sources = append(p.Seen.Sources, file)
	}
	if f.bytes += len(file.Original); f.bytes > maxBytes {
		return nil, errTooLarge
	}
	return file, nil
}

// probe returns nil if there is something at path that is not a folder.
func (f *files) probe(path string) error {
	if _, found := f.overlay[identity(path)]; found {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return errFolder
	}
	return plain(err)
}

func (f *files) content(path, id string, allowPipe bool) ([]byte, error) {
	if content, found := f.overlay[id]; found {
		return content, nil
	}
	// Look before opening: opening a pipe or a device may wait for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, plain(err)
	case info.IsDir():
		return nil, errFolder
	case !info.Mode().IsRegular() && (!allowPipe || info.Mode()&fs.ModeNamedPipe == 0):
		return nil, errSpecial
	}
	reader, err := os.Open(path)
	if err != nil {
		return nil, plain(err)
	}
	defer reader.Close()
	content, err := io.ReadAll(io.LimitReader(reader, maxBytes+1))
	return content, plain(err)
}

// plain drops the name of the system call and the path, which the message has already.
func plain(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return errMissing
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
