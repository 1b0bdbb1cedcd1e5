package slim

import "fmt"

// condition is one side condition of the proofs. docs/edits.md states each under its number,
// with why it is enough.
type condition int

// String returns the number as the manual writes it. A letter before it stands above the low byte.
func (c condition) String() string {
	if letter := c >> 8; letter > 0 {
		return fmt.Sprintf("%c%d", rune(letter), int(c&0xff))
	}
	return fmt.Sprint(int(c))
}

// For every kind.
const (
	// 1. The two models differ by edits of one kind alone, and no atomic sequence is cut.
	onlyEdits condition = iota + 1
	// 2. The graphs say all that Spin does: no embedded C, no D_proctype, no quirk in either model.
	understood
	// 3. Where the harm of a quirk of Spin depends on the runs, a search shows that there is none.
	undoubted
	// 4. End, accept and progress labels, and those that a remote reference names, mark the same states.
	sameLabels
	// 5. An else is beside a bare channel operation in both models or in neither.
	sameElse
	// 6. Every xr and xs of both models is true and safe.
	safeHints
	// 7. Nothing that is left out or added can be a run-time error.
	noFault

	// For edits that change the number of steps, or how Spin merges them.

	// 8. No claim counts steps.
	uncounted
	// 9. Nothing looks at the scheduler.
	unscheduled
	// 10. Under weak fairness, no process is blocked in just the states that come or go.
	noStarving
	// 11. The edited proctype has no provided clause.
	ungated
	// 12. No visible label is reached sooner or later than before.
	invisibleLabel
	// 13. No rendezvous receive is reached sooner or later, if anything can tell.
	unawaited

	// For reset, blank and mute.

	// 14. What is cleared is dead.
	deadVariable
	// 15. The field that is blanked is dead.
	deadField
	// 16. Nothing receives from a muted channel, tests it or traces it.
	unheard
	// 17. A muted send never blocks.
	neverBlocks

	// For each step that fuse joins to the one before.

	// 18. It shares no data with another process or a property.
	private
	// 19. Its channel is buffered, and no other process uses that end.
	soleUser
	// 20. Nothing tests its channel, sorts it, loses a message to it or asks whether the other end blocks.
	untested
	// 21. No other process can enable one option of its choice while another is enabled.
	settledChoice
	// 22. It lies on no loop within the sequence.
	finite

	// For what else pan reports in the same search.

	// 23. With a muted send, pan -q finds a message at a valid end in both models or in neither.
	noLeftovers
	// 24. If a claim can drop a run, the same failures share a move with a step that it sees.
	sameLateFailures
)
