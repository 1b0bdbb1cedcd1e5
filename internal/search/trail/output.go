package trail

import (
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// output returns what a step that is about to be taken prints in Spin's simulator (run.c, interprint).
// What that rejects, such as %5d or a missing argument, stays as it is written.
func (d *describer) output(s machine.Step) string {
	if s.Kind != machine.Statement || s.Edge.Action != model.Print {
		return ""
	}
	var text strings.Builder
	for format, args := s.Edge.Format, s.Edge.Args; format != ""; {
		pair := format[:min(2, len(format))]
		switch {
		case pair == `\n`:
			text.WriteByte('\n')
		case pair == `\t`:
			text.WriteByte('\t')
		case pair == "%%", len(pair) == 2 && pair[0] == '\\':
			text.WriteByte(pair[1])
		case len(pair) == 2 && pair[0] == '%' && len(args) > 0:
			text.WriteString(d.convert(pair, s.Pid, args[0]))
			args = args[1:]
		default:
			pair = pair[:1]
			text.WriteString(pair)
		}
		format = format[len(pair):]
	}
	return text.String()
}

func (d *describer) convert(verb string, pid int, arg *model.Expr) string {
	value, _ := d.runner.Eval(pid, arg)
	if value == machine.Unknown && d.runner.View().Unknowns {
		return "?"
	}
	switch verb {
	case "%d":
		return strconv.Itoa(int(value))
	case "%u":
		return strconv.FormatUint(uint64(uint32(value)), 10)
	case "%o":
		return strconv.FormatUint(uint64(uint32(value)), 8)
	case "%x":
		return strconv.FormatUint(uint64(uint32(value)), 16)
	case "%c":
		return string([]byte{byte(value)})
	case "%e":
		t := model.Type{Kind: model.Mtype}
		if arg.Var != nil {
			t.Subtype = arg.Var.Type.Subtype
		}
		if arg.Mtype != "" {
			return arg.Mtype
		}
		return Spell(d.runner, t, value)
	}
	return verb
}
