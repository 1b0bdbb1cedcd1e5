// Release builds an archive of chanopt for Linux, macOS and Windows, on amd64 and arm64.
// From the top of the repository:
//
//	go run ./internal/tools/release -version v1.0.0
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const versionVariable = "github.com/chanopt/chanopt/internal/cli.version"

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
func release(version, root, folder string, build func(t target, version string) ([]byte, error)) error {
	if !versionForm.MatchString(version) {
		return errors.New("give a version, as in -version v1.0.0")
	}
	documents, err := readFiles(root, "LICENSE", "README.md")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, t := range targets {
		binary, err := build(t, version)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		name, archive, err := pack(t, version, binary, documents)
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

func readFiles(root string, names ...string) ([]file, error) {
	var files []file
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, content})
	}
	return files, nil
}

func compile(t target, version string) ([]byte, error) {
	log.Printf("building for %s/%s", t.os, t.arch)
	scratch, err := os.MkdirTemp("", "chanopt-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "chanopt")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", binary, "./cmd/chanopt")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
