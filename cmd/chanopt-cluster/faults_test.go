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

func (t *trial) begin() {
	client := t.Verify(t.Context(), large("philosophers"), "-DN=10", "--property=deadlock", "--no-reduce", "--json", "--worker-timeout=1s")
	output := new(strings.Builder)
	client.Stdout, client.Stderr = output, t.Output()
	t.check(client.Start())
	t.client, t.ended = client, make(chan ending, 1)
	go func() {
		err := client.Wait()
		t.ended <- ending{[]byte(output.String()), err}
	}()
}

// await returns once the search has made so many more files, or has ended.
func (t *trial) await(files int) {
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
	t.check(t.client.Process.Kill())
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
			t := &trial{T: outer, Cluster: rig.Cluster{Address: server.Address, Folder: outer.TempDir()}, server: server, seen: map[string]bool{}}
			t.killWorkers()
			t.begin()
			random, faults := rand.New(rand.NewPCG(seed, 0)), []func(){t.killWorkers, t.killClient, t.killServer, t.stall}
			for _, i := range random.Perm(len(faults)) {
				if t.await(8 + random.IntN(30)); len(t.ended) > 0 {
					t.Errorf("the search has ended before fault %d", i)
					break
				}
				faults[i]()
			}
			var answer struct {
				Properties [1]struct{ States, Transitions int }
			}
			end := <-t.ended
			if got := &answer.Properties[0]; end.err != nil || json.Unmarshal(end.output, &answer) != nil ||
				got.States != philosophersStates || got.Transitions != philosophersTransitions {
				t.Errorf("%v: %s", end.err, end.output)
			}
		})
	}
}
