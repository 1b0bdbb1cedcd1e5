//go:build linux

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// Each of the two files has a channel to shorten, and the second is the larger.
var twoFileModel = map[string]string{
	"main.pml": "chan jobs = [4] of { byte };\n#include \"rest.h\"\n",
	"rest.h": "chan done = [4] of { byte };\n" + strings.Repeat("/* a remark */\n", 200) +
		"active proctype producer() { do :: jobs!1; done?1 od }\nactive proctype consumer() { do :: jobs?1; done!1 od }\n",
}

const writeCommand = "suggest main.pml --only shorten --write --force"

// desk is a folder with that model, and with more files that must come to no harm.
type desk struct {
	*testing.T
	folder  string
	program string
	user    *syscall.Credential // nil for that of the test
}

func newDesk(t *testing.T) *desk {
	testenv.Need(t, "sh")
	t.Parallel()
	// Unlike t.TempDir, this can be opened to another user.
	root, err := os.MkdirTemp("", "safety")
	d := &desk{T: t, folder: filepath.Join(root, "desk"), program: "chanopt"}
	d.must(err)
	t.Cleanup(func() {
		_ = os.Chmod(d.folder, 0o700)
		os.RemoveAll(root)
	})
	d.must(os.Mkdir(d.folder, 0o755))
	files := map[string]string{"old.pml": "precious", "old.dot": "precious", "calls.txt": "P0 = Barrier", "claim.dot": "never { skip }"}
	maps.Copy(files, twoFileModel)
	for name, text := range files {
		d.must(os.WriteFile(d.path(name), []byte(text), 0o644))
	}
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.folder, name) }

func (d *desk) stat(name string) fs.FileInfo {
	info, err := os.Lstat(d.path(name))
	d.must(err)
	return info
}

func (d *desk) contents() map[string]string {
	entries, err := os.ReadDir(d.folder)
	d.must(err)
	all := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(d.path(entry.Name()))
		d.must(err)
		all[entry.Name()] = string(text)
	}
	return all
}

// leaveRoot gives the desk to a user for whom modes count, if the test runs as root.
func (d *desk) leaveRoot() {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	self, err := os.ReadFile("/proc/self/exe")
	d.must(err)
	root := filepath.Dir(d.folder)
	d.program, d.user = filepath.Join(root, "chanopt"), &syscall.Credential{Uid: nobody, Gid: nobody}
	// No process may be forked while the copy is open, or it would be busy when it is run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(d.program, self, 0o755)
	syscall.ForkLock.RUnlock()
	d.must(err)
	d.must(filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }))
}

// command runs a line of the shell in place of the shell, after another that may set limits.
func (d *desk) command(before, line string) *exec.Cmd {
	command := exec.CommandContext(d.Context(), "sh", "-c", before+"\nexec \"$0\" "+line, d.program)
	command.Dir, command.SysProcAttr = d.folder, &syscall.SysProcAttr{Credential: d.user}
	if d.user != nil {
		command.Env = append(os.Environ(), "XDG_CACHE_HOME="+filepath.Dir(d.folder))
	}
	return command
}

// refuses checks that a command fails with a reason, and leaves the folder as it was.
func (d *desk) refuses(before, line, reason string) {
	d.Helper()
	was, command := d.contents(), d.command(before, line)
	output, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != 2 || !strings.Contains(string(output), reason) {
		d.Errorf("%s: the status is %d, want 2 and %q:\n%s", line, status, reason, output)
	}
	if now := d.contents(); !maps.Equal(now, was) {
		d.Errorf("%s: the folder holds %.60q", line, now)
	}
}

func (d *desk) checkEdited() {
	d.Helper()
	now := d.contents()
	for name, text := range twoFileModel {
		if now[name] != strings.Replace(text, "[4]", "[1]", 1) {
			d.Errorf("%s holds %.60q", name, now[name])
		}
	}
}

