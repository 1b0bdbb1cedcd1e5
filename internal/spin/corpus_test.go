package spin

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// TestCorpus holds the runner against answers that were recorded by running Spin directly.
func TestCorpus(t *testing.T) {
	testenv.NeedSpin(t)
	folder := testenv.Folder(t, "CHANOPT_CORPUS")
	for _, path := range testenv.CorpusSample(t) {
		if err := Accepts(t.Context(), Model{Path: path}); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	const stride = 20
	compared := 0
	for i, row := range testenv.Table(t, filepath.Join(folder, "spin.tsv")) {
		if i%stride != 0 || row["verdict"] == string(Unknown) {
			continue
		}
		results, err := Verify(t.Context(), Model{Path: filepath.Join(folder, row["model"])}, Options{}, row["property"])
		if err != nil {
			t.Fatal(err)
		}
		r := results[0]
		if string(r.Verdict) != row["verdict"] || r.Verdict == Holds && strconv.FormatInt(r.States, 10) != row["states"] {
			t.Errorf("got %+v, want %v", r, row)
		}
		compared++
	}
	t.Logf("%d rows compared", compared)
}
