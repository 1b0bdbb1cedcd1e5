package trail

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// Recorder describes a run as it goes, and keeps as much of its end as fits in some memory.
type Recorder struct {
	describer   *describer
	trail       Trail
	steps       []machine.Step
	bytes, room int64
	whole       bool
}

// NewRecorder takes over a runner, which is in the first state of the run. The room is for the
// trail, and for printing it.
func NewRecorder(r *machine.Runner, room int64) *Recorder {
	return &Recorder{describer: newDescriber(r), trail: Trail{Cycle: NoCycle}, room: room, whole: true}
}

// BeginCycle says that the steps from here on repeat forever.
func (r *Recorder) BeginCycle() { r.trail.Cycle = len(r.trail.Steps) }

// Take takes a step.
func (r *Recorder) Take(s machine.Step) {
	step := r.describer.take(s)
	r.describer.runner.Forget()
	if r.trail.Steps, r.bytes = append(r.trail.Steps, step), r.bytes+step.bytes(); r.whole {
		r.steps = append(r.steps, s)
	}
	if r.bytes > r.room {
		r.dropOldest()
	}
}

// leastSteps are kept whatever they take.
const leastSteps = 16

// dropOldest frees a quarter of the room, so that each step is moved only a few times.
func (r *Recorder) dropOldest() {
	t, n := &r.trail, 0
	for ; r.bytes > r.room/4*3 && n < len(t.Steps)-leastSteps; n++ {
		r.bytes, r.steps, r.whole = r.bytes-t.Steps[n].bytes(), nil, false
		if t.Steps[n].Implicit {
			continue
		}
		if t.Omitted++; t.Cycle != NoCycle && n >= t.Cycle {
			t.OmittedOfCycle++
		}
	}
	if t.Steps = slices.Delete(t.Steps, 0, n); t.Cycle != NoCycle {
		t.Cycle = max(t.Cycle-n, 0)
	}
}

// Finish returns the trail, and the run unless steps had to be dropped.
func (r *Recorder) Finish() (*Trail, *Run) {
	t := r.trail
	t.End = r.describer.end()
	if r.describer.lastState(&t); !r.whole {
		return &t, nil
	}
	return &t, &Run{Steps: r.steps, Cycle: t.Cycle, Machine: r.describer.runner.Machine}
}

// bytes is about what a step takes at most, which is while it is written as JSON: the step, two
// copies of it, and its text in two buffers that grow by doubling.
func (s *Step) bytes() int64 {
	const fixed, perValue, perLetter = 1024, 128, 4
	values, letters := len(s.Changes), len(s.Text)+len(s.Output)+len(s.Instance)+len(s.Span.Position().File)
	for _, c := range s.Changes {
		letters += len(c.Name) + len(c.Value)
	}
	if s.Message != nil {
		values += 1 + len(s.Message.Values)
	}
	return int64(fixed + perValue*values + perLetter*letters)
}
