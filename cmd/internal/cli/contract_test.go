package cli

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// manual returns a page, and the command's own if it has one.
func manual(t *testing.T, page, command string) string {
	t.Helper()
	pages := []string{page}
	if own := map[string]string{"lint": "lint.md", "mpi": "mpi.md", "lsp": "editors.md", "cluster verify": "store.md", "cluster worker": "store.md"}[command]; own != "" {
		pages = append(pages, own)
	}
	var text strings.Builder
	for _, page := range pages {
		content, err := os.ReadFile(testenv.Testdata("..", "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		text.Write(content)
	}
	return text.String()
}

func TestFlagsAreFrozenAndInTheManual(t *testing.T) {
	var lines []string
	for _, command := range append(newRootCommand(&app{}).Commands(), newClusterCommand(&app{}, nil).Commands()...) {
		name := strings.TrimLeft(strings.TrimPrefix(command.CommandPath(), "chanopt"), "- ")
		text := manual(t, "commands.md", name)
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if name == "cluster verify" && newVerifyCommand(&app{}).Flags().Lookup(f.Name) != nil {
				return
			}
			spellings := []string{"--" + f.Name}
			if f.Shorthand != "" {
				spellings = append(spellings, "-"+f.Shorthand)
			}
			lines = append(lines, fmt.Sprint(name, " ", strings.Join(spellings, " "), " ", f.Value.Type()))
			if !regexp.MustCompile("[` ](" + strings.Join(spellings, "|") + ")[` ]").MatchString(text) {
				t.Errorf("the manual lacks %s --%s", name, f.Name)
			}
		})
	}
	testenv.Frozen(t, "flags.txt", lines)
}

func TestJSONIsFrozenAndInTheManual(t *testing.T) {
	var lines []string
	for _, answer := range []struct {
		command string
		object  reflect.Type
	}{
		{"suggest", reflect.TypeFor[suggestionJSON]()},
		{"compare", reflect.TypeFor[comparisonJSON]()},
		{"topology", reflect.TypeFor[topologyJSON]()},
		{"automaton", reflect.TypeFor[automatonJSON]()},
		{"automaton --property", reflect.TypeFor[buchiJSON]()},
		{"verify", reflect.TypeFor[verificationJSON]()},
		{"replay", reflect.TypeFor[replayJSON]()},
		{"lint", reflect.TypeFor[lintJSON]()},
		{"mpi", reflect.TypeFor[mpiJSON]()},
		{"mpi of many files", reflect.TypeFor[mpiBatchJSON]()},
		{"many files", reflect.TypeFor[batchJSON]()},
		{"a bad one of many files", reflect.TypeFor[fileErrorJSON]()},
	} {
		text := manual(t, "json.md", answer.command)
		eachField(answer.object, "", func(path, name, kind string) {
			lines = append(lines, answer.command+": "+path+" "+kind)
			if !regexp.MustCompile("[`\"]" + name + "[`\"]").MatchString(text) {
				t.Errorf("the manual lacks %s of %s", path, answer.command)
			}
		})
	}
	testenv.Frozen(t, "json.txt", lines)
}

// eachField visits the fields of a struct as JSON has them, nested ones too.
func eachField(object reflect.Type, prefix string, visit func(path, name, kind string)) {
	for field := range object.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			eachField(field.Type, prefix, visit)
		}
		if name == "" || name == "-" {
			continue
		}
		inner, lists := field.Type, ""
		for ; inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice; inner = inner.Elem() {
			if inner.Kind() == reflect.Slice {
				lists += "[]"
			}
		}
		visit(prefix+name, name, lists+jsonKind(inner))
		if inner.Kind() == reflect.Struct {
			eachField(inner, prefix+name+".", visit)
		}
	}
}

func jsonKind(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.String, t.Kind() == reflect.Bool:
		return t.Kind().String()
	}
	return "object"
}
