package ltl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chanopt/chanopt/ltl"
)

func Example() {
	violations, err := ltl.Violations(context.Background(), "[] (len(requests) > 0 -> <> served[id])")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(violations.Variables(), violations.IsSafety())
	fmt.Print(violations.NeverClaim())
	// Output:
	// [id requests served] false
	// never {
	// T0_S0:
	// 	if
	// 	:: true -> goto T0_S0
	// 	:: (len(requests) > 0) && !served[id] -> goto accept_S1
	// 	fi;
	// accept_S1:
	// 	if
	// 	:: !served[id] -> goto accept_S1
	// 	fi;
	// }
}

func ExampleParseNever() {
	for _, text := range []string{
		"never { do :: atomic { open -> assert(locked == 0) } :: else od }",
		"never { do :: open -> assert(locked == 0) :: else od }", // the assert looks at the next state
	} {
		claim, err := ltl.ParseNever(context.Background(), text)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(claim.Atoms(), claim.Len(), claim.IsStutterInvariant())
	}
	// Output:
	// [open (locked == 0)] 2 true
	// [open (locked == 0)] 3 false
}

func ExampleAutomaton_Edges() {
	claim, err := ltl.ParseNever(context.Background(), "never { do :: assert(safe) od }")
	if err != nil {
		log.Fatal(err)
	}
	for state := range claim.Len() {
		fmt.Printf("%d, accepting %v: %+v\n", state, claim.Accepting(state), claim.Edges(state))
	}
	// Output:
	// 0, accepting false: [{Cond:[{Atom:0 Negated:false}] To:0} {Cond:[{Atom:0 Negated:true}] To:1}]
	// 1, accepting true: [{Cond:[] To:1}]
}
