package certificate

// Edit is the evidence for an edit to statements. Everything goes by its ID, and what is of the model
// before the step comes first.
type Edit struct {
	Stopped bool      `json:"stopped,omitempty"` // nothing can fail in either model, and there is no other evidence
	Vars    [][2]int  `json:"vars,omitempty"`
	Pairs   []Pair    `json:"pairs,omitempty"`
	Starts  []int     `json:"starts,omitempty"` // the first pair of each proctype afterwards
	Early   [][2]int  `json:"early,omitempty"`  // the joined edges that end a right mover, each with its proctype first
	Locks   [][2]int  `json:"locks,omitempty"`  // a global and an element, or -1 and a global channel
	Roomy   []int     `json:"roomy,omitempty"`  // the channels that a search shows to be never full
	Calls   []Call    `json:"calls,omitempty"`
	Counted []int     `json:"counted,omitempty"` // proctypes
	Sliced  bool      `json:"sliced,omitempty"`  // the search of a count leaves out the data that decides nothing
	States  []Counted `json:"states,omitempty"`
}

// Pair is two locations with the same future, each as its proctype and its ID.
type Pair struct {
	At   [2][2]int `json:"at"`
	Next []int     `json:"next,omitempty"` // the pair that each edge leads to; a reply has one for each receive
	Call int       `json:"call,omitempty"` // the call that it is in, from 1
}

// Call is a run whose process has become a part of its parent.
type Call struct {
	Run     [2]int   `json:"run"`     // a proctype and an edge
	Replies []int    `json:"replies"` // edges of the callee
	Locals  [][2]int `json:"locals"`  // a parameter that is not among them is replaced by its argument
	Results []int    `json:"results"` // the locals that stand for the fields of the reply
}

// Counted is a state of the counted processes: a location, and the locals with machine.Unknown for those that do not matter.
type Counted struct {
	At      int     `json:"at"`
	Locals  []int32 `json:"locals"`
	Counter int     `json:"counter"` // its place among the globals
}
