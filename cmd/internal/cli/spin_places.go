package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/text/source"
)

var spinPlace = regexp.MustCompile(`([\w.-]+):(\d+)`)

// inOwnPlaces rewords the places in a message of Spin as those of the user's files. Spin has read
// either these, under plainer names, or a text that was written from them.
func inOwnPlaces(message, written string, files []*source.File) string {
	return spinPlace.ReplaceAllStringFunc(message, func(place string) string {
		name, digits, _ := strings.Cut(place, ":")
		if name == spin.TextName {
			line, _ := strconv.Atoi(digits)
			return originOf(strings.Split(written, "\n"), line, files)
		}
		named := slices.DeleteFunc(slices.Clone(files), func(f *source.File) bool { return spin.ShownName(f.Name) != name })
		if len(named) != 1 {
			return place
		}
		return named[0].Name + ":" + digits
	})
}

// originOf finds a line of a written text in the files. Among equal lines it goes by those around them.
func originOf(written []string, line int, files []*source.File) string {
	at := func(lines []string, i int) string {
		if i < 0 || i >= len(lines) {
			return "\n"
		}
		return strings.TrimSpace(lines[i])
	}
	const reach = 20
	origin, best, wanted := "", -1, at(written, line-1)
	for _, file := range files {
		lines := strings.Split(file.Text, "\n")
		for i := range lines {
			if at(lines, i) != wanted {
				continue
			}
			alike := 0
			for d := -reach; d <= reach; d++ {
				if at(lines, i+d) == at(written, line-1+d) {
					alike++
				}
			}
			if alike > best {
				origin, best = fmt.Sprintf("%s:%d", file.Name, i+1), alike
			}
		}
	}
	if origin == "" {
		return fmt.Sprintf("line %d of the written model (`%s`)", line, strings.TrimSpace(wanted))
	}
	return origin
}
