package lint

var ignoredRule = &rule{
	id: "ignored", severity: Warning, needs: ofProgram, check: checkIgnored,
	summary: "Spin passes over a part of the text",
	doc:     "This covers the initialiser of a struct, the values of a list that is longer than its array, and `_pid` without `eval` in a poll.",
	problem: `
typedef Window { byte low; byte high }
Window w[2] = { 3, 4 };
active proctype p() { assert(w[0].low == 3) }`,
	cure: `
typedef Window { byte low = 3; byte high = 4 }
Window w[2];
active proctype p() { assert(w[0].low == 3) }`,
}

func checkIgnored(p *pass) {
	for _, c := range p.program.Ignored {
		p.report(c.Span, "%s", c.Reason)
	}
}
