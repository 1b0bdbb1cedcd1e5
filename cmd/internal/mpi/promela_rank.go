package mpi

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rankWriter writes the process of one rank.
type rankWriter struct {
	*writer
	// later holds the matches that the rank's background process makes.
	later []option
	// empty is set until the process has a statement.
	empty bool
}

// option is one way in which a receive can be matched.
type option struct {
	origin
	code string
}

func (w *writer) rank(rank int) {
	r := &rankWriter{writer: w, empty: true}
	w.printf("\nactive proctype %s() {", RankName(rank))
	w.exclusiveUses(rank)
	for s := range w.steps(rank) {
		if w.full() {
			return
		}
		r.call(s)
	}
	if r.empty {
		w.printf("  skip")
	}
	w.printf("}")
	if len(r.later) == 0 {
		return
	}
	w.held = 0
	w.printf("\n/* Matches the IRecvs of rank %d. A message goes to the earliest receive that it fits. */", rank)
	w.printf("active proctype Match%d() {\nend:\n  do", rank)
	for _, o := range r.later {
		w.statement(o.origin, ":: "+o.code, "")
	}
	w.printf("  od\n}")
}

// exclusiveUses declares the xr and xs that Spin's reduction needs, where Spin allows them.
func (w *writer) exclusiveUses(rank int) {
	var reads, writes []string
	for _, l := range w.links.all() {
		if l.rendezvous || l.polled() {
			continue
		}
		if l.to == rank && l.inOrder && slices.ContainsFunc(w.model.Ranks[rank], l.readAt) {
			reads = append(reads, l.name())
		}
		if l.from == rank {
			writes = append(writes, l.name())
		}
	}
	if len(reads) > 0 {
		w.printf("  xr %s;", strings.Join(reads, ", "))
	}
	if len(writes) > 0 {
		w.printf("  xs %s;", strings.Join(writes, ", "))
	}
}

// readAt reports whether the rank itself may take a message from the link at this call.
func (l *link) readAt(c *Call) bool {
	return c.Kind == Recv && l.offers(c) || c.Kind == Wait && c.Awaits.Kind == IRecv && l.offers(c.Awaits)
}

func (r *rankWriter) call(s step) {
	switch c := s.call; {
	case s.receive != nil && s.awaits != nil:
		r.receive(s)
	case s.receive != nil:
		r.post(s)
	case c.Kind == Barrier:
		r.first(s, fmt.Sprintf("enter!%d; leave?%d;", c.Rank, c.Rank))
	case c.Sends():
		r.send(s)
	case s.awaits == nil:
		r.first(s, "")
	case s.awaits.Sends():
		r.complete(s, "")
	default:
		r.first(s, "!"+pending(s.awaits)+";")
	}
}

// first writes the first line of a call.
func (r *rankWriter) first(s step, code string) {
	r.statement(origin{call: s.call}, code, r.caption(s))
	r.empty = r.empty && code == ""
}

func (r *rankWriter) send(s step) {
	l := r.links.carrying(s.call)
	code := fmt.Sprintf("%s!%d", l.name(), max(s.call.Tag, 0))
	if l.numbered() {
		code += "," + strconv.Itoa(s.call.Number)
		if s.awaits != nil {
			r.complete(s, code)
			return
		}
	}
	r.first(s, code+";")
}

// complete writes a call that does something, or nothing, and then may wait until a send is matched.
func (r *rankWriter) complete(s step, start string) {
	switch matched := r.links.carrying(s.awaits).matched(s.awaits); {
	case r.chooses[s.call]:
		r.first(s, fmt.Sprintf("if :: %s :: %[1]s; %s fi;", cmp.Or(start, "true"), matched))
	case start == "":
		r.first(s, matched+";")
	default:
		r.first(s, start+"; "+matched+";")
	}
}

// matched is the condition that the message of a send has left its channel.
func (l *link) matched(send *Call) string {
	return fmt.Sprintf("!(%s??[%d,%d])", l.name(), max(send.Tag, 0), send.Number)
}

func (r *rankWriter) post(s step) {
	c := s.call
	r.first(s, pending(c)+" = true;")
	for _, o := range s.sources {
		guard := append([]string{pending(c)}, o.precedence(c)...)
		code := fmt.Sprintf("atomic { %s; %s = false }", o.guarded(guard, c), pending(c))
		r.later = append(r.later, option{origin{receive: c, from: o.link}, code})
		r.held += len(code)
	}
}

// receive writes a call at which the rank stays until a receive is matched.
func (r *rankWriter) receive(s step) {
	var options []option
	for _, o := range s.sources {
		code := o.name() + o.pattern(s.receive, "%s")
		if guard := o.precedence(s.receive); len(guard) > 0 {
			code = "atomic { " + o.guarded(guard, s.receive) + " }"
		}
		options = append(options, option{origin{s.call, s.receive, o.link}, code})
	}
	switch len(options) {
	case 0:
		r.first(s, "false;")
	case 1:
		r.first(s, options[0].code+";")
		r.origins[r.lines] = options[0].origin
	default:
		r.first(s, "if")
		for _, o := range options {
			r.statement(o.origin, ":: "+o.code, "")
		}
		r.printf("  fi;")
	}
}

// precedence returns the conditions that no rival is waiting for the message which a receive would take.
func (o offer) precedence(receive *Call) []string {
	var conditions []string
	for _, earlier := range o.rivals {
		switch mine, theirs := o.tagFor(receive), o.tagFor(earlier); {
		case theirs == Any || theirs == mine:
			conditions = append(conditions, "!"+pending(earlier))
		case mine == Any:
			conditions = append(conditions, fmt.Sprintf("!(%s && %s?[%s])", pending(earlier), o.name(), o.wanted(earlier)))
		}
	}
	return conditions
}

// guarded returns a receive that is taken only while the conditions hold.
func (l *link) guarded(conditions []string, receive *Call) string {
	return strings.Join(conditions, " && ") + " && " + l.name() + l.pattern(receive, "[%s]") + " -> " + l.name() + l.pattern(receive, "%s")
}

// pattern returns the operator that finds the oldest message which fits a receive, and its fields in a format.
func (l *link) pattern(receive *Call, format string) string {
	operator := "??"
	if l.inOrder || l.tagFor(receive) == Any {
		operator = "?"
	}
	return operator + fmt.Sprintf(format, l.wanted(receive))
}

// wanted returns the fields that match the messages which fit a receive.
func (l *link) wanted(receive *Call) string {
	fields := "_"
	if tag := l.tagFor(receive); tag != Any {
		fields = strconv.Itoa(tag)
	}
	if l.numbered() {
		fields += ",_"
	}
	return fields
}
