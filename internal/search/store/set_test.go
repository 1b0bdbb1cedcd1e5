package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
)

func TestASetGivesBackKeysOfEveryLength(t *testing.T) {
	set, random := NewSet(budget.Open(t.Context())), rand.New(rand.NewPCG(1, 0))
	walker, other := set.NewHandle(), set.NewHandle()
	ids, parents := map[string]ID{}, map[ID]ID{}
	for _, length := range slices.Concat(random.Perm(300), random.Perm(30)) {
		key := make([]byte, length)
		for range 20 {
			if length > 0 {
				key[random.IntN(length)] = []byte{0, 1, 255}[random.IntN(3)]
			}
			want, known := ids[string(key)]
			if _, found, _ := other.Find(key); found != known {
				t.Fatalf("%v: found is %v", key, found)
			}
			parent := ID(random.Uint32() >> random.IntN(32))
			if !known {
				want = ID(len(ids))
				ids[string(key)], parents[want] = want, parent
			}
			if got, err := walker.Insert(key, parent); err != nil || got != (Stored{want, !known}) || !bytes.Equal(walker.Key(want), key) {
				t.Fatalf("%v is stored as %v (%v), want %d", key, got, err, want)
			}
		}
	}
	for key, id := range ids {
		if got := other.Key(id); string(got) != key || set.Parent(id) != parents[id] {
			t.Fatalf("%v comes back as %v, with parent %d", []byte(key), got, set.Parent(id))
		}
	}
}

// spread gives keys whose parts take some hundreds of values each.
func spread(n int) (key []byte) {
	for _, modulus := range []int{251, 509, 1021} {
		key = binary.LittleEndian.AppendUint64(key, uint64(n%modulus))
	}
	return key
}

func TestHandlesAgreeWhileTheSetGrows(t *testing.T) {
	const keys, batch = 2 * segmentSize, 300
	account := budget.Open(t.Context())
	set, ids := NewSet(account), [3][]Stored{}
	var jobs sync.WaitGroup
	for job := range ids {
		jobs.Go(func() {
			h := set.NewHandle()
			for n := range 2 * keys { // each key twice in one batch
				if err := h.Stage(spread(n/2), ID(n/2)); err == nil && h.Staged() < batch && n < 2*keys-1 {
					continue
				}
				stored, err := h.Commit()
				if ids[job] = append(ids[job], stored...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	jobs.Wait()
	h := set.NewHandle()
	for n := range keys {
		id, fresh := ids[0][2*n].ID, 0
		for job := range ids {
			for _, stored := range ids[job][2*n:][:2] {
				if fresh += count(stored.Fresh); stored.ID != id {
					t.Fatalf("key %d has the IDs %d and %d", n, id, stored.ID)
				}
			}
		}
		if fresh != 1 || !bytes.Equal(h.Key(id), spread(n)) || set.Parent(id) != ID(n) {
			t.Fatalf("key %d was new %d times, and comes back as %v", n, fresh, h.Key(id))
		}
	}
	if set.Len() != keys || account.Peak() > 16*keys {
		t.Errorf("%d keys take %d bytes", set.Len(), account.Peak())
	}
}

func TestASetThatMayNotGrowKeepsItsKeys(t *testing.T) {
	for _, frozen := range []bool{false, true} {
		set := NewSet(budget.Open(budget.WithMemory(t.Context(), 300_000)))
		h := set.NewHandle()
		var err error
		for n := 0; err == nil && n < 100_000; n++ {
			if _, err = h.Insert(spread(n), 0); frozen {
				set.Freeze()
			}
		}
		_, full := errors.AsType[*budget.OutOfMemoryError](err)
		if id, found, _ := h.Find(spread(7)); full == frozen || errors.Is(err, ErrFull) != frozen || !found || id != 7 {
			t.Errorf("frozen %v: got %v, and key 7 as %d, %v", frozen, err, id, found)
		}
	}
}
