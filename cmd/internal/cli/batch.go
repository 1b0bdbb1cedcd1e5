package cli

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/base/budget"
)

// fileAnswer is the answer for one of many files.
type fileAnswer struct {
	outcome string // one word, which the summary counts
	tone    report.Tone
	detail  string
	json    any
}

type fileErrorJSON struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

type batchJSON struct {
	Files   []any          `json:"files"`
	Summary map[string]int `json:"summary"`
}

// eachFile prints a line for each file and a summary, in which the outcomes come in the given order.
func (a *app) eachFile(ctx context.Context, paths []string, asJSON bool, outcomes []string, answer func(path string) (fileAnswer, error)) error {
	if all := a.answerEach(ctx, paths, asJSON, answer); asJSON {
		a.stdout.json(all)
	} else {
		a.printOutcomes(all, len(paths), outcomes)
	}
	return nil
}

// answerEach prints a line for each file, or collects its JSON. A bad file does not stop the others; Ctrl-C does.
func (a *app) answerEach(ctx context.Context, paths []string, asJSON bool, answer func(path string) (fileAnswer, error)) batchJSON {
	all, width := batchJSON{Files: []any{}, Summary: map[string]int{}}, 0
	for _, path := range paths {
		width = max(width, utf8.RuneCountInString(path))
	}
	for _, path := range paths {
		if ctx.Err() != nil || a.stdout.err != nil {
			a.raise(statusUnknown)
			all.Summary["skipped"]++
			continue
		}
		one, err := guarded(path, answer)
		if err != nil {
			a.fail(err)
			first, _, _ := strings.Cut(budget.Reason(err), "\n")
			one = fileAnswer{"error", report.Bad, first, fileErrorJSON{path, budget.Reason(err)}}
		}
		if all.Summary[one.outcome]++; asJSON {
			all.Files = append(all.Files, one.json)
		} else {
			gap := strings.Repeat(" ", max(9-len(one.outcome), 2))
			a.stdout.printf("%-*s  %s%s%s\n", width, a.stdout.paint(plain, path), a.stdout.toned(one.tone, one.outcome), gap, a.stdout.paint(plain, one.detail))
		}
	}
	return all
}

func (a *app) printOutcomes(all batchJSON, files int, outcomes []string) {
	var counts []string
	for _, outcome := range slices.Concat(outcomes, []string{"error", "skipped"}) {
		if n := all.Summary[outcome]; n > 0 {
			counts = append(counts, outcome+" "+grouped(n))
		}
	}
	a.stdout.printf("\n%s: %s\n", counted(files, "file"), strings.Join(counts, ", "))
}

func guarded(path string, answer func(string) (fileAnswer, error)) (one fileAnswer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &bugError{cause, debug.Stack()}
		}
	}()
	return answer(path)
}
