package pan

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// Result is what a search has stored.
type Result struct {
	States   int64
	Complete bool
	// Erred says that Spin would have stopped early, at a failed step, an invalid end state or the
	// end of the claim, whichever the property is about. Cycles are not looked for.
	Erred bool
	// Faulted is set if a step has failed, whatever the property.
	Faulted bool
	Bytes   int // of the longest state vector so far
	// Processes is the most that were alive at once, and Depth the most steps of theirs on the stack.
	Processes int
	Depth     int64
}

// Count runs Spin's search for a property of the model (nil for deadlock), and goes on past
// errors. If it is cut short by the context or its memory, the result says how far it came.
func Count(ctx context.Context, p *model.Program, property *model.Property, o Options) (Result, error) {
	s, err := NewSystem(ctx, p, property, o)
	if err != nil {
		return Result{}, err
	}
	c := s.NewCounter(ctx)
	defer c.Close()
	if o.MaxStates == 0 {
		o.MaxStates = math.MaxInt64
	}
	return c.Run(ctx, o.MaxStates)
}

// Counter is Spin's depth-first search, which can be stopped and resumed. It is for one goroutine.
type Counter struct {
	system  *System
	model   *space.Model
	product *space.Product
	account *budget.Account
	table   *store.Writer
	stacked *store.Column[bool] // by state
	stack   *store.Stack[frame]
	result  Result
	failed  error
	layouts []bool // by ID: measured

	// The successors that wait for their turn, of all frames: keys, each with its length and its steps after it.
	waiting []byte

	made []move // in the last expansion
}

// frame is a state on the stack. For each step of the claim, Spin tries the preferred processes
// one by one, and all of them together if the proviso rejects each.
type frame struct {
	base      int   // where its successors start in waiting
	depth     int64 // in steps
	id        store.ID
	claimStep int32
	tried     int16 // the process that was tried last; everyone, or nobody
	offStack  bool  // one of its successors was not on the stack
	onStack   bool  // one was
}

const (
	everyone = -1
	nobody   = machine.MaxProcesses
)

// NewCounter returns a search that draws on the context's memory until it is closed.
func (s *System) NewCounter(ctx context.Context) *Counter {
	c := &Counter{system: s, account: budget.Open(ctx)}
	c.model, c.product = s.newProduct(c.account)
	c.model.OnMove, c.model.Stutters = c.onMove, s.claim != nil
	c.table, c.stacked, c.stack = store.NewTable(c.account, 0).NewWriter(), store.NewColumn[bool](c.account), store.NewStack[frame](c.account)
	c.failed = c.enter(c.product.First(), 0, &frame{})
	return c
}

// Close gives back the memory. The counter must not run again.
func (c *Counter) Close() { c.account.Close() }

// Run goes on until the search is complete or has more states than the limit. After an error of
// the context it can be resumed.
func (c *Counter) Run(ctx context.Context, limit int64) (Result, error) {
	for turn := 0; c.failed == nil && c.stack.Len() > 0 && c.result.States <= limit; turn++ {
		if turn%1024 == 0 && ctx.Err() != nil {
			return c.result, ctx.Err()
		}
		if f := c.stack.Top(); len(c.waiting) > f.base {
			key, steps := c.nextWaiting()
			c.failed = c.enter(key, steps, f)
		} else if c.advance(f) {
			c.failed = c.expand(f)
		} else {
			*c.stacked.At(c.stack.Pop().id) = false
		}
	}
	c.result.Complete = c.failed == nil && c.stack.Len() == 0
	return c.result, c.failed
}

// enter takes a successor of a frame, and makes it the top of the stack if it is new.
func (c *Counter) enter(key []byte, steps uint32, parent *frame) error {
	id, fresh, err := c.table.Insert(key, nil)
	if err == nil {
		err = c.stacked.Grow(id)
	}
	if err != nil {
		return err
	}
	if parent.note(*c.stacked.At(id)); !fresh {
		return nil
	}
	c.result.States++
	*c.stacked.At(id) = true
	depth := parent.depth + int64(steps)
	c.result.Depth = max(c.result.Depth, depth)
	return c.stack.Push(frame{id: id, base: len(c.waiting), depth: depth, tried: nobody})
}

func (f *frame) note(onStack bool) {
	f.onStack, f.offStack = f.onStack || onStack, f.offStack || !onStack
}

// advance applies the proviso once a frame's successors are done, and reports whether it has more.
func (c *Counter) advance(f *frame) bool {
	cycles := c.system.cycles
	switch {
	case f.tried == nobody:
	case f.tried != everyone && cycles && f.onStack:
		f.tried = 0 // no older process is tried alone
	case f.tried == everyone || f.offStack:
		f.claimStep, f.tried = f.claimStep+1, nobody
		return c.system.claim != nil && f.claimStep < lastClaimStep
	}
	return true
}

