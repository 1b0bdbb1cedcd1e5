package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/suggest"
)

// toFolder reports whether -o asks for a model for each property.
func (f *suggestFlags) toFolder() bool { return namesFolder(f.output) }

// namesFolder reports whether the value of -o is a folder, or ends as one does.
func namesFolder(output string) bool {
	info, err := os.Stat(output)
	return output != "" && output != "-" && (err == nil && info.IsDir() || os.IsPathSeparator(output[len(output)-1]))
}

func checkFolder(output string) error {
	if info, err := os.Stat(filepath.Clean(output)); err == nil && !info.IsDir() {
		return usagef("cannot write into %s: it is not a folder", output)
	}
	return nil
}

func (f *suggestFlags) validateFolder() error {
	if err := checkFolder(f.output); err != nil {
		return err
	}
	if f.write || f.diff {
		return usagef("--write and --diff make one model, so they cannot go with -o FOLDER")
	}
	return nil
}

// suggestEach makes s the model for all properties, with a part for each file.
func (s *suggestion) suggestEach(ctx context.Context, m *automata.Model, options suggest.Options) (err error) {
	if s.set, err = suggest.SuggestEach(ctx, m, options); err != nil {
		return err
	}
	set := result.Of(s.set)
	s.Recommendation, s.files = set.All, (*suggest.Recommendation)(result.Hide(set.All))
	for _, m := range set.Models {
		// The name stands only until the folder is written.
		file := filepath.Join(s.flags.output, m.For[0]+".pml")
		s.parts = append(s.parts, &suggestion{Recommendation: m.Recommendation, flags: s.flags, path: s.path, file: file, checked: m.For})
	}
	return nil
}

// models returns those that are written.
func (s *suggestion) models() []*suggestion {
	if s.parts != nil {
		return s.parts
	}
	return []*suggestion{s}
}

func (s *suggestion) writeFolder() (err error) {
	if s.written, err = s.set.WriteFolder(s.flags.output); s.written != nil {
		for i, part := range s.parts {
			part.file = s.written[i]
		}
		s.index = s.written[len(s.parts)]
	}
	return err
}

func (s *suggestion) folderSection() report.Section {
	section := report.Section{Title: "A model for each property"}
	for _, part := range s.parts {
		section.AddToned(report.Strong, part.file, "for "+strings.Join(part.checked, ", "))
		if part.Alters() {
			section.Add("", kindsOf(part.Alterations)+"; states in Spin: "+gainText(part.Gain))
		} else {
			section.Add("", "unaltered: no smaller model was proved")
		}
	}
	return section
}

func kindsOf(alterations []result.Alteration) string {
	var kinds []string
	for _, a := range alterations {
		if !slices.Contains(kinds, string(a.Kind)) {
			kinds = append(kinds, string(a.Kind))
		}
	}
	return strings.Join(kinds, ", ")
}

type modelJSON struct {
	File        string           `json:"file"`
	For         []string         `json:"for"`
	Alterations []alterationJSON `json:"alterations"`
	Properties  []answerJSON     `json:"properties"`
	Estimate    *gainJSON        `json:"estimate,omitempty"`
	NextStep    *nextStepJSON    `json:"next_step"`
	CutShort    bool             `json:"cut_short"`
}

func (s *suggestion) modelsJSON() (models []modelJSON) {
	for _, part := range s.parts {
		j := part.json()
		models = append(models, modelJSON{part.file, part.checked, j.Alterations, j.Properties, j.Estimate, j.NextStep, j.CutShort})
	}
	return models
}
