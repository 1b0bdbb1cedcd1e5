package remote

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// Worker serves the searches in the folder at a path, even if that is yet to be made, or made anew.
type Worker struct {
	Server  Server
	Path    string
	Jobs    int
	GraphOf func(ctx context.Context, recipe []byte) (levels.Graph, error)
	Say     func(string)
}

const lookEvery = time.Second / 4

// Work goes on until the context ends. The tasks that are running then may still finish.
func (w *Worker) Work(ctx context.Context) error {
	for waiting := false; ctx.Err() == nil; {
		dir, err := levels.Join(w.Path)
		if err == nil {
			w.Say("version " + build() + " works on " + w.Path)
			err, waiting = w.serve(ctx, dir), false
			dir.Root.Close()
		} else if errors.Is(err, fs.ErrNotExist) {
			if !waiting {
				w.Say("waiting for a search in " + w.Path)
			}
			err, waiting = nil, true
			time.Sleep(lookEvery)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) serve(ctx context.Context, dir sorted.Dir) error {
	serving, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() {
		for tick := time.Tick(lookEvery); serving.Err() == nil && !w.replaced(dir); {
			<-tick
		}
		stop()
	})
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	hands, memory := levels.Share(ctx, w.Jobs)
	d := &desk{life: life, dir: dir, graphOf: w.GraphOf, hands: hands, memory: memory}
	defer d.close()
	defer end()
	return w.Server.Serve(serving, queueOf(dir), hands, d.do)
}

// replaced reports whether the path now leads to another folder.
func (w *Worker) replaced(old sorted.Dir) bool {
	now, err := levels.Join(w.Path)
	if err != nil {
		return false
	}
	defer now.Root.Close()
	a, _ := old.Root.Stat(".") // without it, the two are not the same
	b, _ := now.Root.Stat(".")
	return now.Prefix != old.Prefix || !os.SameFile(a, b)
}
