package remote

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// desk does the orders of one folder. It keeps only the last graph, as a folder has one search at a time.
type desk struct {
	life    context.Context
	dir     sorted.Dir
	graphOf func(context.Context, []byte) (levels.Graph, error)
	hands   int
	memory  int64

	lock  sync.Mutex
	bench *bench
}

// bench is a graph, and those of its hands that have no task.
type bench struct {
	Graph
	graph levels.Graph
	life  context.Context
	end   func()
	busy  sync.WaitGroup
	idle  chan hand
}

type hand struct {
	*levels.Worker
	account *budget.Account
}

var errOtherGraph = errors.New("its build of chanopt makes other states of the model")

func (d *desk) do(ctx context.Context, o Order) (Reply, error) {
	result, err := d.result(ctx, o)
	if err == nil || ctx.Err() != nil || d.life.Err() != nil {
		return Reply{Result: result}, err
	}
	r := Reply{Fault: err.Error()}
	r.Worker, _ = os.Hostname() // it is only a hint
	r.Damage, _ = errors.AsType[*sorted.DamageError](err)
	r.Memory, _ = errors.AsType[*budget.OutOfMemoryError](err)
	return r, nil
}

func (d *desk) result(ctx context.Context, o Order) (sorted.Blob, error) {
	task, err := get[levels.Task](d.dir, o.Task)
	if err != nil {
		return sorted.Blob{}, err
	}
	b, err := d.take(o.Graph)
	if err != nil {
		return sorted.Blob{}, err
	}
	defer b.busy.Done()
	h := <-b.idle
	if h.Worker == nil {
		h.account = budget.Open(b.life)
		h.Worker = levels.NewWorker(b.life, d.dir, b.graph, h.account, d.memory)
	}
	r, err := b.do(ctx, h, task)
	if err != nil {
		return sorted.Blob{}, err
	}
	blob, err := put(d.dir, r)
	// The search may have ended meanwhile, and would not delete these files.
	if _, gone := d.dir.Get(o.Task); cmp.Or(err, gone) != nil {
		for _, file := range r.Files() {
			d.dir.Remove(file.Name)
		}
		d.dir.Remove(blob.Name)
		return sorted.Blob{}, cmp.Or(err, gone)
	}
	return blob, nil
}

// do gives the hand back, or after an error or a panic one that is yet to be made.
func (b *bench) do(ctx context.Context, h hand, t levels.Task) (levels.Result, error) {
	var next hand
	defer func() {
		if next != h {
			h.account.Close()
		}
		b.idle <- next
	}()
	r, err := h.Do(ctx, t)
	if err == nil {
		next = h
	}
	return r, err
}

// take returns the bench of a graph, which counts as busy.
func (d *desk) take(wanted Graph) (*bench, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.bench == nil || d.bench.Graph != wanted {
		d.clear()
		b := &bench{Graph: wanted, idle: make(chan hand, d.hands)}
		b.life, b.end = context.WithCancel(d.life)
		if err := d.build(b); err != nil {
			b.end()
			return nil, err
		}
		d.bench = b
	}
	d.bench.busy.Add(1)
	return d.bench, nil
}

func (d *desk) build(b *bench) error {
	recipe, err := d.dir.Get(b.Recipe)
	if err != nil {
		return err
	}
	if b.graph, err = d.graphOf(b.life, recipe); err != nil {
		return err
	}
	if _, probe, err := levels.Probe(b.life, b.graph); err != nil || probe != b.Probe {
		return cmp.Or(err, errOtherGraph)
	}
	for range d.hands {
		b.idle <- hand{}
	}
	return nil
}

// clear waits for the tasks of the bench, and gives back its memory.
func (d *desk) clear() {
	b := d.bench
	if b == nil {
		return
	}
	b.busy.Wait()
	b.end()
	for d.bench = nil; len(b.idle) > 0; {
		if h := <-b.idle; h.Worker != nil {
			h.account.Close()
		}
	}
}

func (d *desk) close() {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.clear()
}
