package certificate

// Edit is the evidence for an edit to statements. Everything goes by its ID, and what is of the model
// before the step comes first.
type Edit struct {
	Stopped bool     `json:"stopped,omitempty"` // nothing can fail in either model, and there is no other evidence
	Vars    [][2]int `json:"vars,omitempty"`
	Pairs   []Pair   `json:"pairs,omitempty"`
	Starts  []int    `json:"starts,omitempty"` // the first pair of each proctype afterwards, or -1 if it never runs
	Locks   [][2]int `json:"locks,omitempty"`  // a global and an element, or -1 and a global channel
	Roomy   []int    `json:"roomy,omitempty"`  // the channels that a search shows to be never full
	Calls   []Call   `json:"calls,omitempty"`
	Count   *Count   `json:"count,omitempty"`
}

// Pair is two locations with the same future, each as its proctype and its ID.
type Pair struct {
	At    [2][2]int `json:"at"`
	Next  []int     `json:"next,omitempty"`  // the pair that each edge leads to; a reply has one for each receive
	Call  int       `json:"call,omitempty"`  // the call that it is in, from 1
	Twins []int     `json:"twins,omitempty"` // for a count: the place of each edge among those afterwards, or -1
}

// Call is a run whose process has become a part of its parent.
type Call struct {
	Run     [2]int   `json:"run"`     // a proctype and an edge
	Replies []int    `json:"replies"` // edges of the callee
	Locals  [][2]int `json:"locals"`  // a parameter that is not among them is replaced by its argument
	Results []int    `json:"results"` // the locals that stand for the fields of the reply
}

// Count says which counter stands for which local state.
type Count struct {
	Of     int             `json:"of"` // one of the proctypes that are counted
	States []Counted       `json:"states"`
	Needed [][2]int        `json:"needed,omitempty"` // an edge and a local: each value that it stores there is a case
	Alike  map[int][]int32 `json:"alike,omitempty"`  // by the place of a local: first values that nothing tells apart
}

// Counted is a location and the locals, with machine.Unknown for those that do not matter.
type Counted struct {
	At      int     `json:"at"`
	Locals  []int32 `json:"locals"`
	Counter int     `json:"counter"`
}
