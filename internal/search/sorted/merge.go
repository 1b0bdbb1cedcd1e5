package sorted

import (
	"iter"
	"slices"
)

// Merge yields the keys of a span that are in any of the runs, in order. A key is valid until the next.
func (r *Reader) Merge(runs []Run, s Span, combine Combine) iter.Seq2[Key, uint64] {
	return func(yield func(Key, uint64) bool) {
		var h heap
		for age, run := range runs {
			if run = run.Within(s); len(run) == 0 {
				continue
			}
			c := r.newCursor(run)
			more := c.seek(s.From) && c.enter(scanAhead)
			for more && c.Key.Less(s.From) {
				more = c.next()
			}
			if c.age = age; more {
				h = append(h, c)
			}
		}
		for i := len(h)/2 - 1; i >= 0; i-- {
			h.sink(i)
		}
		var k Key
		for len(h) > 0 && r.Err == nil && (s.To == nil || h[0].Key.Less(s.To)) {
			k = append(k[:0], h[0].Key...)
			value, age := h[0].Value, h[0].age
			for h = h.next(); len(h) > 0 && slices.Equal(h[0].Key, k); h = h.next() {
				if c := h[0]; c.age > age {
					value, age = combine.of(value, c.Value), c.age
				} else {
					value = combine.of(c.Value, value)
				}
			}
			if r.Err != nil || !yield(k, value) {
				return
			}
		}
	}
}

// heap has the cursor with the least key first.
type heap []*cursor

func (h heap) next() heap {
	if !h[0].next() {
		h[0] = h[len(h)-1]
		h = h[:len(h)-1]
	}
	if len(h) > 1 {
		h.sink(0)
	}
	return h
}

func (h heap) sink(i int) {
	c := h[i]
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].Key.Less(h[child].Key) {
			child++
		}
		if !h[child].Key.Less(c.Key) {
			break
		}
		h[i] = h[child]
	}
	h[i] = c
}

// Split cuts all keys into spans. The next span has about size(left) of the records that are left.
func (d Dir) Split(runs []Run, size func(left int64) int64) ([]Span, error) {
	var left int64
	for _, run := range runs {
		left += run.Count()
	}
	if size(left) >= left {
		return []Span{{}}, nil
	}
	// A sample is the first key of some blocks, and has the number of their records.
	var samples []record
	stride := int(1 + size(0)/(64*blockRecords))
	for _, run := range runs {
		r := Reader{Dir: d}
		c := r.newCursor(run)
		for i := 0; i < len(run) && c.openFile(i); i++ {
			records := run[i].Count
			for blocks := range slices.Chunk(c.opened[i].index.entries, stride) {
				samples = append(samples, record{slices.Clone(blocks[0].Key), uint64(min(records, int64(stride)*blockRecords))})
				records -= int64(stride) * blockRecords
			}
		}
		if err := r.Close(); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(samples, func(a, b record) int { return slices.Compare(a.Key, b.Key) })
	spans, taken := []Span{{}}, int64(0)
	for _, sample := range samples {
		if last := &spans[len(spans)-1]; taken >= size(left) && left-taken > size(0)/2 && last.From.Less(sample.Key) {
			last.To = sample.Key
			spans, left, taken = append(spans, Span{From: sample.Key}), left-taken, 0
		}
		taken += int64(sample.Value)
	}
	return spans, nil
}
