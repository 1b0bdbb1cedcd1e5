package chain

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// What it is worth to pair two items. No edit moves a statement, so the pairs keep their order; and where two
// cross, the one gives way that an edit could have added or removed.
const (
	trifle  = 1  // a skip, a reset, or two statements that only begin alike
	ordinal = 4  // any other statement, with two more for each word that they share
	anchor  = 40 // more for what no slice can remove
)

// mostCells is the size of table above which two sequences are first divided at an item that each has once.
const mostCells = 4096

// pairs returns both sequences in one order, with those items paired that stand for each other.
func (d *diff) pairs(a, b []*item) (both [][2]*item) {
	for len(a) > 0 && len(b) > 0 && a[0].key == b[0].key && !a[0].isFiller() && !a[0].isReset() {
		both, a, b = append(both, [2]*item{a[0], b[0]}), a[1:], b[1:]
	}
	if len(a)*len(b) > mostCells {
		if i, j := landmark(a, b); i >= 0 {
			return slices.Concat(both, d.pairs(a[:i], b[:j]), [][2]*item{{a[i], b[j]}}, d.pairs(a[i+1:], b[j+1:]))
		}
	}
	// best[i][j] is the worth of the best pairing of a[i:] and b[j:] (Needleman and Wunsch 1970).
	if len(a)*len(b) > mostCells*mostCells {
		return slices.Concat(both, d.pairs(a[:len(a)/2], b[:len(b)/2]), d.pairs(a[len(a)/2:], b[len(b)/2:]))
	}
	best := make([][]int32, len(a)+1)
	best[len(a)] = make([]int32, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		best[i] = make([]int32, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+d.worth(a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && best[i][j] > best[i+1][j+1] && best[i][j] == best[i+1][j+1]+d.worth(a[i], b[j]):
			both, i, j = append(both, [2]*item{a[i], b[j]}), i+1, j+1
		case j < len(b) && best[i][j] == best[i][j+1]:
			both, j = append(both, [2]*item{nil, b[j]}), j+1
		default:
			both, i = append(both, [2]*item{a[i], nil}), i+1
		}
	}
	return both
}

// landmark returns the places of an item that each sequence has just once, as near to the middle as can be; or -1.
func landmark(a, b []*item) (int, int) {
	places := [2]map[string]int{{}, {}}
	for side, items := range [][]*item{a, b} {
		for i, it := range items {
			if _, again := places[side][it.key]; again || it.isFiller() || it.isReset() {
				i = -1
			}
			places[side][it.key] = i
		}
	}
	for n := range a {
		i := (len(a)/2 + n) % len(a)
		if j, has := places[1][a[i].key]; has && j >= 0 && places[0][a[i].key] == i {
			return i, j
		}
	}
	return -1, -1
}

// worth is 0 for items that cannot be paired.
func (d *diff) worth(a, b *item) int32 {
	if a.form != b.form || a.name != b.name || len(a.parts) != len(b.parts) || a.form == choice && a.head != b.head {
		return 0
	}
	worth := int32(ordinal)
	switch {
	case a.form == definition && a.name == "" && a.key != b.key:
		return 0
	case a.form != statement && a.form != label:
		if a.form == process || a.has((*item).acts) && b.has((*item).acts) {
			worth += anchor
		}
	case a.key == b.key || sameButForChannels(a, b) && !d.resumes(b):
		if a.isFiller() || a.isReset() {
			return trifle
		} else if a.acts() || a.form == label {
			worth += anchor
		}
	case d.resumes(b) || !isMessage(a) || !b.does(a.edge.Action):
		return 0
	default:
		worth = anchor
	}
	for w, n := range a.vocabulary() {
		worth += 2 * int32(min(n, b.vocabulary()[w]))
	}
	return worth
}

func isMessage(it *item) bool { return it.edge != nil && it.edge.Message != nil }

func sameButForChannels(a, b *item) bool {
	same := model.Comparer{
		Vars:     func(x, y *model.Var) bool { return x.Name == y.Name },
		Labels:   func(_, _ *model.Location) bool { return true },
		Channels: func(_, _ *model.Expr) {},
	}
	return a.edge != nil && b.edge != nil && !a.isJump() && !b.isJump() && same.Statement(a.edge, b.edge)
}
