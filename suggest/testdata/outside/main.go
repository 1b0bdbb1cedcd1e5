// Outside does the main job through the public packages alone.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx := context.Background()
	model, err := automata.Load(os.Args[1], parser.Options{})
	check(err)
	recommendation, err := suggest.Suggest(ctx, model, suggest.Options{Only: []suggest.Kind{suggest.Shorten}})
	check(err)
	check(recommendation.WriteFile(os.Args[2]))
	written, err := automata.Load(os.Args[2], parser.Options{})
	check(err)
	topology, err := written.Topology(ctx)
	check(err)
	comparison, err := emulation.Compare(ctx, model, written, emulation.Options{})
	check(err)
	fmt.Println(topology.Channels[0].Capacity, comparison.Answers()[0].Result)
}
