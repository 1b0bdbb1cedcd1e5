package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chanopt/chanopt/cmd/internal/cli"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
)

// savedForm is a way to save a text that must not change what it means.
type savedForm struct {
	name string
	save func(string) string
	// output is the form that -o writes, where it is not save's, because Spin could not read that.
	output func(string) string
}

func asItIs(text string) string { return text }

var withCRLF = strings.NewReplacer("\n", "\r\n").Replace

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var saved []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + withCRLF(text))) {
			saved = order.AppendUint16(saved, unit)
		}
		return string(saved)
	}
}

var savedForms = []savedForm{
	{name: "CRLF", save: withCRLF},
	{name: "lone CR", save: strings.NewReplacer("\n", "\r").Replace},
	{name: "UTF-8 mark", save: func(text string) string { return "\ufeff" + withCRLF(text) }},
	{name: "UTF-16 little-endian", save: inUTF16(binary.LittleEndian), output: asItIs},
	{name: "UTF-16 big-endian", save: inUTF16(binary.BigEndian), output: asItIs},
	{name: "other bytes", save: strings.NewReplacer("café", "caf\xe9\xff\x00\x1a").Replace},
	{name: "no final line end", save: func(text string) string { return strings.TrimSuffix(text, "\n") }},
	{name: "form feeds", save: strings.NewReplacer("\n#define SPARE", "\n\f#define SPARE", " 2\n\n/**/", " 2\n\f\n/**/").Replace},
	{name: "final Ctrl-Z", save: func(text string) string { return text + "\x1a" }, output: asItIs},
	{name: "Ctrl-Z and a line end", save: func(text string) string { return text + "\x1a\r\n" }, output: asItIs},
	{name: "spaces after a backslash", save: strings.NewReplacer("\\\n", "\\ \t\n").Replace},
}

// preface gives each file something for every form to change.
const preface = "/* café */\n#define SPARE \"café\" \\\n 2\n\n/**/\n"

// sample is a model with its files by relative path.
type sample struct {
	path                    string
	files                   map[string]string
	properties, alterations []string // flags
}

