package prove

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/chanopt/chanopt/internal/effect"
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// effectAttempt proves one property by emulating sub-traces in the exact slices.
type effectAttempt struct {
	standing
	*comparison
	subject *subject
}

func (a *effectAttempt) try(ctx context.Context, round int) error {
	var slices [2]*machine.Tracked
	for side := range a.models {
		slices[side] = a.dependences[side].Slice(a.subject.Of[side])
	}
	side := func(side int) effect.Side {
		return effect.Side{
			Machine: a.machineOf(side, a.subject.counted, false), Slice: slices[side],
			Property: a.subject.Of[side], Claim: a.subject.claims[side], Identify: a.identifier(side, slices),
		}
	}
	result, err := effect.Prove(ctx, effect.Problem{
		Initial: side(0), Candidate: side(1), OnlyGains: a.OnlyGains, NoNewDeadlock: a.NoNewDeadlock,
		MaxNodes: effort(20_000, 6, round), Ignored: a.Ignored,
	})
	a.proved, a.nodes = result.Proved, result.Nodes
	for side := 0; side < len(a.models) && a.proved; side++ {
		a.proved, a.stop = a.droppedRunsAreHarmless(ctx, a.subject, side, int64(effort(20_000, 6, round)))
		a.hopeless = a.stop != nil
	}
	a.reason = "each difference sub-trace has an emulating one with the same ends and the same effect on the property"
	if result.Shortfall != effect.None {
		a.hopeless, a.stop = true, &Stop{Cause: shortfallText(result)}
	}
	return err
}

func shortfallText(r effect.Result) string {
	own, other := sideNames[0], sideNames[1]
	if r.InCandidate {
		own, other = other, own
	}
	switch r.Shortfall {
	case effect.NewDeadlock:
		return own + " has a deadlock that " + other + " lacks"
	case effect.NoViolation:
		return "a sub-trace of " + own + " leads to a violation, and " + other + " has none from where it starts"
	case effect.NoAccepting:
		return "a cycle of " + own + " violates the property, and its emulation in " + other + " does not"
	}
	return "a sub-trace of " + own + " has no emulation with the same ends in " + other
}

// identifier names a state in terms that both structures share: the locations, the data in both
// slices, the contents of each channel that both have alike, and the other messages in any order.
func (c *comparison) identifier(side int, tracked [2]*machine.Tracked) func([]byte, *machine.Runner) []byte {
	own := c.ownChannels(side)
	return func(key []byte, r *machine.Runner) []byte {
		layout, state := r.Layout(), r.State()
		for _, p := range layout.Processes {
			key = binary.AppendUvarint(append(key, byte(p.Type.ID)), uint64(state[p.Base]))
		}
		for slot, s := range layout.Slots {
			if v := s.Var; v != nil && v.Type.Kind != model.Chan && tracked[side].Vars[v.ID] {
				if twin := c.alignment.Twin(v); twin != nil && tracked[1-side].Vars[twin.ID] {
					key = binary.AppendVarint(key, int64(state[slot]))
				}
			}
		}
		var pooled [][]byte
		for ch, place := range flow.InTransit(r) {
			message := appendMessage(nil, r, ch, place)
			if own[ch.Decl] {
				message = append(append(message, ch.Decl.Name()...), byte(ch.Owner), byte(place))
			}
			pooled = append(pooled, message)
		}
		slices.SortFunc(pooled, bytes.Compare)
		for _, message := range pooled {
			key = append(append(key, byte(len(message))), message...)
		}
		return key
	}
}

func appendMessage(key []byte, r *machine.Runner, ch *machine.Channel, place int) []byte {
	for t, value := range flow.CommonFields(r, ch, place) {
		if t.Kind != model.Chan {
			key = binary.AppendVarint(key, int64(value))
		}
	}
	return key
}

// ownChannels are those of one side that the same uses mean, under the same name, on the other.
func (c *comparison) ownChannels(side int) map[*model.Channel]bool {
	mixed := map[string]bool{}
	names := func(side int, channel *model.Expr) []string {
		s, under := c.models[side].Survey, c.structureOf(side)
		var found []string
		for _, number := range flow.Numbers(s.At(channel)) {
			decl := s.Channel(number).Decl
			found, mixed[decl.Name()] = append(found, decl.Name()), mixed[decl.Name()] || len(under.Sharers(decl.ID)) > 1
		}
		return found
	}
	for _, pair := range c.alignment.Messages {
		if x, y := names(0, pair[0].Channel), names(1, pair[1].Channel); !slices.Equal(x, y) {
			for _, name := range slices.Concat(x, y) {
				mixed[name] = true
			}
		}
	}
	own := map[*model.Channel]bool{}
	for _, ch := range c.models[side].Survey.Layout.Channels {
		own[ch.Decl] = !mixed[ch.Decl.Name()]
	}
	return own
}
