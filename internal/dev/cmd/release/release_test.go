package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describeTarget(t target, version string) ([]file, []file, error) {
	name := map[bool]string{false: "chanopt", true: "chanopt.exe"}[t.os == "windows"]
	return []file{{name, 0o755, fmt.Append(nil, t, version)}}, []file{{"licences/go/LICENSE", 0o644, nil}}, nil
}

func TestEveryProgramIsReleased(t *testing.T) {
	t.Chdir(filepath.Join("..", "..", "..", ".."))
	all, err := filepath.Glob("cmd/*/main.go")
	check(t, err)
	for _, main := range all {
		if folder := "./" + filepath.ToSlash(filepath.Dir(main)); !slices.Contains(programs, folder) {
			t.Errorf("%s is in no archive", folder)
		}
	}
}

func TestRelease(t *testing.T) {
	root, folder := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(root, fstest.MapFS{"LICENSE": {}, "README.md": {}, "CHANGELOG.md": {}, "docs/img/a.svg": {}}))
	check(t, release("v1.2.3", root, folder, describeTarget))
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		check(t, err)
		return content
	}

	sums := strings.Split(strings.TrimSpace(string(read("SHA256SUMS"))), "\n")
	if len(sums) != 6 {
		t.Errorf("there are %d archives, want 6", len(sums))
	}
	for _, line := range sums {
		if sum, name, _ := strings.Cut(line, "  "); sum != fmt.Sprintf("%x", sha256.Sum256(read(name))) {
			t.Errorf("%s has the wrong checksum", name)
		}
	}

	zipped := read("chanopt_v1.2.3_windows_arm64.zip")
	windows, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	check(t, err)
	program, err := fs.ReadFile(windows, "chanopt_v1.2.3_windows_arm64/chanopt.exe")
	if check(t, err); string(program) != "{windows arm64}v1.2.3" || len(windows.File) != 6 {
		t.Errorf("the archive for Windows has %d files and the program %q", len(windows.File), program)
	}

	stream, err := gzip.NewReader(bytes.NewReader(read("chanopt_v1.2.3_darwin_amd64.tar.gz")))
	check(t, err)
	mac := tar.NewReader(stream)
	header, err := mac.Next()
	check(t, err)
	program, err = io.ReadAll(mac)
	if check(t, err); header.Name != "chanopt_v1.2.3_darwin_amd64/chanopt" || header.Mode != 0o755 || string(program) != "{darwin amd64}v1.2.3" {
		t.Errorf("the archive for macOS starts with %s, mode %o: %q", header.Name, header.Mode, program)
	}
}

func TestLicencesAreThoseOfTheTarget(t *testing.T) {
	t.Chdir(filepath.Join("..", "..", "..", ".."))
	files, err := target{"windows", "amd64"}.licences()
	check(t, err)
	for _, name := range []string{
		"github.com/tetratelabs/wazero/NOTICE", "github.com/inconshreveable/mousetrap/LICENSE", "github.com/golang/freetype/licenses/ftl.txt",
		"graphviz/LICENSE", "expat/LICENSE", "wasi-libc/LICENSE", "golang.org/x/image/" + fontLicence, "go/PATENTS",
	} {
		if !slices.ContainsFunc(files, func(f file) bool { return f.name == "licences/"+name && len(f.content) > 0 }) {
			t.Errorf("%s is missing", name)
		}
	}
}

func TestVersionIsChecked(t *testing.T) {
	for _, version := range []string{"", "1.0", "v1 -X other", "v1/../x"} {
		if err := release(version, t.TempDir(), t.TempDir(), describeTarget); err == nil || !strings.Contains(err.Error(), "give a version") {
			t.Errorf("%q: %v", version, err)
		}
	}
}
