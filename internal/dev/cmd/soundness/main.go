// Command soundness holds the proofs against exact verdicts on generated pairs, for as long as asked.
//
//	go run ./internal/dev/cmd/soundness -pairs 200000
//
// It prints each failure, shrunk, in the form of internal/dev/soundness/testdata, and exits with 1 if there is one.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/dev/soundness"
)

var (
	pairs = flag.Int("pairs", 200_000, "stop after this many pairs have been judged")
	seed  = flag.Uint64("seed", 0, "the first seed")
	limit = flag.Duration("time", 0, "stop after this long")
	check = flag.Int("check", 20, "hold the analyses against real execution on one pair in this many; 0 for none")
	shy   = flag.Bool("rejected", false, "also print the right answers whose certificates are rejected")
	hunt  = flag.Bool("rules", false, "also look for a pair that needs each rule")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(2000) // the heap is tiny, and all of it garbage
	if !run() {
		os.Exit(1)
	}
}

func run() bool {
	// An interrupt ends the run between two seeds, so that no search is cut short.
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, start, printed := context.Background(), time.Now(), 0
	var c soundness.Campaign
	var shown rules.Ignored
	c.OnTrial = func(t *soundness.Trial) {
		if *check > 0 && c.Pairs%*check == 0 {
			c.Check(ctx, *seed, t)
		}
		c.CheckCertificates(ctx, *seed, t)
		if *hunt && t.Differs() {
			shown = huntRules(ctx, t, shown)
		}
	}
	for ; c.Pairs < *pairs && interrupted.Err() == nil && (*limit == 0 || time.Since(start) < *limit); *seed++ {
		for c.Run(ctx, *seed); printed < len(c.Failures); printed++ {
			fmt.Println(c.Failures[printed])
		}
	}
	for i := 0; *shy && i < len(c.Uncertified); i++ {
		fmt.Println(c.Uncertified[i])
	}
	fmt.Printf("%snext seed: %d\n", &c, *seed)
	return len(c.Failures) == 0
}

// huntRules prints the pair for each rule, not shown yet, without which it gets a wrong answer.
func huntRules(ctx context.Context, t *soundness.Trial, shown rules.Ignored) rules.Ignored {
	for rule := range rules.Count {
		if !shown.Enforces(rule) {
			continue
		}
		if q, needed := t.Needs(ctx, rule); needed {
			f := soundness.ShrinkWrong(ctx, t.Pair, q)
			fmt.Printf("without rule %v, %s\n%s\n", rule, f.What, f.Pair)
			shown |= rules.Ignore(rule)
		}
	}
	return shown
}
