package lsp

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/text/source"
)

// snapshot is the open documents at one moment, and what is known of them.
type snapshot struct {
	can       *abilities
	settings  *settings
	documents map[string]document // by path
	saved     map[string]bool     // the paths saved or opened since the last edit

	ctx       context.Context // ends when a later snapshot is made
	supersede context.CancelFunc

	// work ends when the snapshot is neither current nor awaited by a request.
	work    context.Context
	abandon context.CancelFunc
	wanted  atomic.Int32

	settled chan struct{} // closed when the fields below are final
	failure error         // a panic in the analysis
	models  []*analysis   // that hold the open documents
	known   []*analysis   // also those of single files that turned out to be parts
}

func emptySnapshot(ctx context.Context) *snapshot {
	n := &snapshot{documents: map[string]document{}, saved: map[string]bool{}, settled: make(chan struct{})}
	n.begin(ctx)
	close(n.settled)
	return n
}

func (n *snapshot) begin(server context.Context) {
	n.ctx, n.supersede = context.WithCancel(server)
	n.work, n.abandon = context.WithCancel(server)
	n.wanted.Add(1)
}

func (n *snapshot) release() {
	if n.wanted.Add(-1) == 0 {
		n.abandon()
	}
}

// next returns a copy to change, and to give to advance.
func (n *snapshot) next() *snapshot {
	return &snapshot{can: n.can, settings: n.settings, documents: maps.Clone(n.documents), saved: maps.Clone(n.saved), settled: make(chan struct{})}
}

// advance makes a snapshot the current one. Snapshots are analysed one at a time, so that fast
// typing in a slow model skips some and never piles them up.
func (s *server) advance(next *snapshot) {
	previous := s.snapshot
	previous.supersede()
	previous.release()
	next.begin(s.ctx)
	s.snapshot = next
	go func() {
		defer close(next.settled)
		<-previous.settled
		next.known = previous.known
		next.failure = s.protect(func() { s.refresh(next) })
	}()
}

// lookAtTheDisk notices a change to an included file, of which an editor need not tell. No verdict may outlast one.
func (s *server) lookAtTheDisk() {
	select {
	case <-s.snapshot.settled:
		if slices.ContainsFunc(s.snapshot.models, func(a *analysis) bool { return !a.tree.Recovered && !a.isCurrent(s.snapshot) }) {
			s.advance(s.snapshot.next())
		}
	default: // it is being looked at
	}
}

// keep retires the other analyses, which cancels their searches.
func (n *snapshot) keep(useful func(*analysis) bool) {
	var kept []*analysis
	for _, a := range n.known {
		if useful(a) {
			kept = append(kept, a)
		} else {
			a.retire()
		}
	}
	n.known = kept
}

func (s *server) refresh(n *snapshot) {
	n.keep(func(a *analysis) bool { return a.isCurrent(n) })
	if !n.findModels(s.ctx) {
		return
	}
	n.keep(func(a *analysis) bool { return a.holdsAny(maps.Keys(n.documents)) })
	for _, a := range n.known {
		if !slices.Contains(n.models, a) {
			a.stopSuggesting()
		}
	}
	s.publish(n)
	for _, a := range n.models {
		if a.holdsAny(maps.Keys(n.saved)) {
			s.startSuggesting(a)
		}
	}
}

// findModels chooses the models that hold the open documents, and reports whether it finished.
// A file that another open one includes is no model of its own. Nor is one that cannot stand
// alone and that a file on disk includes.
func (n *snapshot) findModels(server context.Context) bool {
	var candidates []*analysis
	for _, path := range slices.Sorted(maps.Keys(n.documents)) {
		a := n.analysisOf(server, path)
		if includer := n.documents[path].includer; a != nil && includer != "" && !a.standsAlone() {
			if outer := n.analysisOf(server, includer); outer == nil || outer.file(path) != nil {
				a = outer
			}
		}
		if a == nil {
			return false
		}
		if !slices.Contains(candidates, a) {
			candidates = append(candidates, a)
		}
	}
	for _, a := range candidates {
		if !slices.ContainsFunc(candidates, func(outer *analysis) bool { return outer.file(a.path) != nil && a.file(outer.path) == nil }) {
			n.models = append(n.models, a)
		}
	}
	return true
}

// analysisOf returns nil if the snapshot is abandoned first.
func (n *snapshot) analysisOf(server context.Context, path string) *analysis {
	if i := slices.IndexFunc(n.known, func(a *analysis) bool { return a.path == path }); i >= 0 {
		return n.known[i]
	}
	a := analyse(server, n, path)
	if a != nil {
		n.known = append(n.known, a)
	}
	return a
}

// documentOf returns the open document for a file, which the model may have reached by another path.
func (n *snapshot) documentOf(file *source.File) (d document, open bool) {
	if d, open = n.documents[absolute(file.Name)]; open {
		return d, true
	}
	id := identity(file.Name)
	for _, path := range slices.Sorted(maps.Keys(n.documents)) {
		if d = n.documents[path]; d.identity == id {
			return d, true
		}
	}
	return document{}, false
}

// holds reports whether the editor, or for a closed file the disk, still has what was read.
func (n *snapshot) holds(file *source.File) bool {
	if d, open := n.documentOf(file); open {
		// An editor that opens an included file drops its byte order mark, and evens out its line ends.
		return bytes.Equal(d.text, file.Original) || source.NewFile("", d.text).Text == file.Text
	}
	if info, err := os.Stat(file.Name); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(file.Original)) {
		return false
	}
	text, err := os.ReadFile(file.Name)
	return err == nil && bytes.Equal(text, file.Original)
}