// lastClaimStep is added to the last step of the claim, which spares loading the state once more.
const lastClaimStep = 1 << 30

// expand computes the next successors of a frame.
func (c *Counter) expand(f *frame) error {
	p := c.product
	p.Open(c.table.Key(f.id))
	c.measure(c.model.Runner.Layout())
	c.result.Erred = c.result.Erred || p.Sinks
	step := int(f.claimStep % lastClaimStep)
	if step+1 >= len(p.Next) {
		f.claimStep |= lastClaimStep
	}
	if step >= len(p.Next) {
		f.tried = everyone
		return nil
	}
	c.makeMoves(f)
	p.Pair(p.Next[step:][:1])
	if err := cutShort(c.model); err != nil {
		return err
	}
	return c.queue(f)
}

func (c *Counter) makeMoves(f *frame) {
	m := c.model
	c.made = c.made[:0]
	for pid := min(int(f.tried), len(m.Runner.Layout().Processes)); ; {
		if pid = c.system.preferred(m.Runner, pid); pid < 0 {
			break
		}
		if f.tried = int16(pid); m.ExpandOf(pid) {
			return
		}
	}
	f.tried = everyone
	m.Expand()
	c.result.Erred = c.result.Erred || m.Stuck && c.system.kind == model.Deadlock && !m.Runner.ValidEnd()
}

func (c *Counter) measure(l *machine.Layout) {
	if missing := int(l.ID) + 1 - len(c.layouts); missing > 0 {
		c.layouts = append(c.layouts, make([]bool, missing)...)
	}
	if !c.layouts[l.ID] {
		c.layouts[l.ID] = true
		c.result.Bytes, c.result.Processes = max(c.result.Bytes, c.system.vectorBytes(l)), max(c.result.Processes, len(l.Processes))
	}
}

type move struct {
	successor int
	steps     int
	opening   *model.Edge
	// Spin's order: the youngest process first, its options as written, the youngest receiver first.
	pid, option, receiver int
}

func (c *Counter) onMove(m *moves.Move) bool {
	fault := m.Failure.Fault
	c.result.Erred = c.result.Erred || fault.Fatal() || fault != machine.NoFault && c.system.kind == model.Assertions
	if c.result.Faulted = c.result.Faulted || fault != machine.NoFault; fault.Fatal() {
		return true
	}
	made := move{successor: len(c.made), steps: len(m.Steps)}
	if len(m.Steps) > 0 {
		made.opening, made.pid, made.receiver = m.Steps[0].Edge, m.Steps[0].Pid, m.Steps[len(m.Steps)-1].Pid
	}
	c.made = append(c.made, made)
	return c.model.Keep()
}

func lastInSpinsOrder(a, b move) int {
	if a.pid != b.pid {
		return a.pid - b.pid
	}
	return cmp.Or(b.option-a.option, a.receiver-b.receiver, b.successor-a.successor)
}

// queue puts the new successors among those that wait, the first one on top. Those that are stored
// are settled at once: whether one is on the stack cannot change while its parent is.
func (c *Counter) queue(f *frame) error {
	f.onStack, f.offStack = false, false
	fresh, last := c.made[:0], move{}
	for _, m := range c.made {
		if id, found := c.table.Find(c.model.Key(m.successor)); found {
			f.note(*c.stacked.At(id))
			continue
		}
		if m.option = last.option; m.opening != last.opening {
			m.option++
		}
		fresh, last = append(fresh, m), m
	}
	slices.SortFunc(fresh, lastInSpinsOrder)
	for _, m := range fresh {
		key := c.model.Key(m.successor)
		if err := c.makeRoom(len(key) + 8); err != nil {
			return err
		}
		c.waiting = binary.LittleEndian.AppendUint32(append(c.waiting, key...), uint32(len(key)))
		c.waiting = binary.LittleEndian.AppendUint32(c.waiting, uint32(m.steps))
	}
	return nil
}

// makeRoom asks before it allocates, and for the old bytes and the new together, as both are held while they are copied.
func (c *Counter) makeRoom(bytes int) error {
	old, needed := cap(c.waiting), len(c.waiting)+bytes
	if needed <= old {
		return nil
	}
	if err := c.account.Reserve(int64(2 * needed)); err != nil {
		return err
	}
	c.waiting = append(make([]byte, 0, 2*needed), c.waiting...)
	c.account.Release(int64(old))
	return nil
}

// nextWaiting removes the next successor. Its key is valid until more are queued.
func (c *Counter) nextWaiting() (key []byte, steps uint32) {
	end := len(c.waiting) - 8
	start := end - int(binary.LittleEndian.Uint32(c.waiting[end:]))
	key, steps = c.waiting[start:end], binary.LittleEndian.Uint32(c.waiting[end+4:])
	c.waiting = c.waiting[:start]
	return key, steps
}
