package levels

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// visit is a task that takes messages.
type visit struct {
	*Worker
	task   *Task
	result *Result
	table  *sorted.Table
	level  uint32
	onward bool // it is past its first level
}

// lookEvery is how many messages a visit takes between two looks at the clock.
const lookEvery = 32

func (w *Worker) visit(ctx context.Context, reader *sorted.Reader, t *Task, r *Result) error {
	v := &visit{Worker: w, task: t, result: r, table: reader.Table(t.Table), level: t.Level}
	w.next.Combine = t.Stage.combine()
	began, taken := time.Now(), 0
	tired := func() bool { return ctx.Err() != nil || time.Since(began) > stint }
	var err error
	for key, message := range reader.Merge(t.Inputs, t.Span, w.next.Combine) {
		if taken++; taken%lookEvery == 0 && tired() {
			r.Rest = slices.Clone(key)
			break
		}
		// A node that cannot be expanded has left no trace.
		if err = v.receive(key, message); err != nil && ctx.Err() != nil && w.Err != nil {
			r.Rest, err = slices.Clone(key), nil
		}
		if err != nil || r.Rest != nil || r.Found != nil && !r.Found.Late {
			break
		}
	}
	var writing error
	r.Made, writing = w.records.Finish()
	if err = cmp.Or(err, writing, reader.Close()); err == nil && r.Rest == nil && v.mayGoOn() {
		err = v.goOn(ctx, reader, tired)
	}
	if err != nil {
		w.next.Clear()
		w.recent.Clear()
		return err
	}
	return v.spill()
}

func (v *visit) mayGoOn() bool {
	keys, words, r := v.next.Len(), v.next.Words(), v.result
	return keys > 0 && int64(keys) <= v.task.Narrow && r.Fresh < v.task.Most && r.Found == nil && r.Messages == nil && v.level < mostLevels-1 &&
		v.current.Fits(keys, words) && v.recent.Fits(keys, words)
}

// goOn takes narrow levels in memory, since a round for each would cost more than the level.
func (v *visit) goOn(ctx context.Context, reader *sorted.Reader, tired func() bool) (err error) {
	reader.Room = v.memory/16*11 - v.next.Bytes() // all that the other two buffers leave
	v.onward, v.table = true, reader.Table(append(slices.Clip(v.task.Table), v.result.Made))
	// A level is taken whole or not at all, and is worth a moment more.
	ctx, stop := budget.WithGrace(ctx)
	defer stop()
	for reader.Err == nil && v.mayGoOn() && !tired() {
		v.level++
		v.result.Onward++
		v.table.Rewind()
		v.next.MoveTo(v.current)
		for key, message := range v.current.Drain() {
			if ctx.Err() != nil {
				return context.Canceled
			}
			if err := v.receive(key, message); err != nil {
				return err
			}
		}
	}
	for key, value := range v.recent.Drain() {
		v.records.Add(key, value)
	}
	v.result.Later, err = v.records.Finish()
	return err
}

// put gives a node a value.
func (v *visit) put(key sorted.Key, value uint64, fresh bool) {
	if fresh {
		v.result.Fresh++
	}
	if v.onward {
		v.recent.Add(key, value)
	} else {
		v.records.Add(key, value)
	}
}

// send sends a message to the first successor, and another to the rest.
func (v *visit) send(message, rest uint64) error {
	if v.result.Transitions += int64(v.Len()); v.result.Found != nil {
		return nil
	}
	for i := range v.Len() {
		if v.key = sorted.KeyOf(v.key, v.Key(i)); !v.next.Fits(1, len(v.key)) {
			if err := v.spill(); err != nil {
				return err
			}
		}
		v.next.Add(v.key, message)
		message = rest
	}
	return nil
}

func (v *visit) spill() error {
	for key, message := range v.next.Drain() {
		v.messages.Add(key, message)
	}
	file, err := v.messages.Finish()
	v.result.Messages = append(v.result.Messages, file...)
	return err
}

// sight notes what the sweep looks for. A violation that takes no further move is the nearer.
func (v *visit) sight(key sorted.Key, late bool) {
	if found := v.result.Found; found == nil || found.Late && !late {
		v.result.Found = &sighting{slices.Clone(key), v.level, late}
	}
}
