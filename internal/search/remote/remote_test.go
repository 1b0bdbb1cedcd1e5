package remote

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/sorted"
	"github.com/chanopt/chanopt/internal/search/verify"
)

type doer = func(context.Context, Order) (Reply, error)

// relay is a Server within the process. It has one worker for each queue.
type relay struct {
	queues sync.Map
	meddle func(context.Context, Order, doer) (Reply, error)
}

func (r *relay) queue(name string) chan doer {
	q, _ := r.queues.LoadOrStore(name, make(chan doer))
	return q.(chan doer)
}

func (r *relay) Size(context.Context, string) (int, int64) { return 2, 1 << 10 }
func (r *relay) Close()                                    {}

func (r *relay) Serve(ctx context.Context, queue string, _ int, do doer) error {
	for {
		select {
		case r.queue(queue) <- do:
		case <-ctx.Done():
			return nil
		}
	}
}

func (r *relay) Run(ctx context.Context, b Batch, done func(int, Reply)) error {
	for i, task := range b.Tasks {
		reply, err := r.meddle(ctx, Order{b.Graph, task}, <-r.queue(b.Queue))
		if err != nil {
			return err
		}
		done(i, reply)
	}
	return nil
}

func plainly(ctx context.Context, o Order, do doer) (Reply, error) { return do(ctx, o) }

const (
	model  = "byte a, b; active proctype P() { do :: a++ :: b = (b + 1) % 4 od }"
	states = 1024
)

// start returns a server with a worker for a folder that is not yet there.
func start(t *testing.T, ctx context.Context) (*relay, string) {
	server, path := &relay{meddle: plainly}, filepath.Join(t.TempDir(), "states")
	var working sync.WaitGroup
	t.Cleanup(working.Wait)
	working.Go(func() {
		if err := (&Worker{server, path, 2, verify.GraphOf, func(string) {}}).Work(ctx); err != nil {
			t.Error(err)
		}
	})
	return server, path
}

// search checks the model, of which the workers are told a text.
func search(t *testing.T, server Server, path, told string) (verify.Result, error) {
	t.Helper()
	_, p, err := load.Text("m.pml", model, load.Options{})
	folder, opening := levels.Open(path, nil)
	if err := errors.Join(err, opening); err != nil {
		t.Fatal(err)
	}
	folder.Crew = &Crew{Server: server, Say: func(string) {}}
	store := &verify.Store{Folder: folder, Text: func() ([]byte, error) { return []byte(told), nil }}
	r := verify.Check(t.Context(), p, p.Properties[0], verify.Options{NoReduce: true, Store: store})
	return r, folder.Close()
}

func TestAWorkerFollowsItsPath(t *testing.T) {
	server, path := start(t, t.Context())
	for range 2 {
		r, err := search(t, server, path, model)
		if left, _ := os.ReadDir(path); err != nil || r.Verdict != verify.Holds || r.States != states || len(left) != 2 {
			t.Errorf("got %s with %d states, and %d files: %v", r.Verdict, r.States, len(left), err)
		}
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAWorkerRefusesWhatIsNotItsOwn(t *testing.T) {
	server, path := start(t, t.Context())
	outside := filepath.Join(filepath.Dir(path), "outside.pml")
	if err := os.WriteFile(outside, []byte(model), 0o666); err != nil {
		t.Fatal(err)
	}
	changed := func(change func(*Order)) func(context.Context, Order, doer) (Reply, error) {
		return func(ctx context.Context, o Order, do doer) (Reply, error) { change(&o); return do(ctx, o) }
	}
	for _, c := range []struct {
		told, want string
		change     func(*Order)
	}{
		{strings.Replace(model, "a++", "a--", 1), "makes other states of the model", func(*Order) {}},
		{`#include "` + filepath.ToSlash(outside) + `"`, "there is no such file", func(*Order) {}},
		{model, "is no file of this search", func(o *Order) { o.Graph.Recipe.Name = "../outside.pml" }},
		{model, "is no file of this search", func(o *Order) { o.Task.Name = outside }},
		{model, "is damaged; restore it", func(o *Order) { o.Task.Sum++ }},
		{model, "is no file of this search", func(o *Order) {
			dir, _ := levels.Join(path)
			defer dir.Root.Close()
			o.Task, _ = put(dir, levels.Task{Kind: "check", Inputs: []sorted.Run{{{Name: "../outside.pml"}}}})
		}},
	} {
		server.meddle = changed(c.change)
		if r, err := search(t, server, path, c.told); r.Verdict != verify.Unknown || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %s and %v, want: %s", r.Verdict, err, c.want)
		}
	}
	server.meddle = plainly
	if r, err := search(t, server, path, model); err != nil || r.States != states {
		t.Errorf("afterwards: %d states, %v", r.States, err)
	}
}

func TestAnotherBuildHasAnotherQueue(t *testing.T) {
	own, dir := build, sorted.Dir{Prefix: "p"}
	before := queueOf(dir)
	defer func() { build = own }()
	if build = func() string { return "v9" }; queueOf(dir) == before || own() == "(devel)" {
		t.Errorf("the queue is %s", before)
	}
}

func TestAWorkerWithTooLittleMemoryGivesNoVerdict(t *testing.T) {
	server, path := start(t, budget.WithMemory(t.Context(), 1<<12))
	if r, err := search(t, server, path, model); err != nil || !errors.As(r.Err, new(*budget.OutOfMemoryError)) {
		t.Errorf("got %s (%s), %v", r.Verdict, r.Reason, err)
	}
}

func TestATaskThatOutlivesItsSearchLeavesNoFile(t *testing.T) {
	server, path := start(t, t.Context())
	server.meddle = func(ctx context.Context, o Order, _ doer) (Reply, error) {
		dir, _ := levels.Join(path)
		defer dir.Root.Close()
		d := &desk{life: ctx, dir: dir, hands: 1, memory: 1 << 20, graphOf: func(ctx context.Context, recipe []byte) (levels.Graph, error) {
			dir.Remove(o.Task.Name)
			return verify.GraphOf(ctx, recipe)
		}}
		before, _ := os.ReadDir(path)
		reply, err := d.do(ctx, o)
		if after, _ := os.ReadDir(path); len(after) != len(before)-1 {
			t.Errorf("%d files have become %d", len(before), len(after))
		}
		return reply, err
	}
	if _, err := search(t, server, path, model); err == nil {
		t.Error("the task counts")
	}
}
