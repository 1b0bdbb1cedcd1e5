package mpi

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/matrix"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

func TestThePapersExample(t *testing.T) {
	m, err := ReadFile(testenv.Testdata("mpi", "race.txt"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := m.Matrix(), (matrix.Matrix{{0, 2, 1}, {0, 0, 0}, {0, 0, 0}}); !reflect.DeepEqual(got, want) {
		t.Errorf("the matrix is %v, want %v", got, want)
	}
	if got := m.Census().WildcardRatio(); got != 0.5 {
		t.Errorf("the share of wildcards is %v, want 0.5", got)
	}
}

func TestMatrixAndComplexity(t *testing.T) {
	for text, want := range map[string]float64{
		"P0=Recv(1,0);Recv(1,0);Recv(*,0);Recv(1,*);Recv(1,9) P1=Send(0,0)":                 4.25,
		"P0=Send(0,0);Send(1,0);Recv(*,0) P1=Send(0,0);Send(1,0);Recv(0,0);IRecv(1,0,-123)": 8,
	} {
		if got := mustRead(t, text).Matrix(); got.Complexity() != want {
			t.Errorf("%s: %v measures %v, want %v", text, got, got.Complexity(), want)
		}
	}
}

const clean = "P0=ISend(1,2,-7);Wait(-7);Barrier;\nP1=Recv(*,*);Barrier;\n"

func inUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

var spellings = []string{
	"Proc0 = ISend(1, 2, -7); Wait(-7); Barrier\n\nProc1 = Recv(*, *); Barrier",
	"P_1 := recv(*,*); barrier()\nP_0 := MPI_Isend(01,2,-007); MPI_Wait(-7); BARRIER",
	"# title\nP0 = // first\n  ISend(1,2,-7)\n  Wait(-7) /* both\nwait */ Barrier\nP1 =\tRecv(*,*);;Barrier # caf\xe9",
	"P0=ISend(1,2,−7);\u00a0Wait(−7);Barrier P1=Recv(∗,∗);Barrier",
	"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1a",
	strings.ReplaceAll("# title\n"+clean, "\n", "\r"),
	strings.ReplaceAll(clean, "\n", "\n\f"),
	strings.ReplaceAll(clean, ";", "; \\ \t\r\n"),
	inUTF16(binary.LittleEndian, clean),
	inUTF16(binary.BigEndian, "// é😀\r\n"+clean+"\x1a"),
}

func TestSpellingsReadTheSame(t *testing.T) {
	want := mustTranslate(t, clean, Zero).Promela
	for _, text := range spellings {
		if got := mustTranslate(t, text, Zero).Promela; got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", text, got, want)
		}
	}
}

var faults = map[string]string{
	"":                                 "1:1: a path model starts with a rank",
	"chan c = [1] of { int };":         "1:1: a path model starts with a rank",
	"P0 Barrier":                       "1:4: expected `=` after `P0`, not `Barrier`",
	"P0=\nP0=":                         "2:1: rank 0 is given twice",
	"P1=Barrier":                       "1:1: there is a rank 1 but no rank 0",
	"P99999999999999999999=":           "1:1: a path model may have at most 1024 ranks",
	"P0=Bcast(0)":                      "1:4: expected Send, Ssend, ISend, Recv, IRecv, Wait, Barrier or the next rank, not `Bcast`",
	"P0=Recv(0,1\n\n":                  "1:12: expected `,` or `)` in this Recv, not the end of the file",
	"P0=Recv(0,)":                      "1:11: expected a number or `*` in this Recv, not `)`",
	"P0=Recv(0,1,2)":                   "1:13: this argument is one too many: write `Recv(source,tag)`",
	"P0=Wait":                          "1:4: the arguments are missing: write `Wait(request)`",
	"P0=Recv(1,0)":                     "1:9: there is no rank `1`: the ranks are 0 to 0",
	"P0=Recv(-1,0)":                    "1:9: there is no rank `-1`",
	"P0=Ssend(*,0)":                    "1:10: a send needs one destination",
	"P0=Recv(0,-1)":                    "1:11: a tag is `*` or a number from 0 to 2147483647, not `-1`",
	"P0=Recv(0,2147483648)":            "1:11: a tag is",
	"P0=IRecv(0,0,*)":                  "1:14: a request is a number",
	"P0=Wait(1);ISend(0,0,1)":          "1:9: no earlier ISend or IRecv of rank 0 has the request `1`",
	"P0=ISend(0,0,1)\nP1=Wait(1)":      "2:9: no earlier ISend or IRecv of rank 1",
	"P0=ISend(0,5);Wait(5);Ssend(0,1)": "1:23: rank 0 sends to rank 0 both with and without a tag",
	"P0=Barrier /* never closed":       "not a comment that has no `*/`",
	"P0=Barrier\x00":                   "1:11: there is a zero byte here; if the file is UTF-16",
	"P0=Barrier；":                      "1:11: `；` (U+FF1B) is a full-width character; type `;`",
	"P0=Barrier\xff":                   "1:11: `ÿ` (U+00FF) can only stand in a comment",
	"P0=Wait(–7)":                      "1:9: `–` (U+2013) is a dash; type `-`",
	"P0=Bar\u00adrier":                 "1:7: U+00AD is a soft hyphen; delete it",
	"P0=Barrier\xa0":                   "1:11: U+00A0 is a no-break space; type an ordinary space",
	"P0=MPI_Barier":                    "1:4: there is no call `MPI_Barier`; did you mean `Barrier`?",
}

func TestFaultsAreNamedAndPlaced(t *testing.T) {
	check := func(text, want string) {
		if _, err := Read("m.txt", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range faults {
		check(text, want)
	}
	check("P0="+strings.Repeat("Barrier;", maxCalls+1), "at most 20000 calls")
	check(strings.Repeat(" ", maxBytes+1), "at most 8 MiB")
	if _, err := ReadFile(t.TempDir()); err == nil || !strings.Contains(err.Error(), "cannot read the file") {
		t.Errorf("a folder gives %v", err)
	}
	if _, err := ReadFile("/dev/zero"); runtime.GOOS != "windows" && (err == nil || !strings.Contains(err.Error(), "at most 8 MiB")) {
		t.Errorf("an endless file gives %v", err)
	}
}

func TestAnyPathWillDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mon modèle.pml.bak")
	if err := os.WriteFile(path, []byte(clean), 0o600); err != nil {
		t.Fatal(err)
	}
	if m, err := ReadFile(path); err != nil || m.Census().Calls != 5 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestAFileNameStaysInItsComment(t *testing.T) {
	m := mustRead(t, clean)
	m.Name = "a\n#error *\\\n"
	translation, _ := NewTranslator(m, Infinite).Promela()
	if got := translation.Check(t.Context(), 1); got.Verdict != verify.Holds {
		t.Errorf("got %+v for\n%s", got, translation.Promela)
	}
	for _, target := range Targets[1:] {
		text := mustPrint(t, target, m, Infinite)
		if got := readers[target.Name](t, text).deadlocks(t, len(m.Ranks)); got != nil || !IsTranslation([]byte(text)) {
			t.Errorf("got %v for\n%s", got, text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	for text := range faults {
		f.Add([]byte(text))
	}
	paths, _ := filepath.Glob(testenv.Testdata("mpi", "*.txt"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		m, err := Read("m.txt", content)
		if err != nil {
			if placed := new(source.Error); !errors.As(err, &placed) || !strings.HasPrefix(placed.Render(), "m.txt:") {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		m.Matrix()
		for _, b := range []Buffering{Infinite, Zero} {
			m.Routes(b)
			translation, err := NewTranslator(m, b).Promela()
			if err != nil {
				continue
			}
			if _, _, err := load.Text("m.pml", translation.Promela, load.Options{}); err != nil {
				t.Fatalf("%v\n%s", err, translation.Promela)
			}
			ctx, cancel := context.WithTimeout(budget.WithMemory(t.Context(), 256<<20), time.Second)
			if d := translation.Check(ctx, 1).Deadlock; d != nil && len(d.Waiting) == 0 {
				t.Errorf("a deadlock in which no rank waits\n%s", translation.Promela)
			}
			cancel()
		}
	})
}
