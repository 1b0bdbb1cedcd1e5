// Package cachedir gives go-graphviz a cache of the user's own.
//
// While it is initialised, go-graphviz compiles Graphviz to machine code and keeps that in a fixed
// folder of the temporary directory. Only the first user of a machine can open that folder, and
// for every other the program panics. It has no setting for this, so init here changes the
// temporary directory until Restore is called.
//
// Go initialises, among the packages whose imports are ready, the one whose path sorts first.
// This path sorts before go-graphviz's. So import nothing here that go-graphviz does not.
package cachedir

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
)

var (
	original string
	wasSet   bool
)

func variable() string {
	if runtime.GOOS == "windows" {
		return "TMP"
	}
	return "TMPDIR"
}

func init() {
	original, wasSet = os.LookupEnv(variable())
	os.Setenv(variable(), choose())
}

// Restore puts the environment back. Call it from the init of the package that imports go-graphviz.
func Restore() {
	if wasSet {
		os.Setenv(variable(), original)
	} else {
		os.Unsetenv(variable())
	}
}

// choose returns a folder that go-graphviz can safely use, or else a path under which it cannot
// make its own; it then does without a cache.
func choose() string {
	name := "chanopt-" + strconv.Itoa(os.Getuid())
	if base, err := os.UserCacheDir(); err == nil && makeOwn(base) && usable(filepath.Join(base, name)) {
		return filepath.Join(base, name)
	}
	if dir := filepath.Join(os.TempDir(), name); usable(dir) {
		return dir
	}
	return os.DevNull
}

// makeOwn makes a folder if its parent is ours: under sudo, HOME may be someone else's.
func makeOwn(dir string) bool {
	if parent, err := os.Stat(filepath.Dir(dir)); err == nil && owned(parent) {
		_ = os.Mkdir(dir, 0o700) // it may well be there
	}
	info, err := os.Stat(dir)
	return err == nil && owned(info)
}

// usable reports whether dir is private, since the cache holds code, and writable throughout,
// since go-graphviz panics if it fails to add to it.
func usable(dir string) bool {
	_ = os.Mkdir(dir, 0o700) // it may well be there
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !private(info) {
		return false
	}
	filled := false
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err): // another process's probe
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			return probe(path, 0)
		}
		filled = filled || filepath.Ext(path) == ""
		return nil
	})
	const roomForCache = 16 << 20
	return err == nil && (filled || probe(dir, roomForCache) == nil)
}

func probe(dir string, size int) error {
	file, err := os.CreateTemp(dir, "*.probe")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, err = file.Write(make([]byte, size))
	return err
}
