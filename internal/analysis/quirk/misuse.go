package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// findUncheckedFields finds a poll or a copying receive with a wrong number of fields. The proofs
// end a run there, but Spin may go on.
func (q *Quirks) findUncheckedFields() {
	for _, site := range q.survey.Traffic(q.program.Properties...) {
		statement := site.Edge
		if site.Query != nil {
			statement = nil
		}
		if slices.ContainsFunc(q.survey.DeclaredAt(site.Channel), func(c *model.Channel) bool {
			return machine.Misuse(site.Message(), statement, c, 1) == machine.UncheckedFields
		}) {
			q.add(Finding{
				At: site.Channel.Span, Effect: Misreads, Property: site.Property, Searched: true, Possible: true,
				Reason: "this looks at " + quoted(site.Channel.Span) + " with a wrong number of fields, which Spin reports only in some cases; name each field",
			})
		}
	}
}

// findMissingChannels finds a receive or a test that may have no channel. The proofs end a run there.
// Spin reads what is left of a dead one (pangen1.c, q_len), and if no channel has a buffer, a receive
// only compares the number with that of the offer (pangen2.c, putstmnt).
func (q *Quirks) findMissingChannels() {
	channels, writers := structure.Channels(q.program), dataflow.WritersOf(q.program)
	wired := map[*model.Var]bool{} // the survey takes a bad index of one of these for no channel
	for _, c := range channels {
		wired[c.Var] = writers.Constant(c.Var)
	}
	// A channel that comes only by run or by an initialiser belongs to an older process, which dies later.
	assigned := slices.ContainsFunc(q.program.Vars, func(v *model.Var) bool { return v.Type.Kind == model.Chan && !writers.Constant(v) })
	withNoBuffer := func(s structure.Structure) *model.Channel {
		if s.OnlyRendezvous() {
			return channels[0]
		}
		return nil
	}
	var sites flow.Traffic
	for _, t := range q.started { // not the survey's, which may lack processes
		sites = append(sites, flow.SitesIn(t)...)
	}
	for _, site := range q.survey.Traffic(q.program.Properties...) {
		if site.Property != nil && site.Query != nil {
			sites = append(sites, site)
		}
	}
	for _, site := range sites {
		x := site.Channel
		if site.Does(model.Send) || wired[x.Var] {
			continue
		}
		f := Finding{At: x.Span, Effect: Misreads, Property: site.Property, Searched: true, Possible: true}
		switch set := q.survey.At(x); {
		case !set.Has(0):
		case assigned && q.mayBeMortal(set):
			f.Reason = quoted(x.Span) + " may hold the channel of a process that has died, for which Spin reads stale memory; keep that process alive"
			q.add(f)
		case site.Does(model.Receive):
			f.Reason, f.rendezvous = quoted(x.Span)+" may hold no channel here, which Spin reports only if some channel has a buffer; initialise it", withNoBuffer
			q.add(f)
		}
	}
}

// mayBeMortal reports whether a set may have a channel of a process that can end.
func (q *Quirks) mayBeMortal(set flow.ChannelSet) bool {
	if !q.survey.Complete {
		return q.program.ChannelCount() > len(q.program.Channels)
	}
	return slices.ContainsFunc(flow.Numbers(set), func(number int) bool {
		owner := q.survey.Channel(number).Owner
		return owner >= 0 && q.survey.Instances[owner].Mortal
	})
}
