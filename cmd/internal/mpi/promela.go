package mpi

import (
	"fmt"
	"slices"
	"strings"
)

const (
	spinLimit       = 255  // on channels, and on processes
	spinVectorBytes = 1024 // the default VECTORSZ
)

// Translation is a path model in Promela. Its invalid end states are the deadlocks of the path model.
type Translation struct {
	Promela string

	plan    *plan
	origins map[int]origin // by line
}

// origin is what a line of the Promela stands for.
type origin struct {
	call *Call // where the rank is while it rests at this line; nil in the background
	// A message that is received on this line comes over from, and is matched with receive.
	receive *Call
	from    *link
}

func writePromela(p *plan) (*Translation, error) {
	w := &writer{plan: p, origins: map[int]origin{}}
	if err := w.checkLimits(); err != nil {
		return nil, err
	}
	w.header()
	w.declarations()
	for rank := range p.model.Ranks {
		w.rank(rank)
	}
	if w.hasBarrier() {
		w.barrierProcess()
	}
	if w.full() {
		return nil, Promela.tooLong()
	}
	return &Translation{Promela: w.text.String(), plan: w.plan, origins: w.origins}, nil
}

type writer struct {
	*plan
	listing
	held    int // bytes that wait to be written after the present process
	origins map[int]origin
}

func (w *writer) full() bool { return w.text.Len()+w.held > maxTextBytes }

// statement writes one line of a process, with a remark in the margin.
func (w *writer) statement(o origin, code, remark string) {
	if remark == "" {
		w.printf("  %s", code)
	} else {
		w.printf("  %-30s /* %s */", code, remark)
	}
	w.origins[w.lines] = o
}

func (p *plan) hasBarrier() bool { return len(p.model.barriers()) > 0 }

// size returns how many channels and processes the translation has.
func (p *plan) size() (channels, processes int) {
	channels, processes = len(p.links.all()), len(p.model.Ranks)
	if p.hasBarrier() {
		channels, processes = channels+2, processes+1
	}
	for _, calls := range p.model.Ranks {
		if slices.ContainsFunc(calls, func(c *Call) bool { return p.background[c] }) {
			processes++
		}
	}
	return channels, processes
}

func (p *plan) checkLimits() error {
	switch channels, processes := p.size(); {
	case processes > spinLimit:
		return fmt.Errorf("the Promela would need %d processes, and Spin allows %d", processes, spinLimit)
	case channels > spinLimit:
		return fmt.Errorf("the Promela would need %d channels, one for each sender and destination, and Spin allows %d", channels, spinLimit)
	}
	return nil
}

// vectorBytes returns a bound on the size of a state in Spin, which aligns each channel and process.
func (p *plan) vectorBytes() int {
	const header, aligned = 32, 8
	roundUp := func(n int) int { return (n + aligned - 1) / aligned * aligned }
	channels, processes := p.size()
	bytes := header + len(p.background) + channels*(1+aligned) + processes*aligned
	for _, l := range p.links.all() {
		bytes += roundUp(max(l.capacity(), 1) * len(l.fields()) * l.fieldType().bytes)
	}
	return bytes
}

func (w *writer) header() {
	w.printf("/* %s", strings.ReplaceAll(w.title(), "*/", "* /"))
	w.printf(" * An invalid end state is a deadlock. To search for one: spin -run FILE")
	if bytes := w.vectorBytes(); bytes >= spinVectorBytes {
		w.printf(" * A state is large, so put -DVECTORSZ=%d before the file.", (bytes/spinVectorBytes+1)*spinVectorBytes)
	}
	w.printf(" */")
}

func (w *writer) declarations() {
	links := w.links.all()
	if len(links) > 0 {
		w.printf("\n/* The messages from one rank to another, oldest first. No buffer is too short for a send. */")
	}
	for _, l := range links {
		types := slices.Repeat([]string{l.fieldType().name}, len(l.fields()))
		declaration := fmt.Sprintf("chan %s = [%d] of { %s };", l.name(), l.capacity(), strings.Join(types, ", "))
		w.printf("%-40s /* %s */", declaration, strings.Join(l.fields(), ", "))
	}
	if w.hasBarrier() {
		w.printf("\n/* A rank enters a barrier, and leaves it when all have entered. */")
		w.printf("chan enter = [0] of { byte };\nchan leave = [0] of { byte };")
	}
	if len(w.background) > 0 {
		w.printf("\n/* The IRecvs that are posted and not yet matched, by rank and call. */")
	}
	for _, c := range slices.Concat(w.model.Ranks...) {
		if w.background[c] {
			w.printf("%-40s /* %v */", "bool "+pending(c)+";", c)
		}
	}
}

func pending(irecv *Call) string { return fmt.Sprintf("pending%d_%d", irecv.Rank, irecv.Number) }

func (l *link) capacity() int {
	if l.rendezvous {
		return 0
	}
	return len(l.sends)
}

func (l *link) fields() []string {
	if l.numbered() {
		return []string{"tag", "number of the call"}
	}
	return []string{"tag"}
}

type fieldType struct {
	name  string
	bytes int
}

func (l *link) fieldType() fieldType {
	largest := 0
	for tag := range l.lastWith {
		largest = max(largest, tag)
	}
	if l.numbered() {
		largest = max(largest, l.sends[len(l.sends)-1].Number)
	}
	switch {
	case largest < 1<<8:
		return fieldType{"byte", 1}
	case largest < 1<<15:
		return fieldType{"short", 2}
	}
	return fieldType{"int", 4}
}

// barrierProcess takes the ranks in a fixed order, which no rank can observe, and so spares Spin
// a state for each subset of them.
func (w *writer) barrierProcess() {
	const perLine = 8
	w.printf("\nactive proctype Barrier() {\nend:\n  do")
	margin := "::"
	for _, operation := range []string{"enter?", "leave!"} {
		var steps []string
		for rank := range w.model.Ranks {
			steps = append(steps, fmt.Sprintf("%s%d;", operation, rank))
		}
		for line := range slices.Chunk(steps, perLine) {
			w.printf("  %2s %s", margin, strings.Join(line, " "))
			margin = ""
		}
	}
	w.printf("  od\n}")
}
