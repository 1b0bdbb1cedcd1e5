// Command gains runs suggest on models, and Spin before and after, and prints a Markdown table.
//
//	go run ./internal/dev/cmd/gains [flags] FOLDER|MODEL...
//
// A folder's models are those that its models.tsv lists, or else its .pml files. It exits with 1
// if a verdict changes, Spin refuses a result, or a model gets worse.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/dev/gains"
	"github.com/chanopt/chanopt/suggest"
)

func main() {
	s := gains.Settings{Memory: 2 << 30}
	list := func(to *[]string) func(string) error {
		return func(value string) error { *to = append(*to, strings.Split(value, ",")...); return nil }
	}
	var only []string
	flag.Func("D", "define a macro", list(&s.Defines))
	flag.Func("property", "properties to keep (default all)", list(&s.Properties))
	flag.Func("only", "kinds of alteration (default all)", list(&only))
	flag.DurationVar(&s.Timeout, "timeout", 30*time.Second, "budget of suggest")
	flag.DurationVar(&s.Spin.Timeout, "spin-timeout", 8*time.Second, "cap on each search by Spin")
	flag.IntVar(&s.Spin.MemoryMB, "spin-mb", 800, "cap on Spin's memory")
	flag.IntVar(&s.Spin.Optimisation, "O", 0, "the C compiler's level")
	flag.StringVar(&s.Spin.Compiler, "cc", "", "the C compiler of Spin's verifiers")
	flag.BoolVar(&s.SkipSpin, "no-spin", false, "only run suggest")
	flag.BoolVar(&s.Again, "again", false, "check that a second suggest finds nothing")
	verbose := flag.Bool("v", false, "list the alterations, and what was rejected")
	flag.Parse()
	for _, kind := range only {
		s.Only = append(s.Only, suggest.Kind(kind))
	}
	s.Spin.HashBits = 22
	if err := run(flag.Args(), s, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "gains:", err)
		os.Exit(1)
	}
}

func run(args []string, s gains.Settings, verbose bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Println(gains.Header)
	var rows []*gains.Row
	faults := 0
	for _, arg := range args {
		paths, err := gains.ModelsIn(arg)
		if err != nil {
			return err
		}
		for _, path := range paths {
			row, err := gains.Measure(ctx, path, s)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			rows, faults = append(rows, row), faults+len(row.Faults())
			show(row, strings.TrimPrefix(path, filepath.Clean(arg)+string(filepath.Separator)), verbose)
		}
	}
	if fmt.Print("\n", gains.Summary(rows)); faults > 0 {
		return fmt.Errorf("%d faults", faults)
	}
	return nil
}

func show(row *gains.Row, name string, verbose bool) {
	if row.Buffered || row.Recommends() {
		fmt.Println(row.Line(name))
	}
	for _, fault := range row.Faults() {
		fmt.Println("FAULT:", name+":", fault)
	}
	if !verbose {
		return
	}
	for _, a := range row.Advice.Alterations {
		fmt.Println("    made:", a.Kind, a.Summary, a.Detail, a.Warning)
	}
	for _, r := range row.Advice.Rejected {
		fmt.Println("    rejected:", r.Reason)
	}
	for _, a := range row.Advice.Doubtful {
		fmt.Println("    doubtful:", a.Kind, a.Summary)
	}
	for _, t := range row.Advice.TradeOffs {
		fmt.Printf("    without %s: %.1f times fewer\n", t.Property, t.Ratio)
	}
	if row.Recommends() {
		fmt.Printf("    estimate: %+v\n", row.Advice.Gain)
	}
}
