package levels

import (
	"bytes"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// tracer looks for a node of the level before that has the goal as a successor. So no node needs
// room for its parent, and a counterexample costs at most a second expansion of the levels before it.
type tracer struct {
	*Worker
	ctx    context.Context
	reader *sorted.Reader
	task   *Task
	result *Result
	goal   []byte
	level  uint32 // in which to look
}

// mostTraced bounds the levels of one task.
const mostTraced = 1 << 15

func (w *Worker) trace(ctx context.Context, reader *sorted.Reader, task *Task, r *Result) error {
	t := &tracer{w, ctx, reader, task, r, task.Goal.Bytes(nil), task.Level - 1}
	floor, err := t.floor()
	switch {
	case err != nil:
		return err
	case floor >= t.level:
		return t.each(func(key sorted.Key, level uint32, again bool) (bool, error) {
			err := t.try(key, level, again)
			return r.Found == nil, err
		})
	}
	// With its level before it, a key sorts after those of later levels.
	defer w.recent.Clear()
	err = t.each(func(key sorted.Key, level uint32, again bool) (bool, error) {
		if level >= floor {
			var value uint64
			if again {
				value = 1
			}
			w.key = append(append(w.key[:0], uint64(^level)), key...)
			w.recent.Add(w.key, value)
		}
		return true, nil
	})
	for key, again := range w.recent.Drain() {
		if err != nil || ctx.Err() != nil && r.Found != nil {
			break
		}
		err = t.try(key[1:], ^uint32(key[0]), again != 0)
	}
	return err
}

// each visits a node once for each time that it was expanded, up to the level in which to look.
func (t *tracer) each(visit func(key sorted.Key, level uint32, again bool) (more bool, err error)) error {
	for key, value := range t.reader.Merge(t.task.Inputs, t.task.Span, sorted.Newest) {
		more, err := true, budget.Err(t.ctx)
		if level := levelOf(value); err == nil && level <= t.level {
			more, err = visit(key, level, false)
		}
		if level := secondOf(value); more && err == nil && value&reducedFlag == 0 && level != 0 && level <= t.level {
			more, err = visit(key, level, true)
		}
		if !more || err != nil {
			return err
		}
	}
	return nil
}

// floor returns the first of the levels that fit in memory together.
func (t *tracer) floor() (uint32, error) {
	if t.task.Narrow == 0 {
		return t.level, nil
	}
	type size struct{ keys, words int }
	sizes, all := make([]size, min(t.task.Most, mostTraced)), size{}
	err := t.each(func(key sorted.Key, level uint32, _ bool) (bool, error) {
		if back := int(t.level - level); back < len(sizes) {
			sizes[back] = size{sizes[back].keys + 1, sizes[back].words + 1 + len(key)}
		}
		return true, nil
	})
	floor := t.level + 1
	for _, s := range sizes {
		if all = (size{all.keys + s.keys, all.words + s.words}); !t.recent.Fits(all.keys, all.words) {
			break
		}
		floor--
	}
	return floor, err
}

// try makes a node the goal, if it leads there from the right level.
func (t *tracer) try(key sorted.Key, level uint32, again bool) error {
	if level != t.level {
		return nil
	}
	if _, err := t.expand(key, again); err != nil {
		return err
	}
	for i := range t.Len() {
		if bytes.Equal(t.Key(i), t.goal) {
			t.goal, t.level = key.Bytes(t.goal), t.level-1
			t.result.Found, t.result.Path = &sighting{Key: slices.Clone(key), Level: level}, append(t.result.Path, Digest(t.goal))
			break
		}
	}
	return nil
}
