package lsp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

const (
	defaultSuggestSeconds, maxSuggestSeconds   = 5, 600
	defaultVerifySeconds, maxVerifySeconds     = 120, 1 << 30
	defaultVerifyMegabytes, minVerifyMegabytes = 2048, 128
)

// settings are what the editor may set. docs/editors.md lists them.
type settings struct {
	Defines            []string `json:"defines"`
	Undefines          []string `json:"undefines"`
	IncludeDirs        []string `json:"includeDirs"`
	Fair               *bool    `json:"fair"` // nil for both ways
	Lossy              bool     `json:"lossy"`
	ExplicitSemicolons bool     `json:"explicitSemicolons"`
	SuggestSeconds     float64  `json:"suggestSeconds"` // 0 turns suggest off
	VerifySeconds      float64  `json:"verifySeconds"`  // 0 is no limit
	VerifyMegabytes    int32    `json:"verifyMegabytes"`
}

func (c *settings) input() syntax.Options {
	return syntax.Options{Defines: c.Defines, Undefines: c.Undefines, IncludeDirs: c.IncludeDirs, ExplicitSemicolons: c.ExplicitSemicolons}
}

func (c *settings) fairness() prove.Fairness {
	if c.Fair == nil {
		return prove.FairOrNot
	}
	return prove.FairnessOf(*c.Fair, !*c.Fair)
}

func (c *settings) suggestTime() time.Duration {
	return time.Duration(min(max(c.SuggestSeconds, 0), maxSuggestSeconds) * float64(time.Second))
}

func (c *settings) verifyTime() time.Duration {
	return time.Duration(min(max(c.VerifySeconds, 0), maxVerifySeconds) * float64(time.Second))
}

func (c *settings) verifyBytes() int64 {
	return int64(max(c.VerifyMegabytes, minVerifyMegabytes)) << 20
}

// configure replaces the settings. Those that cannot be read keep their defaults.
func (s *server) configure(raw []byte) (err error) {
	c := &settings{SuggestSeconds: defaultSuggestSeconds, VerifySeconds: defaultVerifySeconds, VerifyMegabytes: defaultVerifyMegabytes}
	if len(raw) > 0 {
		if err = json.Unmarshal(raw, c); err != nil {
			err = fmt.Errorf("cannot read the settings: %w", err)
		}
	}
	for i, dir := range c.IncludeDirs {
		if !filepath.IsAbs(dir) {
			c.IncludeDirs[i] = filepath.Join(s.root, dir)
		}
	}
	given := s.options.Input
	c.Defines, c.Undefines = slices.Concat(given.Defines, c.Defines), slices.Concat(given.Undefines, c.Undefines)
	c.IncludeDirs = slices.Concat(given.IncludeDirs, c.IncludeDirs)
	c.ExplicitSemicolons = c.ExplicitSemicolons || given.ExplicitSemicolons
	next := s.snapshot.next()
	next.settings = c
	s.advance(next)
	return err
}

// didChangeConfiguration leaves the settings alone unless there is a section for chanopt, since
// some editors send an empty object right after initialize.
func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) error {
	var sections map[string]json.RawMessage
	if json.Unmarshal(params.Settings, &sections) == nil && sections["chanopt"] != nil {
		return s.configure(sections["chanopt"])
	}
	return nil
}

func rootOf(params *protocol.InitializeParams) string {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 && folders[0].URI.IsFile() {
		return folders[0].URI.FsPath()
	}
	if root := params.RootURI; root != nil && root.IsFile() { //nolint:staticcheck // older editors send nothing else
		return root.FsPath()
	}
	return ""
}
