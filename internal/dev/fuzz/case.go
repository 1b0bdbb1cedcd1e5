package fuzz

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/dev/generate/mutate"
	"github.com/chanopt/chanopt/internal/dev/generate/relay"
	"github.com/chanopt/chanopt/internal/dev/soundness"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
)

// Case is a model and a way to run suggest and Spin on it.
type Case struct {
	Text   string
	Origin string // where the text came from

	Included, CRLF bool // the text is in a file that the model includes; its lines end as on Windows

	Output     string   // --diff or --write; empty for -o
	Properties []string // empty for all
	Only       string
	Fairness   string // --fair or --fair=false; empty for both
	Define     string
	Lossy      bool
	Hunt       bool

	Newest    bool // the judge is the second Spin
	GCC       bool // gcc builds pan too
	Unreduced bool // the searches without reduction are compared too
}

// save writes the model into a folder.
func (c Case) save(dir string) error {
	text := c.Text
	if c.CRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if c.Included {
		if err := os.WriteFile(filepath.Join(dir, "body.h"), []byte(text), 0o600); err != nil {
			return err
		}
		text = "#include \"body.h\"\n"
	}
	return os.WriteFile(filepath.Join(dir, modelFile), []byte(text), 0o600)
}

// modelFlags are those that suggest and verify share.
func (c Case) modelFlags() (flags []string) {
	if c.Lossy {
		flags = append(flags, "--lossy")
	}
	if c.Define != "" {
		flags = append(flags, "-D"+c.Define)
	}
	return flags
}

func (c Case) suggestFlags() []string {
	flags := append(c.modelFlags(), c.Output, c.Fairness, "--certificate", certificateFile)
	if c.Output == "" {
		flags = append(flags, "-o", writtenFile)
	}
	for _, name := range c.Properties {
		flags = append(flags, "--property", name)
	}
	if c.Only != "" {
		flags = append(flags, "--only", c.Only)
	}
	if c.Hunt {
		flags = append(flags, "--hunt")
	}
	return slices.DeleteFunc(flags, func(flag string) bool { return flag == "" })
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func someAlteration(r *rand.Rand) string {
	kinds := []string{"shorten", "rendezvous", "share", "exclusive"}
	for _, reduction := range catalog.All() {
		kinds = append(kinds, string(reduction.Traits().Kind))
	}
	return pick(r, kinds...)
}

// NewCase returns the case of a seed. Some are mutations of the given models; all are of the named families, if there are any.
func NewCase(seed uint64, models []string, only ...string) Case {
	r := rand.New(rand.NewPCG(seed, 2))
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	c := Case{Lossy: oneIn(25), Unreduced: oneIn(4), GCC: seed%50 == 0}
	c.Origin, c.Text = newText(r, models, only)
	switch r.IntN(20) {
	case 0:
		c.Output = "--diff"
	case 1:
		c.Output = "--write"
	case 2:
		c.Hunt = true
	case 3, 4, 5:
		c.Properties = someProperties(r, c.Text)
	case 6:
		c.Included = true
	case 7:
		c.CRLF = true
	}
	if oneIn(6) {
		c.Fairness = pick(r, "--fair", "--fair=false")
	}
	if oneIn(6) {
		c.Only = someAlteration(r) + "," + pick(r, "split,exclusive", "share,split", "exclusive", "fuse", "reset,blank,mute", "shorten,drop")
	}
	if strings.Contains(c.Text, "SETTING") && c.Output == "" && oneIn(2) {
		c.Define = fmt.Sprint("SETTING=", 1+r.IntN(3))
	}
	return c
}

func newText(r *rand.Rand, models, only []string) (origin, text string) {
	mutations := r.IntN(3)
	if len(only) == 0 && r.IntN(2) == 0 {
		only = families.Names()
	}
	switch roll := r.IntN(20); {
	case len(only) > 0:
		name := pick(r, only...)
		origin, text, mutations = "the family "+name, families.Named(name)(r), mutations/2
	case roll < 4:
		origin, text = "protocols", soundness.NewGenerator(r.Uint64()).Pair().Text(r.IntN(2))
	case roll < 7:
		origin, text = "relays", relay.New(r)
	case roll < 8:
		origin, text = "random programs", generate.New(r.Uint64(), generate.Focus(r.IntN(int(generate.Trace)+1))).Text()
	case roll < 12 && len(models) > 0:
		origin, text, mutations = "real models", pick(r, models...), mutations+1
	default:
		origin, text, mutations = "patterns", mutate.Pattern(r), 1+r.IntN(5)
	}
	for range mutations {
		text = mutate.Once(r, text)
	}
	return origin, text
}

func someProperties(r *rand.Rand, text string) (names []string) {
	_, program, err := load.Text(modelFile, text, load.Options{})
	if err != nil {
		return nil
	}
	for _, i := range r.Perm(len(program.Properties))[:1+r.IntN(2)] {
		names = append(names, program.Properties[i].Name)
	}
	return names
}

// Models returns the texts of the short models below a folder that have channels, stand alone,
// and have no embedded C, which Spin would run.
func Models(folder string) (texts []string, err error) {
	const longest = 6000
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".pml" {
			return err
		}
		bytes, err := os.ReadFile(path)
		has := func(word string) bool { return strings.Contains(string(bytes), word) }
		if len(bytes) > longest || !has("chan") || slices.ContainsFunc([]string{"include", "c_code", "c_expr", "c_decl", "c_state", "c_track"}, has) {
			return err
		}
		if tree, _, invalid := load.Text(modelFile, string(bytes), load.Options{}); invalid == nil {
			texts = append(texts, tree.Main.Text)
		}
		return err
	})
	return texts, err
}
