//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/dev/rig"
)

var runs = flag.Uint64("runs", 1, "how many searches to disturb")

// The counts of ten philosophers in Spin, which has one more transition, to the first state.
const (
	philosophersStates      = 59_049
	philosophersTransitions = 393_660
)

// trial is a search on a cluster, and what can befall it.
type trial struct {
	*testing.T
	rig.Cluster
	server  *rig.Server
	workers []*exec.Cmd
	client  *exec.Cmd
	ended   chan ending
	seen    map[string]bool
}

type ending struct {
	output []byte
	err    error
}

func (t *trial) check(err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func (t *trial) hire() {
	t.workers = append(t.workers, startWorker(t.T, t.Cluster))
}

func (t *trial) start() {
	t.Folder = t.TempDir()
	t.killWorkers()
	t.begin()
}

func (t *trial) finish() {
	var answer struct {
		Properties [1]struct{ States, Transitions int }
	}
	end := <-t.ended
	if got := &answer.Properties[0]; end.err != nil || json.Unmarshal(end.output, &answer) != nil ||
		got.States != philosophersStates || got.Transitions != philosophersTransitions {
		t.Fatalf("%v: %s", end.err, end.output)
	}
}

func (t *trial) begin() {
	client := t.Verify(t.Context(), large("philosophers"), "-DN=10", "--property=deadlock", "--no-reduce", "--json", "--coverage=false", "--worker-timeout=1s")
	output := new(strings.Builder)
	client.Stdout, client.Stderr = output, t.Output()
	t.check(client.Start())
	t.client, t.ended = client, make(chan ending, 1)
	go func() {
		err := client.Wait()
		t.ended <- ending{[]byte(output.String()), err}
	}()
}

// await returns once the search has made so many more files, or with false once it has ended.
func (t *trial) await(files int) bool {
	for first := true; files > 0 && len(t.ended) == 0; first = false {
		entries, _ := os.ReadDir(t.Folder) // it may not be there yet
		for _, entry := range entries {
			if !t.seen[entry.Name()] && !first {
				files--
			}
			t.seen[entry.Name()] = true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return len(t.ended) == 0
}

func (t *trial) killWorkers() {
	for _, w := range t.workers {
		rig.Kill(w)
	}
	t.workers = nil
	t.hire()
	t.hire()
}

func (t *trial) killClient() {
	_ = t.client.Process.Kill() // it may just have ended
	<-t.ended
	t.begin()
}

func (t *trial) killServer() {
	rig.Kill(t.server.Cmd)
	t.check(t.server.Start(context.WithoutCancel(t.Context())))
}

// stall wakes the workers once another has taken over, and they then hand in what no longer counts.
func (t *trial) stall() {
	stalled := t.workers
	for _, w := range stalled {
		t.check(w.Process.Signal(syscall.SIGSTOP))
	}
	t.hire()
	time.Sleep(2 * time.Second)
	t.await(5)
	for _, w := range stalled {
		t.check(w.Process.Signal(syscall.SIGCONT))
	}
}

// Each search meets every fault once, in an order and at times that its seed decides.
// In the second half of the runs a server that is killed forgets all.
func TestFaultsLeaveTheCountExact(t *testing.T) {
	server := startServer(t, filepath.Join(t.TempDir(), "temporal.db"))
	database := server.Database
	for seed := range *runs {
		t.Run(fmt.Sprint(seed), func(outer *testing.T) {
			server.Database = []string{database, ""}[seed*2/max(*runs, 2)]
			t := &trial{T: outer, Cluster: rig.Cluster{Address: server.Address}, server: server, seen: map[string]bool{}}
			t.start()
			random, faults := rand.New(rand.NewPCG(seed, 0)), []func(){t.killWorkers, t.killClient, t.killServer, t.stall}
			for _, i := range random.Perm(len(faults)) {
				for files := 8 + random.IntN(30); !t.await(files); files /= 2 {
					t.finish() // too soon for the fault
					t.start()
				}
				faults[i]()
			}
			t.finish()
		})
	}
}
