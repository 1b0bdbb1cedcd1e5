package automata_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/parser"
)

func Example() {
	model, err := automata.Load("../testdata/models/paper/two-dedicated.pml", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	topology, err := model.Topology(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, use := range topology.Uses {
		fmt.Println(topology.Processes[use.Process].Name, use.Role, topology.Channels[use.Channel].Name)
	}
	// Output:
	// user:2 send chans[0]
	// user:1 receive chans[0]
	// user:1 send chans[1]
	// user:2 receive chans[1]
}

func ExampleModel_Properties() {
	model, err := automata.Load("../testdata/models/paper/two-dedicated.pml", parser.Options{Formulas: []string{"[] (len(chans[0]) < 2)"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Properties())
	// Output: [deadlock assertions user0_receive never_both_receive ltl_0]
}

func ExampleStructure_Automaton() {
	model, err := automata.Load("../testdata/models/paper/two-dedicated.pml", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	shared, err := model.Structure().Share(1, "chans")
	if err != nil {
		log.Fatal(err)
	}
	for _, structure := range []*automata.Structure{model.Structure(), shared} {
		automaton, err := structure.Automaton(context.Background(), automata.AutomatonOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(automaton.States)
	}
	// Output:
	// [[] [0,1] [1,0] [0,1 1,0]]
	// [[] [0,1] [1,0]]
}
