package syntax

// A testCase feeds the parser's test, the comparison with Spin and the fuzzers' seeds.
type testCase struct {
	src string
	// tree is the dump of the last unit, or for one made by body, of its statements.
	tree string
	// errors are all the errors, each as the start of "line:column: message".
	errors []string
	// spinDiffers says why Spin accepts what has errors here, or refuses what has none.
	spinDiffers string
}

const prelude = "mtype = {A, B}; typedef T {byte f[2]}; T t[2]; byte x, y, a[3]; bool p, q, r; chan c = [2] of {byte, byte};\n"

// body puts statements in a process, from line 3 on.
func body(statements string) string { return prelude + "init {\n" + statements + "\n}\n" }

// ltl puts a formula in a block, on line 3.
func ltl(formula string) string {
	return prelude + "active proctype P() { byte v; L: v++ } ltl {\n" + formula + "\n}\n"
}

func fails(src string, errors ...string) testCase { return testCase{src: src, errors: errors} }

var valid = []testCase{
	// Declarations.
	{src: "init {skip}\nhidden byte a[2*(1+1)] = 3, b", tree: "VarDecl:hidden(byte Declarator(a *(2 Paren(+(1 1))) 3) Declarator(b))"},
	{src: "init {skip} unsigned u : 3 = 1", tree: "VarDecl(unsigned Declarator(u 3 1))"},
	{src: "init {skip} byte in[2] = {1, 'a'}", tree: "VarDecl(byte Declarator(in 2 1 97))"},
	{src: "init {skip} mtype { A, B C, }", tree: "MtypeDecl(A B C)"},
	{src: "init {skip} mtype:m = {A}; chan c[2] = [0] of {mtype:m, chan}", tree: "VarDecl(chan Declarator(c 2 ChanInit(0 Type(m) chan)))"},
	{src: "init {skip} typedef T {\nbyte a\nchan c = [1] of {bit} bit b;\n}", tree: "Typedef(T VarDecl(byte Declarator(a)) VarDecl(chan Declarator(c ChanInit(1 bit))) VarDecl(bit Declarator(b)))"},
	{src: "init {skip} byte a byte b = 3\n- 1", tree: "VarDecl(byte Declarator(b -(3 1)))"},
	{src: "init {skip} short n = 010", tree: "VarDecl(short Declarator(n 10))"},
	{src: "init {skip} int n = 4294967295 + '\\n' + '\\0'", tree: "VarDecl(int Declarator(n +(+(-1 10) 48)))"},

	{src: "init {skip} mtype {A;}; chan c = [1] of {byte;}", tree: "VarDecl(chan Declarator(c ChanInit(1 byte)))"},

	// Units.
	{src: "active [2] proctype P(byte a, b; chan c) priority 2 provided (_pid > 0) {skip}", tree: "Proc:Active(2 P VarDecl(byte Declarator(a) Declarator(b)) VarDecl(chan Declarator(c)) 2 >(_pid 0) Block(1))"},
	{src: "active D_proctype P() {skip};;", tree: "Proc:1:Active(P Block(1))"},
	{src: "init priority 3 {skip}", tree: "Proc:2(3 Block(1))"},
	{src: "init {skip} never n {np_}", tree: "Proc:3(n Block(np_))"},
	{src: "chan c = [1] of {bit}; init {c!1} notrace {c!1}", tree: "Proc:5(Block(Send(c 1)))"},
	{src: "init {skip} c_decl {\n\\#include <stdio.h>\nstruct s { char c; };\n}", tree: `CCode:Decl:\#include <stdio.h> struct s { char c; };`},
	{src: "init {skip} c_state \"int n\" \"Global\" \"1\"", tree: `c_state "int n" "Global" "1"`},
	{src: "init {skip} inline f(a) { this is never read }", tree: "Inline(f a)"},
	{src: "init {skip} */", tree: "Proc:2(Block(1))"},
	{src: "byte x; init { ltl p {[] x}\nskip }", tree: "LTL(p [](x))"},

	// Statements.
	{src: body("c!1,2; c!!A(x); c?x,_; c??A(eval(y)); c?<x,-1>; c??<(x,y)>"), tree: "Send(c 1 2) Send:Sorted(c A x) Receive(c x _) Receive:Random(c A eval(y)) Receive:Copy(c x -(1)) Receive:Random:Copy(c x y)"},
	{src: body("c?[1,x] && nempty(c) -> t[1].f[x]--"), tree: "&&(Poll(c 1 x) nempty(c)) IncDec:Decrement(Index(Selector(Index(t 1) f) x))"},
	{src: body("x = (p -> 1 : 2) + -y * ~3 << 1 | 4 & 5"), tree: "Assign(x |(<<(+(Conditional(p 1 2) *(-(y) ~(3))) 1) &(4 5)))"},
	{src: body("do :: x -> break :: else x++ od"), tree: "Choice:Loop(Option(x break) Option(else IncDec(x)))"},
	{src: body("atomic {x++} d_step {y++} {skip}"), tree: "Atomic(Block(IncDec(x))) Atomic:DStep(Block(IncDec(y))) Block(1)"},
	{src: body("skip;; goto done -> ; done:"), tree: "1 Goto(done) Labeled(done)"},
	{src: body("skip; a1: a2:\nx++"), tree: "1 Labeled(a1 Labeled(a2 IncDec(x)))"},
	{src: body("{x++}\nunless {y}"), tree: "Unless(Block(IncDec(x)) Block(y))"},
	{src: body("for (x : 0 .. 2)\n{ y++ }\nfor (x in a) {skip}"), tree: "For(x 0 2 Block(IncDec(y))) For(x a Block(1))"},
	{src: body("select (x : 1..33); select (x : 1..34); select (x : 1 .. y)"), tree: "Select:Unrolled(x 1 33) Select(x 1 34) Select(x 1 y)"},
	{src: body("xr c; xs c; assert x; printf(\"%d\\n\", x); printm(A)"), tree: `Exclusive(c) Exclusive:Send(c) Assert(x) Printf:%d\n(x) Printm(A)`},
	{src: body("set_priority(_pid, get_priority(0))"), tree: "SetPriority(_pid get_priority(0))"},
	{src: body("c_code [1] { if (1) { now.x += '}'; } }\nc_expr { now.x }"), tree: "CCode:1:if (1) { now.x += '}'; } CExpr:now.x"},
	{src: "proctype P(byte n) {L: skip} init { pid i; i = run P(1) priority 2; P[i]@L; P:n > 0 }", tree: "Proc:2(Block(VarDecl(pid Declarator(i)) Assign(i Run(P 1 2)) RemoteLabel(P i L) >(RemoteVar(P n) 0)))"},

	// Line ends.
	{src: body("x = 3\n- y"), tree: "Assign(x 3) -(y)"},
	{src: body("x = (3\n- y) -\n1"), tree: "Assign(x -(Paren(-(3 y)) 1))"},
	{src: body("timeout\n-> x++\ntimeout\nx--"), tree: "timeout IncDec(x) timeout IncDec:Decrement(x)"},
	{src: body("x = 3 /*\n*/ - y"), tree: "Assign(x 3) -(y)"},
	{src: body("x = 3 \\\n - y"), tree: "Assign(x 3) -(y)"},
	{src: body("x = 3\\\n-y"), tree: "Assign(x -(3 y))"},
	{src: body("#define M 3 \\\n - y\nx = M"), tree: "Assign(x -(3 y))"},
	{src: body("#define ID(v) v\nx = ID(3\n- y)"), tree: "Assign(x -(3 y))"},
	{src: body("#define ID(v) v\nx = ID(3\n) - y"), tree: "Assign(x 3) -(y)"},
	{src: body("x-->y++"), tree: "x IncDec(y)"},

	// Macros and inlines.
	{src: body("#define N !p\nc!N,1"), tree: "Send:Sorted(c p 1)"},
	{src: body("#define N -1\nx = y-N"), tree: "Assign(x -(y -(1)))"},
	{src: body("#if 0\nit's prose, \"with quotes\n#else\nskip\n#endif"), tree: "1"},
	{src: "chan c = [1] of {bit}; inline f(v) { c!v } init { f(!1) }", tree: "Proc:2(Block(Call(f Block(Send(c !(1))))))"},
	{src: "byte x; inline f(v) { x = v * 2 } inline g(v) { f(v + 1) } init { g(3) g(x) }", tree: "Proc:2(Block(Call(g Block(Call(f Block(Assign(x +(3 *(1 2))))))) Call(g Block(Call(f Block(Assign(x +(x *(1 2)))))))))"},
	{src: "byte x; inline f(v) { return v\nskip } init { x = f(1\n) }", tree: "Proc:2(Block(Call(x f Block(Return(1) 1))))"},
	{src: "byte x; inline f() { g() } inline g() { x++ } init { f() }", tree: "Proc:2(Block(Call(f Block(Call(g Block(IncDec(x)))))))"},
	{src: "byte x; inline f(A) { x = A } mtype = {A}; init { f(7) }", tree: "Proc:2(Block(Call(f Block(Assign(x A)))))"},
	{src: "byte x; inline f() { select (x : 1..2) } init { f() }", tree: "Proc:2(Block(Call(f Block(Select(x 1 2)))))"},
	{src: "#pragma tidy\ninit {skip}", tree: "Proc:2(Block(1))", spinDiffers: "gcc passes the line on, and Spin cannot read it"},

	// Formulas.
	{src: ltl("[] p U q U r"), tree: "LTL(U(U([](p) q) r))"},
	{src: ltl("p -> q -> r <-> p"), tree: "LTL(<->(->(->(p q) r) p))"},
	{src: ltl("p || q && r V x + 1 > 2"), tree: "LTL(||(p &&(q V(r >(+(x 1) 2)))))"},
	{src: ltl("always eventually\np implies p stronguntil q;"), tree: "LTL(->([](<>(p)) U(p q)))"},
	{src: ltl("r equivalent p release q"), tree: "LTL(<->(r V(p q)))"},
	{src: ltl("p weakuntil q"), tree: "LTL(W(p q))"},
	{src: ltl("[]<>!(P@L && P[0]:v<1 || c?[1,2])"), tree: "LTL([](<>(!(Paren(||(&&(RemoteLabel(P L) <(RemoteVar(P 0 v) 1)) Poll(c 1 2)))))))"},
	{src: ltl("[] x == 1"), tree: "LTL(==([](x) 1))"},
	{src: ltl("X p && next q"), tree: "LTL(&&(X(p) X(q)))", spinDiffers: "it is built without the next operator"},
}

