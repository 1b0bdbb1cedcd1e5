package lint

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

var uninitialisedRule = &rule{
	id: "uninitialised", severity: Error, needs: ofText, check: checkUninitialised,
	summary: "A `chan` is used, but never holds a channel",
	doc: "`chan c` declares a variable that can hold a channel, and creates none. Spin stops at the first use. The " +
		"parameters of an `active` process hold none either.",
	problem: `
chan c;
active proctype p() { c!1; c?_ }`,
	cure: `
chan c = [1] of { byte };
active proctype p() { c!1; c?_ }`,
}

func checkUninitialised(p *pass) {
	if i := slices.IndexFunc(p.refusals, isSendWithNoChannels); i >= 0 && len(p.syntaxErrors) == 0 {
		p.report(p.refusals[i].Span, "this send has no channel: the model creates none, as `chan c = [n] of { ... }` would")
	}
	reported := map[*model.Var]bool{}
	for _, wanted := range []Severity{Error, Warning} {
		for _, s := range p.sites {
			in, v := s.withoutChannel(), s.channel.Var
			if in == nil || v == nil || reported[v] || p.severityOf(machine.NoSuchChannel, s) != wanted {
				continue
			}
			holds := "holds"
			if wanted == Warning {
				// Other processes run the statement, and a guard keeps this one from it.
				if w := p.witness(); w.whole && slices.ContainsFunc(s.edges, func(e *model.Edge) bool { return w.taken[e] }) {
					continue
				}
				holds = "may hold"
			}
			reported[v] = true
			p.reportError(wanted, source.Errorf(s.channel.Span, "%s %s no channel when `%s` uses it here", s.name(), holds, in.Type.Name).
				Note(v.Span, "`%s` is declared here, without `= [n] of { ... }`", v.Name))
		}
	}
}

// withoutChannel returns an instance in which the site never means a channel, or nil.
func (s *site) withoutChannel() *flow.Instance {
	for _, v := range s.visits {
		if all := v.instance.At(s.channel); !v.stray && all.Len() == 1 && all.Has(0) {
			return v.instance
		}
	}
	return nil
}

// isSendWithNoChannels recognises a send that is wider than every channel because there is none.
func isSendWithNoChannels(e *source.Error) bool {
	return isWideSend(e) && strings.HasSuffix(e.Message, " more than 0")
}
