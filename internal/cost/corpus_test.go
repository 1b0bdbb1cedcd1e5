package cost

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/testenv"
)

func TestSmallerCanBeWorse(t *testing.T) {
	folder := testenv.Folder(t, "CHANOPT_CORPUS")
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(folder, path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	conway, snoopy := read("erigone/pcdp-erigone/conway.pml"), read("spin/snoopy.pml")
	hinted := strings.NewReplacer("Generator() {", "Generator() { xs inC;", "Compress() {", "Compress() { xr inC; xs pipe;",
		"Output() {", "Output() { xr pipe; xs outC;", "Printer() {", "Printer() { xr outC;").Replace(conway)
	for name, pair := range map[string][2]string{
		"conway": {capacities.ReplaceAllString(conway, "= [0] of"), hinted},
		"snoopy": {regexp.MustCompile(`\[QSZ\]`).ReplaceAllString(snoopy, "[1]"), snoopy},
	} {
		c := compared(t, deadlock, parse(t, pair[0]), parse(t, pair[1]))
		if t.Logf("%s: %+v", name, c); c.Verdict != Worse {
			t.Errorf("%s: the smaller structure is %v", name, c.Verdict)
		}
	}
}
