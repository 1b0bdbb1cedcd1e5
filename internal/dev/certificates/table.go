package certificates

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/suggest"
)

// Header opens the table.
const Header = "| model | suggest, s | compare, s | check, s | compare | checker |\n|---|--:|--:|--:|---|---|"

// Row is the measurement of a model that suggest alters, or of a pair.
type Row struct {
	Name                    string
	Suggest, Compare, Check time.Duration
	// Unproved says why compare fell short, and Rejected why the checker did.
	Unproved, Rejected error
	// ByVerdict is set if compare had to search both models, for want of a proof of the edits.
	ByVerdict bool
}

func (r *Row) String() string {
	say := func(err error, otherwise string) string {
		if err == nil {
			return otherwise
		}
		return fmt.Sprintf("%.200s", strings.NewReplacer("|", `\|`, "\n", " ").Replace(err.Error()))
	}
	return fmt.Sprintf("| %s | %.3f | %.3f | %.3f | %s | %s |", r.Name, r.Suggest.Seconds(), r.Compare.Seconds(), r.Check.Seconds(),
		say(r.Unproved, map[bool]string{false: "proved", true: "proved by verdict"}[r.ByVerdict]), say(r.Rejected, "accepted"))
}

// Model measures what suggest writes, and returns nil if it alters nothing. Suggestions are kept
// in the folder keep, unless that is "", and taken from there the next time.
func (b Budget) Model(ctx context.Context, path, keep string) (*Row, error) {
	original, _, err := load.File(path, load.Options{})
	if err != nil {
		return nil, err
	}
	s, err := b.kept(ctx, original, keep)
	if err != nil || s.Text == "" {
		return nil, err
	}
	written, _, err := load.Text("written.pml", s.Text, load.Options{})
	if err != nil {
		return nil, err
	}
	r, trees := &Row{Name: path, Suggest: s.Time}, [2]*ast.File{original, written}
	r.compare(ctx, b, trees)
	r.check(ctx, b, trees, []byte(s.Certificate))
	return r, ctx.Err()
}

func (b Budget) kept(ctx context.Context, original *ast.File, folder string) (s Suggestion, err error) {
	path := filepath.Join(folder, fmt.Sprintf("%s.%.4x.json", filepath.Base(original.Main.Name), sha256.Sum256([]byte(original.Main.Name))))
	if text, err := os.ReadFile(path); folder != "" && err == nil {
		return s, json.Unmarshal(text, &s)
	}
	if s, err = b.suggest(ctx, original, suggest.Options{}); err != nil || ctx.Err() != nil || folder == "" {
		return s, err
	}
	text, err := json.Marshal(s)
	return s, errors.Join(err, os.MkdirAll(folder, 0o750), os.WriteFile(path, text, 0o600))
}

// Pair measures the certificate that compare writes for the initial.pml and candidate.pml of a folder.
func (b Budget) Pair(ctx context.Context, folder string) (r *Row, err error) {
	var trees [2]*ast.File
	for side, name := range [...]string{"initial.pml", "candidate.pml"} {
		if trees[side], _, err = load.File(filepath.Join(folder, name), load.Options{}); err != nil {
			return nil, err
		}
	}
	r = &Row{Name: folder}
	c := r.compare(ctx, b, trees)
	if r.Rejected = r.Unproved; r.Unproved == nil {
		text, err := c.Certificate(ctx)
		if err != nil {
			return nil, err
		}
		r.check(ctx, b, trees, text)
	}
	return r, ctx.Err()
}

func (r *Row) compare(ctx context.Context, b Budget, trees [2]*ast.File) comparison {
	c, err := b.compare(ctx, trees, emulation.Options{})
	if r.Compare, r.Unproved = c.time, err; len(c.left) > 0 {
		r.Unproved = fmt.Errorf("%s is %s: %s", c.left[0].Property, c.left[0].Result, c.left[0].Reason)
	}
	r.ByVerdict = r.Unproved == nil && slices.ContainsFunc(c.Differences(), func(d emulation.Difference) bool { return !d.Proved })
	return c
}

func (r *Row) check(ctx context.Context, b Budget, trees [2]*ast.File, text []byte) {
	report, took, err := b.check(ctx, trees, text)
	if r.Check, r.Rejected = took, err; err == nil && len(report.Uncertified) > 0 {
		r.Rejected = errors.New("it leaves out " + strings.Join(report.Uncertified, ", "))
	}
}

// Summary gives the shares, and the geometric means of the times of the certificates that are accepted.
func Summary(rows []*Row) string {
	var accepted, proved, byVerdict int
	var overSuggest, overCompare []float64
	for _, r := range rows {
		if r.Unproved == nil {
			proved++
		}
		if r.ByVerdict {
			byVerdict++
		}
		if r.Rejected != nil {
			continue
		}
		if accepted++; r.Suggest > 0 {
			overSuggest = append(overSuggest, float64(r.Check)/float64(r.Suggest))
		}
		if r.Unproved == nil {
			overCompare = append(overCompare, float64(r.Check)/float64(r.Compare))
		}
	}
	return fmt.Sprintf("Of %d, the checker accepts %d, and compare proves %d (%d of them by verdict).\n", len(rows), accepted, proved, byVerdict) +
		mean("suggest", overSuggest) + mean("compare", overCompare)
}

func mean(peer string, ratios []float64) string {
	if len(ratios) == 0 {
		return ""
	}
	logs := 0.0
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	return fmt.Sprintf("Checking takes %.2f of the time of %s (%.2f to %.2f).\n", math.Exp(logs/float64(len(ratios))), peer, slices.Min(ratios), slices.Max(ratios))
}
