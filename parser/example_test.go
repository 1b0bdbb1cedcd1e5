package parser_test

import (
	"errors"
	"fmt"

	"github.com/chanopt/chanopt/parser"
)

func Example() {
	model := `#include "link.h"
active proctype sender()   { link!1 }
active proctype receiver() { link?_ }
`
	file, err := parser.Parse("model.pml", []byte(model), parser.Options{
		Defines:  []string{"SIZE=2"},
		Formulas: []string{"[] (len(link) < SIZE)"},
		Overlay:  map[string][]byte{"link.h": []byte("chan link = [SIZE] of {byte}")},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(file.Name(), "reads", file.Files())
	// Output: model.pml reads [model.pml link.h]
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
		fmt.Print(list.Render())
	}
	// Output:
	// model.pml:1:14: expected an initial value, found `;`
	//     byte count = ;
	//                  ^
	// model.pml:3:3: this `do` has no `od`
	//       do
	//       ^
}
