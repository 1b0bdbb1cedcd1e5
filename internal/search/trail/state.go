package trail

import (
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Variable is a variable of the last state, or one field of a struct.
type Variable struct {
	Name   string // such as at[].spams[], whose values are row by row
	Values []string
	Array  bool
	// Omitted is how many more elements there are.
	Omitted int
}

func (v Variable) String() string {
	values := strings.Join(v.Values, ", ")
	if v.Omitted > 0 {
		values += ", ..."
	}
	if v.Array {
		values = "{" + values + "}"
	}
	return v.Name + " = " + values
}

// Buffer is a channel of the last state.
type Buffer struct {
	Name     string
	Capacity int
	Messages [][]string // oldest first
}

// mostValues are told of the arrays of one state. The memory of a trail has no room for millions.
const mostValues = 1 << 14

// lastState adds the variables, the channels and the waits.
func (d *describer) lastState(t *Trail) {
	r := d.runner
	defer func(old func(machine.Transfer)) { r.OnMessage = old }(r.OnMessage)
	r.OnMessage = nil
	room := mostValues
	t.Globals = d.variables(r.Machine.Program.Globals, &machine.Process{}, &room)
	for pid := range t.End {
		process := &r.Layout().Processes[pid]
		t.End[pid].Locals = d.variables(process.Type.Locals, process, &room)
	}
	for i := range r.Layout().Channels {
		c := &r.Layout().Channels[i]
		b := Buffer{Name: flow.ChannelName(r.Layout(), c), Capacity: c.Capacity}
		for place := range r.Len(c) {
			b.Messages = append(b.Messages, d.messageAt(c, place))
		}
		t.Channels = append(t.Channels, b)
	}
	if n := len(t.Steps); r.AtRest() && (n == 0 || !t.Steps[n-1].Failure.Fault.Fatal()) {
		d.addWaits(t.End)
	}
}

// variables leaves out a variable that only names the channels which it created, as they are told anyway.
func (d *describer) variables(vars []*model.Var, owner *machine.Process, room *int) (told []Variable) {
	r := d.runner
	for _, v := range vars {
		shown := min(v.Size, max(*room, 1))
		one, itself := Variable{Name: declared(v), Array: len(v.Dims()) > 0, Omitted: v.Size - shown}, v.Type.Kind == model.Chan
		for i, value := range r.State()[owner.FirstSlot(v):][:shown] {
			one.Values = append(one.Values, Spell(r, v.Type, value))
			c := channelNumbered(r, value)
			itself = itself && c != nil && c.Decl.Var == v && c.Decl.Element == i && (c.Owner < 0 || &r.Layout().Processes[c.Owner] == owner)
		}
		if !itself {
			told, *room = append(told, one), *room-shown
		}
	}
	return told
}

func declared(v *model.Var) string {
	parts := make([]string, len(v.Path))
	for i, s := range v.Path {
		if parts[i] = s.Name; s.Len > 0 {
			parts[i] += "[]"
		}
	}
	return strings.Join(parts, ".")
}

func channelNumbered(r *machine.Runner, number int32) *machine.Channel {
	if channels := r.Layout().Channels; number >= 1 && int(number) <= len(channels) {
		return &channels[number-1]
	}
	return nil
}

func (d *describer) messageAt(c *machine.Channel, place int) (values []string) {
	for i, t := range c.Decl.Fields {
		values = append(values, Spell(d.runner, t, d.runner.State()[c.Cell(place)+i]))
	}
	return values
}
