// Release builds an archive of the programs for Linux, macOS and Windows, on amd64 and arm64,
// with the manual and the licences of what they hold. From the top of the repository:
//
//	go run ./internal/dev/cmd/release -version v1.0.0
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const versionVariable = "github.com/chanopt/chanopt/internal/base/release.version"

var programs = []string{"./cmd/chanopt", "./cmd/chanopt-check", "./cmd/chanopt-cluster"}

var versionForm = regexp.MustCompile(`^v[0-9][0-9A-Za-z.+-]*$`)

// target is a system to build for.
type target struct{ os, arch string }

var targets = []target{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func main() {
	version := flag.String("version", "", "the version to stamp, such as v1.0.0")
	folder := flag.String("o", "dist", "the `folder` for the archives")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*version, ".", *folder, compile); err != nil {
		log.Fatal("release: ", err)
	}
}

// release writes an archive for each target, and their checksums.
func release(version, root, folder string, build func(t target, version string) ([]file, []file, error)) error {
	if !versionForm.MatchString(version) {
		return errors.New("give a version, as in -version v1.0.0")
	}
	documents, err := readFiles(os.DirFS(root), "", "LICENSE", "README.md", "CHANGELOG.md", "docs")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, t := range targets {
		binaries, licences, err := build(t, version)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		name, archive, err := pack(t, version, slices.Concat(binaries, documents, licences))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

// readFiles reads files and whole folders, and puts a prefix before their names.
func readFiles(root fs.FS, prefix string, names ...string) ([]file, error) {
	var files []file
	for _, name := range names {
		err := fs.WalkDir(root, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(root, name)
			files = append(files, file{path.Join(prefix, name), 0o644, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func compile(t target, version string) (binaries, licences []file, err error) {
	log.Printf("building for %s/%s", t.os, t.arch)
	scratch, err := os.MkdirTemp("", "chanopt-release")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	build := []string{"build", "-trimpath", "-ldflags=-s -w -X " + versionVariable + "=" + version, "-o", scratch}
	if err := t.goCommand(append(build, programs...)...).Run(); err != nil {
		return nil, nil, err
	}
	if binaries, err = readFiles(os.DirFS(scratch), "", "."); err != nil {
		return nil, nil, err
	}
	for i := range binaries {
		binaries[i].mode = 0o755
	}
	licences, err = t.licences()
	return binaries, licences, err
}

func (t target) goCommand(args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	command.Stderr = os.Stderr
	return command
}