var invalid = []testCase{
	// Blocks.
	fails(body("if\n:: x++"), "3:1: this `if` has no `fi`"),
	fails(body("do\n:: if\n   :: x++\nod"), "4:4: this `if` has no `fi`"),
	fails(body("if\n:: x ->\n  if\n  :: y++\n:: else\nfi"), "5:3: this `if` has no `fi`"),
	fails(body("do\n:: x++\nfi"), "5:1: `do` ends with `od`, not with `fi`"),
	fails(body("  atomic {\n    x++"), "3:10: this `{` has no `}`"),
	fails(body("do\n:: atomic { x++\n:: y++\nod"), "4:11: this `{` has no `}`"),
	fails("active proctype P() {\n  skip\ninit { skip }", "1:21: this `{` has no `}`"),
	fails("inline f() {\n  atomic {\n    skip\n}\ninit { f() }", "2:10: this `{` has no `}`"),
	fails("inline f() { if :: skip }\ninit { if :: f() :: f() fi }", "1:14: this `if` has no `fi`"),
	fails("byte x; ltl { [] x\ninit { skip }", "1:13: this `{` has no `}`"),
	fails(body("x++\nfi"), "4:1: this `fi` closes nothing"),
	fails(body("do\n:: x++ }\n:: y++\nod"), "4:8: this `}` closes nothing"),
	fails(body("if :: do :: x++ fi fi"), "3:17: `do` ends with `od`, not with `fi`"),
	fails(body("do :: atomic { x++ :: y++ } od"), "3:20: `::` has no `if` or `do` before it"),
	fails("init { skip } }", "1:15: this `}` closes nothing"),
	fails(body(":: x++\n:: y++\nod"), "3:1: `::` has no `if` or `do` before it"),
	fails(body("if x -> y++ fi"), "3:4: expected `::` after `if`"),
	fails("init { }", "1:8: expected a statement, found `}`; write `skip`"),
	fails(body("if :: fi"), "3:7: expected a statement, found `fi`"),
	fails(body("; x++"), "3:1: expected a statement, found `;`"),
	fails("init { c_code { f(); ", "1:15: the `{` of this `c_code` has no `}`"),

	// Statements and expressions.
	fails(body("x = 1 y = 2"), "3:7: expected `;`, found `y`"),
	fails(body("if :: skip fi x++"), "3:15: expected `;`, found `x`"),
	fails(body("x = (1 + 2;"), "3:11: expected `)`, found `;`"),
	fails(body("x = a[1\n]"), "3:7: expected `]`, found the end of the line"),
	fails(body("p\n&& q"), "4:1: expected a statement, found `&&`; the line end before it"),
	fails(body("if :: skip fi\nunless {p}"), "4:1: expected a statement, found `unless`; the line end"),
	fails(body("c?<x,y>\nx++"), "4:1: expected `;`, found `x`; a line end does not"),
	fails(body("x += 1"), "3:4: expected an expression, found `=`; Promela has no `+=`"),
	fails(body("(x = 1)"), "3:4: expected `)`, found `=`; a comparison is written `==`"),
	fails(body("p = !!q"), "3:5: expected an expression, found `!!`; Spin reads"),
	fails(body("!full(c)"), "3:2: Spin allows `full` only as a condition"),
	fails(body("c!(p && empty(c)),1"), "3:9: Spin allows `empty` only"),
	fails(body("x + 1 = 2"), "3:1: `x + 1` is not a variable"),
	fails(body("c?x+1,y"), "3:4: expected `;`, found `+`"),
	fails(body("c?;"), "3:3: expected a variable, a constant or `eval(...)`"),
	fails(body("c!;"), "3:3: expected an expression"),
	fails(body("x = 0x1f"), "3:5: `0x1f` is not a number"),
	fails(body("x = 'ab'"), "3:5: single quotes must hold exactly one character"),
	fails(body("printf(\"a)"), "3:8: this `\"` is not closed"),
	fails(body("printf(x)"), "3:8: expected a string in double quotes"),
	fails(body("for (x = 1) {skip}"), "3:8: expected `:` or `in`, found `=`"),
	fails(body("select (x : 3 .. 1)"), "3:1: the range of this `select` is empty"),
	fails(body("#define N 3\nfor (x : 0..N) {skip}"), "4:13: macro `N` is not expanded here"),
	fails(body("goto 3"), "3:6: expected a name"),
	fails(body("L: byte z"), "3:1: a declaration cannot have a label"),
	fails(body("mtype = {C}"), "3:1: mtype constants must be declared at the top level"),
	fails(body("return 1"), "3:1: `return` can only stand in an inline"),
	fails(ltl("p until until q"), "3:9: expected an expression, found `until`"),
	fails(ltl("(p -> 1 : 0)"), "3:9: expected `)`, found `:`"),

	// Declarations.
	fails("chan c = [1] of {byte}, d = [1] of {byte}; init {skip}", "1:23: Spin ends a declaration at `}`"),
	fails("chan c = [1] {byte}; init {skip}", "1:14: expected `of`, found `{`"),
	fails("chan c = [1] of {}; init {skip}", "1:18: expected a type, found `}`"),
	fails("chan c = [1 << 2] of {byte}; init {skip}", "1:11: Spin allows only numbers"),
	fails("chan c = [1] of {unsigned}; init {skip}", "1:18: a field of a message cannot be `unsigned`"),
	fails("byte len; init {skip}", "1:6: expected a name, found `len`; that word already has a meaning"),
	fails("byte a = ; init {skip}", "1:10: expected an initial value"),
	fails("mtype:m {A}; init {skip}", "1:9: expected `=`"),
	fails("proctype P(byte a, chan c) {skip} init {skip}", "1:20: expected a name, found `chan`; write `;` between"),
	fails("proctype P(byte a = 1) {skip} init {skip}", "1:17: a parameter cannot have an initial value"),
	fails("proctype P {skip} init {skip}", "1:12: expected `(`, found `{`"),
	fails("init skip", "1:6: expected `{`, found `skip`"),

	// Misspellings.
	fails("bite x; init {skip}", "1:1: `bite` is not a type or a keyword; did you mean `bit`?"),
	fails("typedef Packet {bit b}; chan c = [1] of {Pakcet}; init {skip}", "1:42: `Pakcet` is not a type or a keyword; did you mean `Packet`?"),
	fails("active proctyp P() {skip}", "1:8: `proctyp` is not a keyword; did you mean `proctype`?"),
	fails("proctyp P(byte a; byte b) {skip}", "1:1: `proctyp` is not a type or a keyword; did you mean `proctype`?"),
	fails(body("atomc { x++ }"), "3:1: `atomc` is not a keyword; did you mean `atomic`?"),
	fails(body("asert(x)"), "3:1: there is no inline or macro named `asert`; did you mean `assert`?"),
	fails(body("L: atmoic { x++ }"), "3:4: `atmoic` is not a keyword; did you mean `atomic`?"),
	fails("#define BITS 3\nunsigned u : BTS", "2:14: expected a number, and `BTS` is not a macro; did you mean `BITS`?"),
	fails("inti {skip}", "1:1: `inti` is not a keyword; did you mean `init`?"),
	fails("mtpye = {A}; init {skip}", "1:1: `mtpye` is not a keyword; did you mean `mtype`?"),
	fails("proctype P(byet a) {skip}", "1:12: `byet` is not a type or a keyword; did you mean `byte`?"),
	fails("proctype P() {skip} init { ruun P() }", "1:28: `ruun` is not a keyword; did you mean `run`?"),
	fails(body("c?evl(x),y"), "3:3: there is no inline or macro named `evl`; did you mean `eval`?"),
	fails(body("#define NEXT(i) i\nx = NXET(x)"), "4:5: there is no inline or macro named `NXET`; did you mean `NEXT`?"),
	fails("proctype P() {skip} init { P() }", "1:28: a process is started with `run P(...)`"),
	fails("init { f() } inline f() {skip}", "1:8: inline `f` is called before it is defined"),

	// Macros and inlines.
	fails(body("#define F(v) v\nx = F(1, 2)\ny = ;"), "4:5: macro `F` takes 1 argument, not 2", "5:5: expected an expression"),
	fails("inline f(a) {skip} init { f(1, 2) }", "1:27: inline `f` takes 1 argument, not 2"),
	fails("inline f() { g() } inline g() { f() } init { f() }", "1:33: inline `f` calls itself"),
	fails("inline f(byte a) {skip} init { f(1) }", "1:10: expected the name of a parameter"),
	fails("inline f() {skip} inline f() {skip} init { f() }", "1:26: inline `f` is defined twice"),
	fails("inline f() { return 1 } init { f() }", "1:14: `return` has nowhere to put its value"),
	fails("byte a, b; inline f(a, b) { a++ } init { f(b, 1) }", "1:44: Spin cannot pass `b` for `a`"),
	fails("byte x; inline f(v) { v = = 1 } init { f(x); f(x) }", "1:27: expected an expression, found `=`"),

	// Every error of a file, once.
	fails("byte = 1;\ntypedef T { byte 1; bit 2 }\nproctype P(byte) {\n  x = ;\n  if\n  :: y = * -> z = /\n  :: for (3) { c! }\n}\nltl { [] }\nchan d = [1] of {3};\ninit { ) }",
		"1:8: expected `{`", "2:18: expected a name", "2:25: expected a name", "3:16: expected a name", "4:7: expected an expression",
		"5:3: this `if` has no `fi`", "6:10: expected an expression", "6:19: expected an expression", "7:11: expected a variable",
		"7:19: expected an expression", "9:10: expected an expression", "10:18: expected a type", "11:8: expected a statement"),
}
