package lint

var formulaConstantRule = &rule{
	id: "formula-constant", severity: Error, needs: ofProgram, check: checkFormulaConstant,
	summary: "`[]` or `<>` binds more tightly than a comparison",
	doc:     "`[] x == 1` is `([] x) == 1`. Spin turns that into a comparison of two constants, and checks it without a word.",
	problem: `
byte x;
active proctype p() { x = 1 }
ltl one { <> x == 1 }`,
	cure: `
byte x;
active proctype p() { x = 1 }
ltl one { <> (x == 1) }`,
}

func checkFormulaConstant(p *pass) { p.reportFormulas(false) }

// reportFormulas reports the formulas that Spin refuses, or else those that it misreads.
func (p *pass) reportFormulas(refused bool) {
	for _, property := range p.program.Properties {
		if c := property.Caveat; c != nil && c.Refused == refused {
			p.report(c.Span, "%s", c.Reason)
		}
	}
}
