package emulation_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/parser"
)

func Example() {
	initial, err := automata.Load("../testdata/models/paper/two-dedicated.pml", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	candidate, err := automata.Load("../testdata/models/paper/two-shared.pml", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := emulation.Compare(context.Background(), initial, candidate, emulation.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range comparison.Answers() {
		fmt.Println(answer.Property, answer.Result)
	}
	// Output:
	// deadlock preserved
	// assertions preserved
	// user0_receive preserved
	// never_both_receive not-preserved
}

func ExampleCompareStructure() {
	model, err := automata.Load("../testdata/models/paper/email-dedicated.pml", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	shared, err := model.Structure().Share(1, "link[0]", "link[1]")
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := emulation.CompareStructure(context.Background(), shared, emulation.Options{Properties: []string{"deadlock"}})
	if err != nil {
		log.Fatal(err)
	}
	answer := comparison.Answers()[0]
	fmt.Println(answer.Result, "by", answer.Method)
	// Output: preserved by reorder
}
