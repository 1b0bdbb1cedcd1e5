package sorted

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Dir is the files of a folder whose names are a prefix and sixteen hexadecimal digits. It touches
// no others, and follows no link out of the folder.
type Dir struct {
	Root   *os.Root
	Prefix string
}

const nameBytes = 8

// NewName returns a name that no one has used.
func (d Dir) NewName() string {
	var random [nameBytes]byte
	_, _ = rand.Read(random[:]) // never fails
	return d.Prefix + hex.EncodeToString(random[:])
}

// Owns reports whether a name is one of the Dir's.
func (d Dir) Owns(name string) bool {
	digits, prefixed := strings.CutPrefix(name, d.Prefix)
	return prefixed && len(digits) == 2*nameBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// Open opens a file, with the flags of os.OpenFile.
func (d Dir) Open(name string, flags int) (*os.File, error) {
	if !d.Owns(name) {
		return nil, fmt.Errorf("%q is no file of this search", name)
	}
	f, err := d.Root.OpenFile(name, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) && flags&os.O_CREATE == 0 {
		return nil, &DamageError{Name: name, Missing: true}
	}
	return f, err
}

// Create makes a file with a new name.
func (d Dir) Create() (f *os.File, name string, err error) {
	name = d.NewName()
	f, err = d.Open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	return f, name, err
}

// Remove deletes a file if it can. One that stays does no harm.
func (d Dir) Remove(name string) {
	if d.Owns(name) {
		_ = d.Root.Remove(name)
	}
}

// Check reads a whole file, and compares it with what was written.
func (d Dir) Check(file File) error {
	f, err := d.Open(file.Name, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := crc32.New(castagnoli)
	size, err := io.Copy(sum, f)
	if err == nil && (size != file.Size || sum.Sum32() != file.Sum) {
		return &DamageError{Name: file.Name}
	}
	return err
}

// Blob describes a small file that is read whole.
type Blob struct {
	Name string
	Size int64
	Sum  uint32
}

// Put writes a new file. After an error there is none.
func (d Dir) Put(content []byte) (Blob, error) {
	f, name, err := d.Create()
	if err != nil {
		return Blob{}, err
	}
	_, err = f.Write(content)
	if err = cmp.Or(err, f.Close()); err != nil {
		d.Remove(name)
		return Blob{}, err
	}
	return Blob{name, int64(len(content)), checksum(content)}, nil
}

// Get returns what Put was given.
func (d Dir) Get(b Blob) ([]byte, error) {
	f, err := d.Open(b.Name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, b.Size))
	if err == nil && (int64(len(content)) != b.Size || checksum(content) != b.Sum) {
		return nil, &DamageError{Name: b.Name}
	}
	return content, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

// DamageError says that a file is not as it was written.
type DamageError struct {
	Name    string
	Missing bool
}

func (e *DamageError) Error() string {
	if e.Missing {
		return "the file " + e.Name + " is missing"
	}
	return "the file " + e.Name + " is damaged"
}
