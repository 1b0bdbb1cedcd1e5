package model

import "testing"

func TestACCodeThatPrintsIsNoPrintf(t *testing.T) {
	var c Comparer
	printf, code := &Edge{Action: Print}, &Edge{Action: Print, InC: true}
	if c.Statement(printf, code) || !c.Statement(code, code) {
		t.Error("want the c_code to be the same as itself, and not as the printf")
	}
}
