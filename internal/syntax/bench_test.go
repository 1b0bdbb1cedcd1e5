package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// generated returns an ordinary model of about so many lines.
func generated(lines int) []byte {
	var src strings.Builder
	src.WriteString("#define N 4\n#define NEXT(i) (((i) + 1) % N)\nmtype = {req, ack}\ninline put(c, v) {\n  c!req,v\n}\n")
	for i := range lines / 20 {
		fmt.Fprintf(&src, `/* Station %[1]d passes on what it gets. */
chan link%[1]d[N] = [2] of {mtype, byte};
byte seen%[1]d[N];

active [N] proctype station%[1]d() {
  byte v, k = _pid %% N;
end:
  do
  :: link%[1]d[k]?req,v ->
     if
     :: v < 10 && seen%[1]d[k] == 0 -> put(link%[1]d[NEXT(k)], v + 1)
     :: else -> printf("dropped %%d\n", v)
     fi
  :: atomic { nfull(link%[1]d[k]) -> link%[1]d[k]!ack,0 }
  :: timeout -> break
  od;
  seen%[1]d[k]++
  assert(seen%[1]d[k] <= N)
}

`, i)
	}
	return []byte(src.String())
}

func BenchmarkParse(b *testing.B) {
	for _, lines := range []int{200, 2000, 20000} {
		src := generated(lines)
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			b.ReportAllocs()
			for b.Loop() {
				if _, errs := Parse("m.pml", src, Options{}); len(errs) > 0 {
					b.Fatal(errs)
				}
			}
		})
	}
}

func BenchmarkBuildGrammar(b *testing.B) {
	for b.Loop() {
		newParser()
	}
}
