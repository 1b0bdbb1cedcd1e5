package suggest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

const text = `chan jobs = [8] of { byte };
active proctype producer() { do :: jobs!1 :: jobs!2 od }
active proctype consumer() { byte job; do :: jobs?job -> assert(job > 0) od }
`

func Example() {
	file, err := parser.Parse("jobs.pml", []byte(text), parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := automata.NewModel(file)
	if err != nil {
		log.Fatal(err)
	}
	recommendation, err := suggest.Suggest(context.Background(), model, suggest.Options{Only: []suggest.Kind{suggest.Shorten}})
	if err != nil {
		log.Fatal(err)
	}
	for _, alteration := range recommendation.Alterations() {
		fmt.Println(alteration.Kind, alteration.Channels)
	}
	fmt.Println("proved:", recommendation.Proved())
	// Output:
	// shorten [jobs]
	// proved: [deadlock assertions]
}
