// Package rig runs a cluster on this machine, for tests and measurements. It needs the programs
// temporal and chanopt-cluster on the PATH, and uses loopback alone.
package rig

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Command is a program that sees none of the user's settings of Temporal, and ends with the context.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, name, args...)
	c.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TEMPORAL_") })
	c.Env = append(c.Env, "TEMPORAL_CONFIG_FILE="+os.DevNull, "TEMPORAL_VERSION_CHECK_DISABLED=1")
	return c
}

// Kill ends a program that was started, and waits for it.
func Kill(c *exec.Cmd) {
	_ = c.Process.Kill() // it may have ended
	_ = c.Wait()
}

// Server is a Temporal server that can be killed and started again.
type Server struct {
	Address  string
	Database string // a file, or "" for a server that forgets all
	*exec.Cmd
}

// Start returns once the server answers. The first time, it chooses a free port.
func (s *Server) Start(ctx context.Context) error {
	if s.Address == "" {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		s.Address = free.Addr().String()
		free.Close()
	}
	ip, port, _ := strings.Cut(s.Address, ":")
	s.Cmd = Command(ctx, "temporal", "server", "start-dev", "--headless", "--ip", ip, "--port", port, "--db-filename", s.Database)
	var complaints strings.Builder
	s.Stderr = &complaints
	output, err := s.StdoutPipe()
	if err == nil {
		err = s.Cmd.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), ":"+port) {
			return nil
		}
	}
	return errors.Join(s.Wait(), fmt.Errorf("the server has not started: %s", &complaints))
}

// Cluster is a server and a folder.
type Cluster struct{ Address, Folder string }

// Worker starts a worker with one core.
func (c Cluster) Worker(ctx context.Context) (*exec.Cmd, error) {
	w := c.command(ctx, "worker", []string{"--jobs", "1"})
	return w, w.Start()
}

// Verify is a search with no limit on its time.
func (c Cluster) Verify(ctx context.Context, args ...string) *exec.Cmd {
	return c.command(ctx, "verify", append([]string{"--timeout", "0"}, args...))
}

func (c Cluster) command(ctx context.Context, name string, args []string) *exec.Cmd {
	return Command(ctx, "chanopt-cluster", append([]string{name, "--address", c.Address, "--store", c.Folder}, args...)...)
}