// sampleOf reads the model at a path below root, and the files that it includes.
func sampleOf(t *testing.T, root, path string) sample {
	t.Helper()
	tree, _, err := load.File(filepath.Join(root, path), load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := sample{path: path, files: map[string]string{}}
	for _, file := range tree.Sources {
		name, err := filepath.Rel(root, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		s.files[name] = preface + strings.TrimRight(strings.ToValidUTF8(file.Text, "?"), "\n") + "\n"
	}
	return s
}

// enter saves the files in a new folder, and makes that the current one.
func (s sample) enter(t *testing.T, save func(string) string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range s.files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(save(text)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (s sample) saved(t *testing.T) map[string]string {
	files := map[string]string{}
	for name := range s.files {
		files[name] = contentOf(t, name)
	}
	return files
}

// printedBy runs a command in this process.
func printedBy(t *testing.T, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, complaints strings.Builder
	if status := cli.Run(args, strings.NewReader(stdin), &out, &complaints); status == 2 {
		t.Fatalf("%q is refused: %s", args, &complaints)
	}
	return out.String(), complaints.String()
}

// formOutcome is all that the commands make of a sample.
type formOutcome struct {
	answers      map[string]string
	output, diff string
	written      map[string]string
}

func (s sample) outcome(t *testing.T, save func(string) string) formOutcome {
	s.enter(t, save)
	o := formOutcome{answers: map[string]string{}}
	o.answers["topology"], _ = printedBy(t, "", "topology", s.path)
	o.answers["lint"], _ = printedBy(t, "", "lint", s.path)
	o.answers["verify"], _ = printedBy(t, "", slices.Concat([]string{"verify", s.path, "--jobs=1", "--timeout=0"}, s.properties)...)
	suggest := slices.Concat([]string{"suggest", s.path, "--timeout=0"}, s.properties, s.alterations)
	if o.diff, o.answers["suggest"] = printedBy(t, "", append(suggest, "--diff", "--force", "-o", "small.pml")...); o.diff != "" {
		o.output = contentOf(t, "small.pml")
		for _, text := range s.saved(t) { // the header has the hash of each file as it was saved
			o.output = strings.ReplaceAll(o.output, fmt.Sprintf("%x", sha256.Sum256([]byte(text))), "HASH")
		}
		printedBy(t, "", append(suggest, "--write", "--force")...)
	}
	o.written = s.saved(t)
	return o
}

// checkForms saves every file of the sample in each form, and reports whether suggest had anything to write.
func (s sample) checkForms(t *testing.T, forms []savedForm) bool {
	clean := s.outcome(t, asItIs)
	for _, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			got := s.outcome(t, form.save)
			for command, want := range clean.answers {
				if got.answers[command] != want {
					t.Errorf("%s answers\n%s\nwant\n%s", command, got.answers[command], want)
				}
			}
			for name, text := range clean.written {
				if want := form.save(text); got.written[name] != want {
					t.Errorf("--write leaves %s as\n%q\nwant\n%q", name, got.written[name], want)
				}
			}
			if clean.diff == "" {
				return
			}
			output := form.output
			if output == nil {
				output = form.save
			}
			if want := output(clean.output); strings.TrimSuffix(got.output, "\n") != strings.TrimSuffix(want, "\n") {
				t.Errorf("-o writes\n%q\nwant\n%q", got.output, want)
			}
			if strings.HasPrefix(form.name, "UTF-16") { // patch cannot edit it, so the diff is in UTF-8
				if got.diff != clean.diff {
					t.Errorf("the diff is\n%s\nwant\n%s", got.diff, clean.diff)
				}
				return
			}
			s.checkDiff(t, form, got)
		})
	}
	return clean.diff != ""
}

// checkDiff has patch apply the diff, which must do what --write did.
func (s sample) checkDiff(t *testing.T, form savedForm, o formOutcome) {
	testenv.Need(t, "patch")
	s.enter(t, form.save)
	patch := exec.CommandContext(t.Context(), "patch", "-p0", "--batch", "--binary")
	patch.Stdin = strings.NewReader(o.diff)
	if complaint, err := patch.CombinedOutput(); err != nil || !maps.Equal(s.saved(t), o.written) {
		t.Errorf("the diff does not do what --write does: %v\n%s%q", err, complaint, o.diff)
	}
}

func TestSavedForms(t *testing.T) {
	models := testenv.Testdata("models")
	// The channels of this one stand in an included file, and a property in a file of its own.
	included := sampleOf(t, filepath.Join(models, "paper"), "two-dedicated.pml")
	included.files["mes modèles/été 1.txt"] = preface + "#include \"../two-dedicated.pml\"\n"
	included.files["claim"] = preface + "never {\n\tdo\n\t:: assert(lastaction[0] <= 2)\n\tod\n}\n"
	included.path, included.properties = "mes modèles/été 1.txt", []string{"--never", "claim"}
	// Here suggest edits a macro, and there it adds lines.
	pipeline := sampleOf(t, filepath.Join(models, "families"), "pipeline.pml")
	halo := sampleOf(t, filepath.Join(models, "families"), "halo.pml")
	pipeline.alterations, halo.alterations = []string{"--only=rendezvous"}, []string{"--only=shorten,exclusive"}
	smaller := strings.NewReplacer("#define N 4", "#define N 1", "#define SLOTS 4", "#define SLOTS 1", "#define N 6", "#define N 2", "ROUNDS 4", "ROUNDS 2")
	for _, s := range []sample{included, pipeline, halo} {
		s.files[s.path] = smaller.Replace(s.files[s.path])
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			if !s.checkForms(t, savedForms) {
				t.Error("suggest changes nothing")
			}
		})
	}
}

// TestSavedFormsOfCorpus gives one form to each of some small models with buffered channels.
func TestSavedFormsOfCorpus(t *testing.T) {
	const mostStates, every = 300, 2
	root := testenv.Folder(t, "CHANOPT_CORPUS")
	large := map[string]bool{}
	for _, row := range testenv.Table(t, filepath.Join(root, "spin.tsv")) {
		if states, err := strconv.Atoi(cmp.Or(row["states_noreduce"], row["states"])); err != nil || states > mostStates || row["verdict"] != "holds" {
			large[row["model"]] = true
		}
	}
	n := 0
	for _, row := range testenv.Table(t, filepath.Join(root, "models.tsv")) {
		if large[row["model"]] || row["buffered"] == "0" {
			continue
		}
		if n++; n%every == 0 {
			form := n / every % len(savedForms)
			t.Run(row["model"], func(t *testing.T) {
				s := sampleOf(t, root, row["model"])
				s.alterations = []string{"--only=shorten,rendezvous,exclusive"}
				s.checkForms(t, savedForms[form:form+1])
			})
		}
	}
}

func TestSavedFormsOnStandardInput(t *testing.T) {
	text := preface + contentOf(t, testenv.Testdata("models", "families", "pipeline.pml"))
	for _, command := range []string{"topology", "lint"} {
		want, _ := printedBy(t, text, command, "-")
		for _, form := range savedForms {
			if got, _ := printedBy(t, form.save(text), command, "-"); got != want || !strings.Contains(got, "<stdin>") {
				t.Errorf("%s with %s answers\n%s\nwant\n%s", command, form.name, got, want)
			}
		}
	}
}
