// Package remote has the tasks of a search by levels done by workers that share its folder. Models,
// tasks and results lie in the folder, and only the names of their files go through the Server.
package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/release"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// Server hands orders to workers, and to others if those fall silent.
type Server interface {
	// Size is that of a levels.Crew, for the workers of a queue.
	Size(ctx context.Context, queue string) (hands int, grain int64)
	// Run calls done, from the caller's goroutine, once for each task, until there is an error.
	Run(ctx context.Context, b Batch, done func(task int, r Reply)) error
	// Serve does the orders of a queue until the context ends. One that has an error is given out again.
	Serve(ctx context.Context, queue string, hands int, do func(context.Context, Order) (Reply, error)) error
	Close()
}

// Batch is orders for one graph.
type Batch struct {
	Queue    string
	Patience time.Duration // with a silent worker
	Graph    Graph
	Tasks    []sorted.Blob
}

// Graph names the recipe of a graph, and what its levels.Probe must be.
type Graph struct {
	Recipe sorted.Blob
	Probe  uint64
}

// Order asks for one task.
type Order struct {
	Graph Graph
	Task  sorted.Blob
}

// Reply names a result, or says what has kept a worker from it.
type Reply struct {
	Result sorted.Blob
	Worker string                   `json:",omitempty"`
	Fault  string                   `json:",omitempty"`
	Damage *sorted.DamageError      `json:",omitempty"`
	Memory *budget.OutOfMemoryError `json:",omitempty"`
}

// build names this program's sources. Where its version does not, only the same file is the same build.
var build = sync.OnceValue(func() string {
	version := release.Version()
	if strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
		return version
	}
	sum := xxh3.New()
	path, _ := os.Executable() // without it, the probe still guards the search
	if program, err := os.Open(path); err == nil {
		defer program.Close()
		_, _ = io.Copy(sum, program)
	}
	return fmt.Sprintf("%s.%08x", version, uint32(sum.Sum64()))
})

// queueOf keeps tasks from the workers of other folders and builds.
func queueOf(dir sorted.Dir) string {
	return fmt.Sprintf("%s%d-%s", dir.Prefix, levels.Format, build())
}

func put[T levels.Task | levels.Result](dir sorted.Dir, value T) (sorted.Blob, error) {
	text, _ := json.Marshal(value) // it has only numbers and text
	return dir.Put(text)
}

func get[T levels.Task | levels.Result](dir sorted.Dir, b sorted.Blob) (value T, err error) {
	text, err := dir.Get(b)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
