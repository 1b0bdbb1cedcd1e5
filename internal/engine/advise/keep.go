package advise

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction"
)

func checkKeep(p *model.Program, names []string) error {
	for _, name := range names {
		keep := reduction.Keep{name}
		if !slices.ContainsFunc(structure.Channels(p), keep.Channel) && !slices.ContainsFunc(p.Vars, keep.Variable) && !slices.ContainsFunc(p.Proctypes, keep.Proctype) {
			return fmt.Errorf("the model declares no channel, variable or proctype %q to keep; only an array of channels can be kept by element", name)
		}
	}
	return nil
}

func (s *search) keepsNamed(v *version, names []string) bool {
	return slices.ContainsFunc(structure.Channels(v.Model.Program), func(ch *model.Channel) bool {
		return v.Keep.Channel(ch) && reduction.Keep(names).Channel(ch)
	})
}

// keptIn returns the names of what is kept in the next version, or an error if the edit has altered any of it.
// Every edit passes here, so no reduction has to be trusted with that.
func (v *version) keptIn(next *version) (reduction.Keep, error) {
	if len(v.Keep) == 0 {
		return nil, nil
	}
	before, after := v.Model.Program, next.Model.Program
	altered := func(name string) (reduction.Keep, error) {
		return nil, fmt.Errorf("that would alter %s, which is kept", name)
	}
	for _, t := range before.Proctypes {
		if v.Keep.Proctype(t) && !slices.ContainsFunc(after.Proctypes, func(u *model.Proctype) bool {
			return u.Name == t.Name && slices.Equal(proctypeText(before, t), proctypeText(after, u))
		}) {
			return altered(t.Name)
		}
	}
	for _, x := range before.Vars {
		if v.Keep.Variable(x) && !slices.ContainsFunc(after.Vars, func(y *model.Var) bool {
			return qualified(x, x.Name) == qualified(y, y.Name) && slices.Equal(variableText(before, x), variableText(after, y))
		}) {
			return altered(x.Name)
		}
	}
	// An element gets another name when the rest of its array is altered, so it is known by its uses.
	whole := slices.DeleteFunc(slices.Clone(v.Keep), func(name string) bool {
		keep := reduction.Keep{name}
		return !slices.ContainsFunc(before.Vars, keep.Variable) && !slices.ContainsFunc(before.Proctypes, keep.Proctype)
	})
	keep, had, has, left := slices.Clone(whole), v.channelTexts(), next.channelTexts(), slices.Clone(structure.Channels(after))
	for _, ch := range structure.Channels(before) {
		if !v.Keep.Channel(ch) {
			continue
		}
		alike := func(other *model.Channel) bool { return slices.Equal(had[ch], has[other]) }
		at := slices.IndexFunc(left, func(other *model.Channel) bool {
			return qualified(ch.Var, ch.Name()) == qualified(other.Var, other.Name()) && alike(other)
		})
		if at < 0 && !whole.Channel(ch) {
			at = slices.IndexFunc(left, alike)
		}
		if at < 0 {
			return altered(ch.Name())
		}
		if !whole.Channel(ch) {
			keep = append(keep, qualified(left[at].Var, left[at].Name()))
		}
		left = slices.Delete(left, at, at+1)
	}
	return keep, nil
}

func qualified(v *model.Var, name string) string {
	if v.Owner == nil {
		return name
	}
	return v.Owner.Name + "." + name
}

// proctypeText is what stays of a kept proctype: its text, that of its inlines, and the ways in which it is started.
func proctypeText(p *model.Program, t *model.Proctype) []string {
	text := []string{t.Span.Expanded()}
	for _, e := range t.Edges {
		text = append(text, fmt.Sprint(e.Text, e.Control))
	}
	for _, active := range p.Startup {
		if active == t {
			text = append(text, "active")
		}
	}
	for _, e := range p.Edges() {
		if e.Spawn != nil && e.Spawn.Proctype == t {
			text = append(text, "run")
		}
	}
	return text
}

// variableText is what stays of a kept variable: its type, and the statements that write it.
func variableText(p *model.Program, v *model.Var) []string {
	text := []string{fmt.Sprint(v.Type, v.Path, v.Hidden, len(v.Init))}
	for _, e := range p.Edges() {
		switch {
		case !dataflow.WritesVar(e, v):
		case e.Action == model.Receive: // its channel may be altered
			text = append(text, "receive")
		default:
			text = append(text, e.Text)
		}
	}
	slices.Sort(text)
	return text
}

// channelTexts returns what stays of each channel that is kept: its buffer, and who does what with it.
func (v *version) channelTexts() map[*model.Channel][]string {
	texts, survey := map[*model.Channel][]string{}, v.Model.Survey
	for _, site := range survey.Traffic() {
		if site.By == nil || site.Query != nil {
			continue
		}
		text := fmt.Sprint(site.By.Type.Name, site.Edge.Action, site.Message().Sorted, site.Message().Random)
		for _, f := range site.Message().Fields {
			text += " " + f.Span.Expanded()
		}
		for _, ch := range survey.Declared(site.Channels) {
			texts[ch] = append(texts[ch], text)
		}
	}
	for _, ch := range structure.Channels(survey.Program) {
		slices.Sort(texts[ch])
		texts[ch] = append(slices.Compact(texts[ch]), fmt.Sprint(ch.Capacity, ch.Fields))
	}
	return texts
}
