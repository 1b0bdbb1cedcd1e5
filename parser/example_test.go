package parser_test

import (
	"errors"
	"fmt"

	"github.com/chanopt/chanopt/parser"
)

func Example() {
	model := `chan link = [SIZE] of { byte }
active proctype sender()   { link!1 }
active proctype receiver() { link?_ }
`
	file, err := parser.Parse("model.pml", []byte(model), parser.Options{
		Defines:  []string{"SIZE=2"},
		Formulas: []string{"[] (len(link) < SIZE)"},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("read", file.Paths())
	// Output: read [model.pml]
}

func ExampleErrorList() {
	model := `byte count = ;
init {
  do
  :: count++
}
`
	_, err := parser.Parse("model.pml", []byte(model), parser.Options{})
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		for _, fault := range list {
			fmt.Print(fault, "\n", fault.Excerpt)
		}
	}
	// Output:
	// model.pml:1:14: expected an initial value, found `;`
	//     byte count = ;
	//                  ^
	// model.pml:3:3: this `do` has no `od`
	//       do
	//       ^
}