func (d *desk) succeeds(line string) {
	d.Helper()
	if output, err := d.command("", line).CombinedOutput(); err != nil {
		d.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	d := newDesk(t)
	// One block is room for the first file, and for a part of the second.
	d.refuses("ulimit -f 1", writeCommand, "cannot write rest.h: file too large")
	for _, line := range []string{
		"suggest main.pml --only shorten -o old.pml", "suggest main.pml --only shorten --report old.pml",
		"topology main.pml --graph old.dot", "mpi calls.txt -o old.pml", "mpi calls.txt -o new.pml",
	} {
		d.refuses("ulimit -f 0", line, "file too large")
	}
	d.refuses("", "mpi calls.txt -o /dev/full", "cannot write /dev/full: no space left")
	d.refuses("", "suggest main.pml --only shorten -o - >/dev/full", "no space left")
}

func TestWhatIsReadOnlyStaysAsItIs(t *testing.T) {
	d := newDesk(t)
	d.leaveRoot()
	d.must(os.Chmod(d.path("rest.h"), 0o444))
	d.refuses("", writeCommand, "cannot write rest.h: permission denied")
	d.must(os.Chmod(d.path("rest.h"), 0o644))
	d.must(os.Chmod(d.folder, 0o555))
	for _, line := range []string{writeCommand, "suggest main.pml --only shorten -o old.pml", "mpi calls.txt -o new.pml"} {
		d.refuses("", line, "permission denied")
	}
}

func TestAClosedPipeDoesNotStopTheEdit(t *testing.T) {
	d := newDesk(t)
	reader, writer, err := os.Pipe()
	d.must(err)
	reader.Close()
	defer writer.Close()
	// With -o -, the pipe is written to before the files are.
	command := d.command("", writeCommand+" -o -")
	command.Stdout, command.Stderr = writer, writer
	d.must(command.Run())
	d.checkEdited()
}

// A lease on the second file holds the program when it first opens that for writing.
func TestAKillInTheMiddleLosesNothing(t *testing.T) {
	d := newDesk(t)
	was := d.contents()
	second, err := os.Open(d.path("rest.h"))
	d.must(err)
	defer second.Close()
	fcntl := func(request, argument uintptr) (uintptr, syscall.Errno) {
		result, _, errno := syscall.Syscall(syscall.SYS_FCNTL, second.Fd(), request, argument)
		return result, errno
	}
	if _, errno := fcntl(syscall.F_SETLEASE, syscall.F_RDLCK); errno != 0 {
		t.Skip("skipped: this file system gives no lease:", errno)
	}
	command := d.command("", writeCommand)
	d.must(command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for lease := uintptr(syscall.F_RDLCK); lease == syscall.F_RDLCK; lease, _ = fcntl(syscall.F_GETLEASE, 0) {
		select {
		case err := <-ended:
			t.Fatalf("the program ended without opening the second file: %v", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	d.must(command.Process.Kill())
	if <-ended == nil {
		t.Error("the program finished before the kill")
	}
	second.Close()

	now := d.contents()
	if !slices.Contains(slices.Collect(maps.Values(now)), strings.Replace(twoFileModel["main.pml"], "[4]", "[1]", 1)) {
		t.Error("the kill came before the first file's new text was written")
	}
	maps.DeleteFunc(now, func(name, _ string) bool { return strings.HasPrefix(name, ".chanopt-") })
	if !maps.Equal(now, was) {
		t.Errorf("the folder holds %.60q", now)
	}
	d.succeeds(writeCommand)
	d.checkEdited()
}

func TestAnEditKeepsLinksModesAndOwners(t *testing.T) {
	d := newDesk(t)
	d.must(os.Rename(d.path("rest.h"), d.path("actual.h")))
	d.must(os.Symlink("actual.h", d.path("rest.h")))
	d.must(os.Link(d.path("main.pml"), d.path("backup.pml")))
	d.must(os.Chmod(d.path("main.pml"), 0o600))
	d.must(os.Chmod(d.path("actual.h"), 0o775))
	if os.Geteuid() == 0 {
		d.must(os.Chown(d.path("main.pml"), 1234, 1234))
	}
	describe := func() (all []uint32) {
		for _, name := range []string{"main.pml", "rest.h", "actual.h"} {
			stat := d.stat(name).Sys().(*syscall.Stat_t)
			all = append(all, stat.Mode, stat.Uid, stat.Gid)
		}
		return all
	}
	was := describe()
	d.succeeds(writeCommand)
	d.checkEdited()
	if now := describe(); !slices.Equal(now, was) {
		t.Errorf("the modes and owners are %o, and were %o", now, was)
	}
	if d.contents()["backup.pml"] != twoFileModel["main.pml"] {
		t.Error("the other hard link has lost the old text")
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	d := newDesk(t)
	d.must(os.Symlink("main.pml", d.path("soft.dot")))
	d.must(os.Link(d.path("rest.h"), d.path("hard.dot")))
	d.must(os.Link(d.path("calls.txt"), d.path("calls.dot")))
	d.must(os.WriteFile(d.path("other.pml"), []byte(twoFileModel["main.pml"]), 0o644))
	for _, line := range []string{
		"suggest main.pml -o main.pml", "suggest main.pml -o ../desk/rest.h", "suggest soft.dot --write -o main.pml",
		"suggest main.pml -o /dev/stdout >>main.pml", "suggest main.pml --graph hard.dot", "suggest main.pml --report rest.h",
		"compare main.pml other.pml --report other.pml", "compare main.pml other.pml --graph soft.dot",
		"topology main.pml --graph soft.dot", "automaton main.pml --graph hard.dot", "verify main.pml --graph soft.dot",
		"suggest main.pml --never claim.dot -o claim.dot", "verify main.pml --never claim.dot --graph claim.dot",
		"verify main.pml --trail rest.h", "replay main.pml calls.txt --trail calls.dot", "replay main.pml calls.txt --from other.pml --trail other.pml",
		"mpi calls.txt -o ./calls.txt", "mpi calls.txt --graph calls.dot",
		"mpi - -o calls.txt <calls.txt", "suggest - -o main.pml <main.pml",
	} {
		d.refuses("", line, "that would overwrite")
	}
}
