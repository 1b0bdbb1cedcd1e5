package resolve

// Spin's own limits.
const (
	maxChannels  = 255
	maxProcesses = 255
	maxMtypes    = 255
	maxPriority  = 255
	// A select over a constant range becomes one choice if its bounds differ by at most this.
	maxSelectSpread = 32
)

// Our limits, which keep a small text from making a huge program.
const (
	// MaxSlots bounds the variables and channel buffers of the first state, and those of each proctype.
	MaxSlots = 1 << 20
	// MaxVariables bounds the leaves of all variables and typedefs together.
	MaxVariables = 1 << 17
	// MaxFields bounds the fields of a message, after structs are spread out.
	MaxFields = 1 << 10
	// MaxNesting bounds how deeply typedefs contain each other.
	MaxNesting = 64
	// MaxGraph bounds all edges, their Yields, spread struct arguments and initialiser lists together.
	MaxGraph = 1 << 21
)

// budget is what remains of a limit.
type budget int

// spend takes n, and reports whether that much was left.
func (b *budget) spend(n int) bool {
	*b -= budget(n)
	return *b >= 0
}

func (b *budget) exhausted() bool { return *b < 0 }
