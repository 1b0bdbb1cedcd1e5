package lsp

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const watchInterval = time.Second

// watchEditor ends the server with the editor's process, since another may hold the input open.
// A process that cannot be seen even now is taken to be on another machine, or outside a container.
func (s *server) watchEditor(pid int) {
	if pid <= 0 || !isAlive(pid) {
		return
	}
	go func() {
		for tick := time.Tick(watchInterval); isAlive(pid); {
			select {
			case <-s.ctx.Done():
				return
			case <-tick:
			}
		}
		s.exit(ErrNoShutdown)
	}()
}

// isAlive is settled by the search on Windows, and by the signal elsewhere.
func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
