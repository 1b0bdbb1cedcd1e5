package machine

import (
	"math"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Unknown stands for any value, under a View with Unknowns. An int that really holds this
// value is thereby treated as unknown, which loses precision and nothing else.
const Unknown = math.MinInt32

// View says how much of the model a Runner sees. The zero View sees all of it.
type View struct {
	// Tracked is the part of the data that is kept; nil for all. The rest stays 0 in the state.
	Tracked *Tracked
	// Unknowns makes what is not tracked read as Unknown. Without it, it reads as 0, which is
	// right only for a slice: data that cannot influence what is tracked or any guard.
	Unknowns bool
	// Alone runs one process by itself: channels hold anything, other processes are anywhere,
	// and a run starts nothing. It needs Unknowns.
	Alone bool
	// AnyPid makes _pid unknown.
	AnyPid bool
	// Harmless are the references and divisions that are known not to fail for an unknown index or divisor.
	Harmless map[*model.Expr]bool
}

// Tracked is a set of variables and of arguments of sends.
type Tracked struct {
	Vars   []bool                    // by Var.ID
	Fields map[*model.Message][]bool // for each send, by argument
	Last   bool                      // _last
}

func (v *View) tracks(variable *model.Var) bool {
	return v.Tracked == nil || v.Tracked.Vars[variable.ID]
}

func (v *View) tracksField(send *model.Message, field int) bool {
	if v.Tracked == nil {
		return true
	}
	fields := v.Tracked.Fields[send]
	return fields != nil && fields[field]
}

// untracked is the value of what is not tracked.
func (v *View) untracked() int32 {
	if v.Unknowns {
		return Unknown
	}
	return 0
}

func (r *Runner) unknown(value int32) bool { return value == Unknown && r.view.Unknowns }

// Truth is a three-valued answer.
type Truth uint8

// The answers, ordered so that "and" is min and "or" is max.
const (
	No Truth = iota
	Maybe
	Yes
)

func (t Truth) not() Truth { return Yes - t }

func (r *Runner) truth(value int32) Truth {
	switch {
	case value == 0:
		return No
	case r.unknown(value):
		return Maybe
	}
	return Yes
}

func (t Truth) value() int32 { return [...]int32{0, Unknown, 1}[t] }

func boolean(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// View returns how much of the model the runner sees.
func (r *Runner) View() View { return r.view }
