package lint

// rule is one check, with its entry in the manual.
type rule struct {
	id       string
	severity Severity // the gravest that it reports
	summary  string
	doc      string // Markdown
	problem  string // a model that draws the rule
	cure     string // that model, mended
	needs    knowledge
	check    func(*pass)
}

// knowledge is how much is known of a model.
type knowledge uint8

const (
	ofText    knowledge = iota // a tree, perhaps with parts missing
	ofProgram                  // also its meaning
	ofRuns                     // also a survey that covers every process, of which there is at least one
)

// rules returns every rule, in the order of the manual.
func rules() []*rule {
	return []*rule{
		syntaxRule, semanticsRule,
		unusedRule, neverSentRule, neverReceivedRule, uninitialisedRule,
		fieldCountRule, fieldTypeRule, truncatedRule, wideBitRule, unmatchedRule, staleEvalRule, unreadFieldRule,
		oversizedRule, badExclusiveRule, missingExclusiveRule, nearSymmetryRule,
		dubiousElseRule, rendezvousElseRule, rendezvousQueryRule, rendezvousPollRule, rendezvousDStepRule,
		rendezvousAtomicRule, rendezvousEscapeRule, rendezvousRefusedRule,
		formulaConstantRule, formulaGroupingRule, endOnGuardRule, misplacedLabelRule, remoteLabelRule, acceptLabelRule, processCountRule,
		splitExpressionRule, ignoredRule, caveatRule, spinVersionRule, unknownRule(),
	}
}

// help returns the rule's explanation with its examples, as Markdown.
func (r *rule) help() string {
	return r.doc + "\n\nProblem:\n\n```promela" + r.problem + "\n```\n\nCure:\n\n```promela" + r.cure + "\n```\n"
}
