package levels

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/chanopt/chanopt/internal/search/sorted"
)

const (
	manifestName = "chanopt.manifest"
	lockName     = "chanopt.lock"
)

// ownName matches the files of any folder: chanopt, the folder's ID, and the file's.
var ownName = regexp.MustCompile(`^(chanopt-[0-9a-f]{16}-)[0-9a-f]{16}$`)

// Trait is something that a folder's searches rest on, and that may not change.
type Trait struct{ Name, Value string }

// manifest is one line with the Format, the prefix of the folder's files and a checksum, and then JSON.
type manifest struct {
	Traits   []Trait
	Notes    map[string][]byte
	Searches map[string]*state
}

// Folder holds searches. It is for one goroutine, and keeps other processes out.
type Folder struct {
	// Crew, if set, does the tasks in place of this process.
	Crew Crew
	// Progress, if set, is called after each task.
	Progress func(Progress)

	path     string
	dir      sorted.Dir
	lock     *flock.Flock
	manifest manifest
	err      error

	sizes     map[string]int64 // of the files that count, or did
	bytes     int64            // their sum
	saved     map[string]bool  // those that the manifest on the disk names
	inherited map[string]bool  // those that this process has neither seen made nor checked
	due       time.Time        // of the next checkpoint
}

// Open makes a folder, or takes over one with the same traits.
func Open(path string, traits []Trait) (*Folder, error) {
	f := &Folder{path: path, sizes: map[string]int64{}, saved: map[string]bool{}, inherited: map[string]bool{}}
	if err := f.open(traits); err != nil {
		f.release()
		f.fail(err)
		return nil, f.err
	}
	return f, nil
}

func (f *Folder) open(traits []Trait) (err error) {
	if err = os.MkdirAll(f.path, 0o777); err != nil {
		return err
	}
	if f.dir.Root, err = os.OpenRoot(f.path); err != nil {
		return err
	}
	if info, err := f.dir.Root.Lstat(lockName); err == nil && !info.Mode().IsRegular() {
		return errors.New(lockName + " is not an ordinary file")
	}
	f.lock = flock.New(filepath.Join(f.path, lockName), flock.SetPermissions(0o666))
	if free, err := f.lock.TryLock(); err != nil || !free {
		return cmp.Or(err, errors.New("another search is running in it"))
	}
	names, err := f.list()
	if err != nil {
		return err
	}
	if f.dir.Prefix, f.manifest, err = readManifest(f.dir.Root); errors.Is(err, fs.ErrNotExist) {
		if slices.ContainsFunc(names, ownName.MatchString) {
			return &sorted.DamageError{Name: manifestName, Missing: true}
		}
		f.dir.Prefix = sorted.Dir{Prefix: "chanopt-"}.NewName() + "-"
		f.manifest = manifest{traits, map[string][]byte{}, map[string]*state{}}
		return f.write()
	} else if err != nil {
		return err
	}
	if err := sameTraits(f.manifest.Traits, traits); err != nil {
		return err
	}
	for _, file := range f.files() {
		if info, err := f.dir.Root.Stat(file.Name); err != nil || info.Size() != file.Size {
			return &sorted.DamageError{Name: file.Name, Missing: errors.Is(err, fs.ErrNotExist)}
		}
		f.saved[file.Name], f.inherited[file.Name] = true, true
	}
	f.adopt(f.files())
	f.sweep()
	return nil
}

func sameTraits(old, now []Trait) error {
	for i, t := range old {
		if i < len(now) && t != now[i] {
			if len(t.Value)+len(now[i].Value) > 120 || t.Name != now[i].Name {
				return fmt.Errorf("it belongs to a search with another %s; use a new folder", t.Name)
			}
			return fmt.Errorf("it belongs to a search with another %s (%s, not %s); use a new folder", t.Name, t.Value, now[i].Value)
		}
	}
	if len(old) != len(now) {
		return errors.New("it belongs to another search; use a new folder")
	}
	return nil
}

func header(prefix string, body []byte) []byte {
	return fmt.Appendf(nil, "chanopt store %d %s %x\n", Format, prefix, sha256.Sum256(slices.Concat([]byte(prefix), body)))
}

// prefixIn reads the first line of a manifest.
func prefixIn(text io.Reader) (prefix string, err error) {
	var format int
	if read, _ := fmt.Fscanf(io.LimitReader(text, 128), "chanopt store %d %s", &format, &prefix); read > 0 && format != Format {
		return "", fmt.Errorf("it has format %d, and this build of chanopt reads only %d; use the build that began the search, or a new folder", format, Format)
	}
	if !ownName.MatchString(prefix + strings.Repeat("0", 16)) {
		return "", &sorted.DamageError{Name: manifestName}
	}
	return prefix, nil
}

func readManifest(root *os.Root) (prefix string, m manifest, err error) {
	text, err := root.ReadFile(manifestName)
	if err == nil {
		prefix, err = prefixIn(bytes.NewReader(text))
	}
	if err != nil {
		return "", m, err
	}
	if line := bytes.IndexByte(text, '\n') + 1; !bytes.Equal(text[:line], header(prefix, text[line:])) || json.Unmarshal(text[line:], &m) != nil {
		return "", m, &sorted.DamageError{Name: manifestName}
	}
	return prefix, m, nil
}

