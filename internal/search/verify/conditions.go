package verify

// condition is one of those under which a verdict needs no search, or may come from a search that
// forgets data or is reduced under fairness. The manual has them by number. Tests waive them, to show that each is needed.
type condition uint8

// What no search needs: Z1 to Z8.
const (
	noFailedAssert condition = 1 + iota
	noBadIndex
	noBlockedDStep
	noMisuse
	fewProcesses
	noEndlessMove
	noPutBack
	plainConstructs
)

// What forgetting needs: D1 to D8.
const (
	surelyMoves condition = plainConstructs + 1 + iota
	mayRepeat
	knownAtoms
	knownWiring
	noDoubt
	surelyEnabled
	sureSets
	noScheduling
)

// What stubborn sets need under fairness: F1 to F6.
const (
	wholeProcesses condition = noScheduling + 1 + iota
	noContender
	noNewReceiver
	noTimeout
	fewReceivers
	othersNeglected
)

func (p *problem) demands(c condition) bool { return p.options.without != c }
