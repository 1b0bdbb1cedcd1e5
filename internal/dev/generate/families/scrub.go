package families

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// scrubModel has workers that keep an old value along a path which the others' data seldom allows.
func scrubModel(r *rand.Rand) string {
	var text strings.Builder
	fmt.Fprintf(&text, "byte g = 1, h, last; byte table[3] = { 1, 2, %s };\nchan in = [%s] of { byte }; chan out = [%s] of { byte };\n",
		pick(r, "3", "3", "0"), pick(r, "0", "1", "2"), pick(r, "0", "1"))
	rare := func() string {
		return pick(r, "v == 0", "v > 3", "g == 0", "g > 3", "h == 4", "len(out) > 1", "table[v % 3] == 0", pick(r, "timeout", "v == 3", "g == 2", "h == v"))
	}
	for i := range pick(r, 1, 1, 2) {
		old := pick(r, "x", "x", "a[1]", "last")
		use := pick(r, "out!"+old, "h = "+old, "assert("+old+" != 2)", "g = "+old, "if :: "+old+" == 1 -> h = 1 :: else fi", "out!"+old+"; h = 0")
		body := pick(r,
			"if :: "+rare()+" :: else -> "+old+" = v fi; "+use,
			"if :: "+rare()+" -> "+use+" :: else fi; "+old+" = v; "+use,
			"k = 0; do :: k == 3 -> break :: k < 3 && table[k] == v -> "+old+" = k + 1; break :: else -> k++ od; "+use,
			"if :: "+rare()+" -> "+use+" :: "+old+" = v; "+use+" fi",
			"{ "+old+" = v; "+use+" } unless { "+rare()+" -> "+use+" }")
		fmt.Fprintf(&text, "active proctype W%d() {\n\tbyte v, k, x, a[2];\n\tend: do\n\t:: %s\n\tod\n}\n", i,
			pick(r, "in?v; "+body, "in?v; "+body, "atomic { in?v; "+body+" }", "in?v; atomic { "+body+" }"))
	}
	sends := "if :: in!1 :: in!2 :: " + pick(r, "in!3", "in!g", "g = 3 - g % 3", pick(r, "in!0", "in!h", "g = 0")) + " fi"
	fmt.Fprintf(&text, "active proctype S() { %s }\n", pick(r, sends+"; "+sends+"; "+sends, "end: do :: "+sends+" od"))
	fmt.Fprintf(&text, "active proctype R() { byte y; end: do :: %s od }\n",
		pick(r, "out?y; assert(y != 0)", "out?y; assert(y < 3)", "out?h", "out?1 :: out?2 :: out?3", "out?y; y != 0", "out?_ :: h == 3 -> assert(g != 1)"))
	return text.String() + pick(r, "", "", "ltl safe { [] (h != 3) }\n", "ltl live { [] (h == 1 -> <> (h != 1)) }\n", "ltl once { <> (g == 2) }\n")
}