// Join opens a folder for a Worker in another process. The error is fs.ErrNotExist if no search has begun in it.
func Join(path string) (dir sorted.Dir, err error) {
	if dir.Root, err = os.OpenRoot(path); err != nil {
		return dir, err
	}
	file, err := dir.Root.Open(manifestName)
	if err == nil {
		dir.Prefix, err = prefixIn(bufio.NewReader(file))
		file.Close()
	}
	if err != nil {
		dir.Root.Close()
		return sorted.Dir{}, fmt.Errorf("the folder %s: %w", path, err)
	}
	return dir, nil
}

// fail notes what has gone wrong with the folder. No search of it counts after that.
func (f *Folder) fail(err error) {
	advice := ""
	if errors.As(err, new(*sorted.DamageError)) {
		advice = "; restore it, or start again in a new folder"
	} else if errors.As(err, new(*fs.PathError)) && f.dir.Prefix != "" {
		advice = "; mend that, and the same command goes on"
	}
	if f.err == nil {
		f.err = fmt.Errorf("the folder %s: %w%s", f.path, err, advice)
	}
}

// Note returns what was kept under a name, or nil.
func (f *Folder) Note(name string) []byte { return f.manifest.Notes[name] }

// Keep saves a note for good.
func (f *Folder) Keep(name string, note []byte) {
	f.manifest.Notes[name] = note
	f.save()
}

// Abandon drops the searches that are not finished, and whose names begin with a prefix.
func (f *Folder) Abandon(prefix string) {
	for name, s := range f.manifest.Searches {
		if s.Stage != finished && strings.HasPrefix(name, prefix) {
			delete(f.manifest.Searches, name)
		}
	}
	f.save()
}

// Close gives the folder up, and returns what has gone wrong with it.
func (f *Folder) Close() error {
	f.sweep()
	f.release()
	return f.err
}

func (f *Folder) release() {
	if f.lock != nil {
		f.lock.Close()
	}
	if f.dir.Root != nil {
		f.dir.Root.Close()
	}
}

func (f *Folder) list() (names []string, err error) {
	entries, err := fs.ReadDir(f.dir.Root.FS(), ".")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// sweep deletes what tasks have left that never came to count. None of ours may be running.
func (f *Folder) sweep() {
	names, _ := f.list() // what stays does no harm
	for _, name := range names {
		if !f.saved[name] {
			f.dir.Remove(name)
		}
	}
}

func (f *Folder) files() (all sorted.Run) {
	for _, s := range f.manifest.Searches {
		all = append(all, s.files()...)
	}
	return all
}

func (f *Folder) adopt(files sorted.Run) {
	for _, file := range files {
		f.bytes += file.Size - f.sizes[file.Name]
		f.sizes[file.Name] = file.Size
	}
}

func (f *Folder) live() map[string]bool {
	live := map[string]bool{}
	for _, file := range f.files() {
		live[file.Name] = true
	}
	return live
}

// tidy deletes the files that no longer count, once the manifest on the disk does not name them either.
func (f *Folder) tidy() {
	live, held := f.live(), int64(0)
	for name, size := range f.sizes {
		if f.saved[name] && !live[name] {
			held += size
		} else if !live[name] {
			f.dir.Remove(name)
			delete(f.sizes, name)
			f.bytes -= size
		}
	}
	if held > f.bytes/8 {
		f.due = time.Time{}
	}
}

// checkpoint saves, if it is time to. That never takes more than about a tenth of it.
func (f *Folder) checkpoint() {
	if began := time.Now(); began.After(f.due) {
		f.save()
		f.due = time.Now().Add(max(time.Second/2, 10*time.Since(began)))
	}
}

func (f *Folder) save() {
	if f.err != nil {
		return
	}
	if err := f.write(); err != nil {
		f.fail(err)
		return
	}
	f.saved = f.live()
	f.tidy()
}

// write replaces the manifest, once all that it names would outlast a loss of power.
func (f *Folder) write() error {
	for name := range f.live() {
		if !f.saved[name] {
			if err := flush(f.dir.Open(name, os.O_RDWR)); err != nil {
				return err
			}
		}
	}
	body, err := json.Marshal(f.manifest)
	if err != nil {
		return err
	}
	// With a name like the others, a first manifest that was cut short would look like a lost one.
	const next = manifestName + ".new"
	_ = f.dir.Root.Remove(next) // it is rarely there
	file, err := f.dir.Root.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(header(f.dir.Prefix, body), body...))
	if err = cmp.Or(err, flush(file, nil)); err != nil {
		_ = f.dir.Root.Remove(next)
		return err
	}
	if err := f.dir.Root.Rename(next, manifestName); err != nil {
		return err
	}
	_ = flush(f.dir.Root.Open(".")) // not every system can
	return nil
}

func flush(file *os.File, err error) error {
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}
