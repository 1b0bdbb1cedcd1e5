package levels

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/sorted"
	"github.com/chanopt/chanopt/internal/search/space"
)

type kind string

const (
	visiting  kind = "visit"   // takes the messages of a level
	compacts  kind = "compact" // merges runs of the table
	gathering kind = "gather"  // merges runs of messages
	sowing    kind = "sow"     // sends the first messages of a sweep to some nodes of a table
	tracing   kind = "trace"   // goes back from a node towards the start of its sweep
	checking  kind = "check"   // compares whole files with their checksums
)

// Task is a piece of a search that needs nothing but the graph and the folder.
type Task struct {
	Kind kind
	sorted.Span
	Stage         stage
	Level         uint32
	Inputs, Table []sorted.Run
	Goal          sorted.Key
	// Narrow is set if the task has a whole level. It may then go on with levels of up to so many
	// messages, until it has Most new nodes.
	Narrow, Most int64
}

// Result is what a Task has made.
type Result struct {
	Made     sorted.Run // of a visit, the records of its first level
	Later    sorted.Run // and those of the levels after it
	Onward   uint32     // how many those are
	Messages sorted.Run // for the next level; each file is a run by itself
	Rest     sorted.Key // if set, the span from here on is yet to be done

	Fresh, Transitions int64
	Found              *sighting
	Path               []uint64 // of a trace, the nodes before the goal, backwards
	Doubt              *Doubt
	Void               bool
}

// sighting is a node at a level.
type sighting struct {
	Key   sorted.Key
	Level uint32
	Late  bool // the violation takes one more move
}

// Files returns the files that the task has written.
func (r *Result) Files() sorted.Run { return slices.Concat(r.Made, r.Later, r.Messages) }

// Worker does tasks of one graph, one at a time.
type Worker struct {
	*space.Node
	life    context.Context
	dir     sorted.Dir
	graph   Graph
	system  space.System
	account *budget.Account
	memory  int64
	charged int64

	// The messages for the next level and for this one, and the records of levels that are not yet on the disk.
	next, current, recent *sorted.Buffer
	records, messages     *sorted.Writer

	doubt *Doubt
	bytes []byte
	key   sorted.Key
}

// A worker's buffers take from leastMemory to mostMemory. Larger ones would only miss the cache more.
const (
	leastMemory = 1 << 19
	mostMemory  = 96 << 20
)

// Share returns how many of so many jobs a context has memory for, and how much each may use for its buffers.
func Share(ctx context.Context, jobs int) (workers int, each int64) {
	all := budget.Limit(ctx) / 8 * 5 // the rest is for the Systems, and for what is being read
	workers = int(max(min(int64(jobs), all/leastMemory), 1))
	return workers, min(max(all/int64(workers), leastMemory), mostMemory)
}

// NewWorker returns a worker that lasts as long as the context, or until it has had an error.
func NewWorker(ctx context.Context, dir sorted.Dir, g Graph, account *budget.Account, memory int64) *Worker {
	w := &Worker{
		life: ctx, dir: dir, graph: g, system: g.New(ctx, account), account: account, memory: memory,
		next: sorted.NewBuffer(memory / 2), current: sorted.NewBuffer(memory / 16), recent: sorted.NewBuffer(memory / 4),
		records: dir.NewWriter(true), messages: dir.NewWriter(false),
	}
	w.Node = w.system.Found()
	w.Reserve = account.Reserve
	return w
}

// stint is how long a task goes on before it hands in what it has, so that little is ever lost.
const stint = 2 * time.Second

// Do does a task, or as much of it as it can before the context ends. After an error it has left no file.
func (w *Worker) Do(ctx context.Context, t Task) (r Result, err error) {
	reader := &sorted.Reader{Dir: w.dir}
	switch t.Kind {
	case visiting:
		err = w.visit(ctx, reader, &t, &r)
	case tracing:
		err = w.trace(ctx, reader, &t, &r)
	case checking:
		for _, file := range slices.Concat(t.Inputs...) {
			if err = cmp.Or(err, budget.Err(ctx)); err == nil {
				err = w.dir.Check(file)
			}
		}
	default:
		r.Made, err = w.merge(ctx, reader, &t)
	}
	held := w.next.Bytes() + w.current.Bytes() + w.recent.Bytes()
	if err = cmp.Or(reader.Close(), err, w.account.Reserve(held-w.charged)); err != nil {
		for _, file := range r.Files() {
			w.dir.Remove(file.Name)
		}
		if w.graph.Void != nil && errors.Is(err, w.graph.Void) {
			return Result{Void: true}, nil
		}
		return Result{}, err
	}
	w.charged, r.Doubt = held, w.doubt
	return r, nil
}

// merge compacts, gathers or sows.
func (w *Worker) merge(ctx context.Context, reader *sorted.Reader, t *Task) (sorted.Run, error) {
	out, combine := w.messages, sorted.Newest
	switch t.Kind {
	case compacts:
		out = w.records
	case gathering:
		combine = t.Stage.combine()
	}
	var stopped error
	for key, value := range reader.Merge(t.Inputs, t.Span, combine) {
		if stopped = budget.Err(ctx); stopped != nil {
			break
		}
		if t.Kind != sowing {
			out.Add(key, value)
		} else if t.Stage.startsAt(value) {
			out.Add(key, 0)
		}
	}
	run, err := out.Finish()
	return run, cmp.Or(err, stopped)
}

func always() bool { return true }

// expand leaves the successors of a node, and reports whether they are only those of a stubborn set.
func (w *Worker) expand(key sorted.Key, fully bool) (reduced bool, err error) {
	if w.bytes = key.Bytes(w.bytes); w.system.Open(w.bytes) {
		if !fully && w.graph.Reduction != Unreduced {
			_, reduced = w.system.Reduce(always)
		}
		if !reduced {
			w.system.Expand()
		}
	}
	if w.Err != nil || w.Doubt != "" && w.doubt == nil { // either may come of the end of the budget
		if w.Err = cmp.Or(budget.Err(w.life), w.Err); w.Err != nil {
			return false, w.Err
		}
		w.doubt = &Doubt{w.Doubt, slices.Clone(w.bytes)}
	}
	return reduced, nil
}

// Probe returns a hash of the nodes and successors along some walks from the first node. Two programs
// that differ in it do not search the same graph, whatever their Format says.
func Probe(ctx context.Context, g Graph) (first []byte, hash uint64, err error) {
	const steps = 256
	account := budget.Open(ctx)
	defer account.Close()
	w, sum := NewWorker(ctx, sorted.Dir{}, g, account, leastMemory), xxh3.New()
	first = slices.Clone(w.system.First())
	at := sorted.KeyOf(nil, first)
	for step := range steps {
		if _, err := w.expand(at, false); g.Void != nil && errors.Is(err, g.Void) {
			break
		} else if err = cmp.Or(err, budget.Err(ctx)); err != nil {
			return nil, 0, err
		}
		note := binary.AppendUvarint(w.bytes, uint64(step))
		if w.Accepting {
			note = append(note, 1)
		}
		_, _ = sum.Write(note) // never fails
		for i := range w.Len() {
			_, _ = sum.Write(w.Key(i))
		}
		if at = sorted.KeyOf(at, first); w.Violation == nil && w.Len() > 0 {
			at = sorted.KeyOf(at, w.Key(int(sum.Sum64()%uint64(w.Len()))))
		}
	}
	return first, sum.Sum64(), nil
}
