// Package save writes files so that no failure loses what they held: the new content is complete
// and on the disk before it takes the place of the old.
package save

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

var errChanged = errors.New("it has changed since it was read")

// File makes data the content of the file at path, which keeps its mode. It follows a symbolic
// link. A device or a pipe, which holds nothing to lose, is written directly.
func File(path string, data []byte) error { return disk{}.file(path, data) }

// Replace saves the changes. It touches no file unless every one still has the bytes that were
// read, and the new content of every one has been written beside it.
func Replace(changes []source.Change) error { return disk{}.replace(changes) }

// Content is the bytes of a file.
type Content struct {
	Path string
	Data []byte
}

// Files writes all the files, in order, or leaves each as it was.
func Files(files []Content) error { return disk{}.files(files) }

// disk is the file system. Tests set its fields to make it fail.
type disk struct {
	write  func(f *os.File, data []byte) (int, error)
	rename func(from, to string) error
}

func (d disk) file(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && (!info.Mode().IsRegular() || isDescriptor(path)) {
		return failure(path, writeDirectly(path, data))
	}
	s, err := d.stage(path, data)
	if err != nil {
		return failure(path, err)
	}
	defer s.discard()
	return failure(path, d.commit(s))
}

// isDescriptor reports whether a path names an open file, such as standard output that the shell has redirected.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func writeDirectly(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if closing := f.Close(); err == nil {
		return closing
	}
	return err
}

func (d disk) replace(changes []source.Change) error {
	if err := checkUnchanged(changes); err != nil {
		return err
	}
	var before, after []Content
	for _, c := range changes {
		if !c.Before.Lossless() {
			return failure(c.Before.Name, errors.New("it is not well-formed UTF-16, so saving it would change more than the edit; save it as UTF-8 first"))
		}
		before, after = append(before, Content{c.Before.Name, append([]byte{}, c.Before.Original...)}), append(after, Content{c.Before.Name, c.After})
	}
	// Staging waits for the disk, which is time enough for an editor to save.
	return d.together(before, after, func() error { return checkUnchanged(changes) })
}

func (d disk) files(after []Content) error {
	var before []Content
	for _, c := range after {
		old, err := os.ReadFile(c.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return failure(c.Path, err)
		}
		before = append(before, Content{c.Path, old})
	}
	return d.together(before, after, func() error { return nil })
}

// together stages every file, asks once more, and renames them. A file that had no Data before was not there.
func (d disk) together(before, after []Content, mayCommit func() error) error {
	var all []*staged
	for _, c := range after {
		s, err := d.stage(c.Path, c.Data)
		if err != nil {
			return failure(c.Path, err)
		}
		defer s.discard()
		all = append(all, s)
	}
	if err := mayCommit(); err != nil {
		return err
	}
	for i, s := range all {
		if err := d.commit(s); err != nil {
			return errors.Join(failure(after[i].Path, err), d.restore(before[:i]))
		}
	}
	return nil
}

func checkUnchanged(changes []source.Change) error {
	for _, c := range changes {
		name := c.Before.Name
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return failure(name, errors.New("it is not an ordinary file"))
		}
		now, err := os.ReadFile(name)
		if err != nil {
			return failure(name, err)
		}
		if !bytes.Equal(now, c.Before.Original) {
			return failure(name, errChanged)
		}
	}
	return nil
}

// restore takes back changes, so that the files of a model still belong together.
func (d disk) restore(before []Content) error {
	var errs []error
	for _, c := range before {
		var err error
		if c.Data == nil {
			err = os.Remove(c.Path)
		} else {
			err = d.file(c.Path, c.Data)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s already has its new text, and could not be put back: %w", c.Path, err))
		}
	}
	return errors.Join(errs...)
}

// failure names the user's file, and not the temporary one or the system call.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
