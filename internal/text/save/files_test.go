package save

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFilesAreWrittenAllOrNone(t *testing.T) {
	folder := t.TempDir()
	old, fresh, last := filepath.Join(folder, "old"), filepath.Join(folder, "new"), filepath.Join(folder, "last")
	if err := os.WriteFile(old, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	failing := disk{rename: func(from, to string) error {
		if to == last {
			return errors.New("refused")
		}
		return os.Rename(from, to)
	}}
	files := []Content{{old, []byte("1")}, {fresh, []byte("2")}, {last, []byte("3")}}
	err := failing.files(files)
	left, _ := os.ReadDir(folder)
	if data, lost := os.ReadFile(old); err == nil || len(left) != 1 || lost != nil || len(data) > 0 {
		t.Errorf("got %v, and %v with %q", err, left, data)
	}
	err = Files(files)
	if left, _ = os.ReadDir(folder); err != nil || len(left) != 3 {
		t.Errorf("got %v and %v", err, left)
	}
}
