package cli

import (
	"testing"

	"github.com/chanopt/chanopt/internal/text/source"
)

func TestSpinsPlacesAreTheUsers(t *testing.T) {
	files := []*source.File{source.NewFile("dir/my model.pml", []byte("a;\nf(x);\nb;\nf(x);\nc\n")), source.NewFile("lib/f.h", []byte("h\n"))}
	const written = "/* header */\nh\na;\nf(x);\nb;\nf(x);\nedited\n"
	for message, want := range map[string]string{
		"spin: chanopt-input.pml:6, Error": "spin: dir/my model.pml:4, Error",
		"chanopt-input.pml:2":              "lib/f.h:1",
		"chanopt-input.pml:7":              "line 7 of the written model (`edited`)",
		"my_model.pml:3 and pan.c:12":      "dir/my model.pml:3 and pan.c:12",
	} {
		if got := inOwnPlaces(message, written, files); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}
