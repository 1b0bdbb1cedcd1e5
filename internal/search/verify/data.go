package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// item is what is forgotten or kept as one: an element of a variable, in all processes that have it,
// or a field of all the messages in a channel.
type item struct {
	variable *model.Var
	channel  *model.Channel
	index    int // of the element or the field
}

// mostElements is the size up to which an array is forgotten element by element.
const mostElements = 256

// data are the items of a problem. Channels, and what never changes or is not stored anyway, are none.
type data struct {
	items []item
	cost  map[item]int // how many values each is seen to take
}

func dataOf(p *problem) *data {
	program, d := p.machine.Program, &data{cost: map[item]int{}}
	writers := dataflow.WritersOf(program)
	for _, v := range program.Vars {
		if v.Type.Kind == model.Chan || writers.Constant(v) || !p.view.Tracked.Vars[v.ID] || slices.Contains(p.ignored, v) {
			continue
		}
		for i := 0; i < v.Size && (i == 0 || v.Size <= mostElements); i++ {
			d.items = append(d.items, item{variable: v, index: i})
		}
	}
	for _, c := range structure.Channels(program) {
		for i, t := range c.Fields {
			if t.Kind != model.Chan && p.machine.Options.Structure.Capacity(c.ID) > 0 {
				d.items = append(d.items, item{channel: c, index: i})
			}
		}
	}
	return d
}

// eachSlot visits the slots of a layout that may belong to an item.
func eachSlot(l *machine.Layout, visit func(slot int, of item)) {
	element := 0
	for slot, s := range l.Slots {
		if element++; s.Var == nil || slot == 0 || l.Slots[slot-1].Var != s.Var || s.Var.Size > mostElements {
			element = 0
		}
		if s.Var != nil {
			visit(slot, item{variable: s.Var, index: element})
		}
	}
	for i := range l.Channels {
		c := &l.Channels[i]
		for cell := range c.Capacity {
			for field := range c.Decl.Fields {
				visit(c.Cell(cell)+field, item{channel: c.Decl, index: field})
			}
		}
	}
}

// slotsOf returns a function that finds the slots of some items.
func slotsOf(items []item) func(*machine.Layout) []int {
	chosen := make(map[item]bool, len(items))
	for _, it := range items {
		chosen[it] = true
	}
	return func(l *machine.Layout) (slots []int) {
		eachSlot(l, func(slot int, of item) {
			if chosen[of] {
				slots = append(slots, slot)
			}
		})
		return slots
	}
}

// A sample has so many states at most, or fewer if they have more than sampleSlots slots in all.
const sampleStates, sampleSlots = 1 << 11, 1 << 21

// byCost returns the items by how many values they take on a random walk, the fewest first.
func (d *data) byCost(ctx context.Context, p *problem, pace func(int)) []item {
	type sighting struct {
		item
		values uint64
	}
	x, random := p.newExpander(), rand.New(rand.NewPCG(1, 1))
	x.Moves.Context = ctx
	first := x.First()
	seen, values := map[sighting]bool{}, map[item]uint64{}
	for at, states, slots := first, 0, 0; states < sampleStates && slots < sampleSlots && ctx.Err() == nil; states++ {
		x.Open(at)
		state := x.Runner.State()
		clear(values)
		eachSlot(x.Runner.Layout(), func(slot int, of item) { values[of] = values[of]*0x9e3779b97f4a7c15 + uint64(state[slot]) })
		for it, v := range values {
			if !seen[sighting{it, v}] {
				seen[sighting{it, v}] = true
				d.cost[it]++
			}
		}
		if x.Expand(); x.Len() == 0 || x.Stuck {
			at = first
		} else {
			at = slices.Clone(x.Key(random.IntN(x.Len())))
		}
		slots += len(state)
		pace(0)
	}
	slices.SortStableFunc(d.items, func(a, b item) int { return cmp.Compare(d.cost[a], d.cost[b]) })
	return slices.Clone(d.items)
}

// bits returns how much some items seem to hold.
func (d *data) bits(items []item) (sum float64) {
	for _, it := range items {
		sum += math.Log2(float64(max(d.cost[it], 1)))
	}
	return sum
}

// mostNamed is how many names an answer lists.
const mostNamed = 4

// nameItems says what is forgotten, the costliest first.
func nameItems(forgotten []item) string {
	lost := map[*model.Var]int{} // elements
	for _, it := range forgotten {
		lost[it.variable]++
	}
	var names []string
	named := map[string]bool{}
	for _, it := range slices.Backward(forgotten) {
		if name := it.name(lost); !named[name] {
			names, named[name] = append(names, name), true
		}
	}
	if more := len(names) - mostNamed; more > 1 {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	return "whatever the values of " + strings.Join(names, ", ")
}

// name is that of the whole array, if all its elements are lost.
func (it item) name(lost map[*model.Var]int) string {
	v := it.variable
	if v == nil {
		return fmt.Sprintf("field %d of %s", it.index+1, it.channel.Name())
	}
	name := v.ElementName(it.index)
	if lost[v] == v.Size || v.Size > mostElements {
		var path []string
		for _, segment := range v.Path {
			path = append(path, segment.Name)
		}
		name = strings.Join(path, ".")
	}
	if v.Owner != nil {
		return v.Owner.Name + ":" + name
	}
	return name
}
