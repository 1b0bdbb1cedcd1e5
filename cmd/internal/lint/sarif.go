package lint

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Log is a SARIF 2.1.0 log, ready to be encoded as JSON.
type Log struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Artifacts   []sarifArtifact   `json:"artifacts,omitempty"`
	ColumnKind  string            `json:"columnKind"`
	LineEnds    []string          `json:"newlineSequences"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifArtifact struct {
	Description sarifText `json:"description"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Full          sarifText `json:"fullDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	RuleIndex int             `json:"ruleIndex"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
	Related   []sarifLocation `json:"relatedLocations,omitempty"`
}

type sarifLocation struct {
	ID       int            `json:"id,omitempty"`
	Physical *sarifPhysical `json:"physicalLocation,omitempty"`
	Logical  []sarifLogical `json:"logicalLocations,omitempty"`
	Message  *sarifText     `json:"message,omitempty"`
}

type sarifPhysical struct {
	Artifact struct {
		URI   string `json:"uri,omitempty"`
		Index *int   `json:"index,omitempty"`
	} `json:"artifactLocation"`
	Region *sarifRegion `json:"region,omitempty"`
}

type sarifLogical struct {
	Name string `json:"name"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// Invocation is what a log says of the run itself.
type Invocation struct {
	Version  string  // of chanopt
	Stdin    string  // the name of the file that stands for standard input
	Failures []error // why some models were not checked
}

// SARIF returns the log of one run.
func SARIF(records []Record, how Invocation) Log {
	all := rules()
	run := sarifRun{ColumnKind: "unicodeCodePoints", LineEnds: []string{"\r\n", "\n", "\r"}, Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "chanopt", Version: how.Version}
	invocation := sarifInvocation{Successful: len(how.Failures) == 0}
	for _, err := range how.Failures {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifMessage(err.Error())})
	}
	run.Invocations = []sarifInvocation{invocation}
	for _, r := range all {
		described := sarifRule{ID: r.id, Short: sarifMessage(r.summary), Full: sarifMessage(r.doc), Help: sarifMessage(r.doc)}
		described.Help.Markdown = braces.Replace(r.help())
		described.Configuration.Level = sarifLevel(r.severity)
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	for _, record := range records {
		result := sarifResult{
			RuleID: record.Rule, RuleIndex: slices.IndexFunc(all, func(r *rule) bool { return r.id == record.Rule }),
			Level: sarifLevel(record.Severity), Message: sarifMessage(record.Message),
			Locations: []sarifLocation{run.locate(record.Place, how.Stdin)},
		}
		for i, note := range record.Notes {
			related := run.locate(note.Place, how.Stdin)
			related.ID, related.Message = i+1, new(sarifMessage(note.Message))
			result.Related = append(result.Related, related)
		}
		run.Results = append(run.Results, result)
	}
	return Log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func sarifLevel(s Severity) string {
	if s == Hint {
		return "note"
	}
	return string(s)
}

var (
	braces = strings.NewReplacer("{", "{{", "}", "}}")
	link   = regexp.MustCompile(`\[([^][]*)\]\(`)
)

// sarifMessage keeps a text from being read as placeholders (section 3.11.5) or links (3.11.6).
func sarifMessage(text string) sarifText {
	return sarifText{Text: link.ReplaceAllString(braces.Replace(text), `\[$1\](`)}
}

// locate gives a URI only to a file. A flag is a logical location, and standard input an artifact with no address.
func (run *sarifRun) locate(at Place, stdin string) sarifLocation {
	if at.virtual {
		return sarifLocation{Logical: []sarifLogical{{at.File}}}
	}
	physical := &sarifPhysical{}
	if at.File == stdin {
		run.Artifacts, physical.Artifact.Index = []sarifArtifact{{sarifMessage("standard input")}}, new(0)
	} else {
		physical.Artifact.URI = uriOf(filepath.ToSlash(at.File), filepath.IsAbs(at.File))
	}
	if at.Line > 0 {
		physical.Region = &sarifRegion{at.Line, at.Column, at.EndLine, at.EndColumn}
	}
	return sarifLocation{Physical: physical}
}

func uriOf(path string, absolute bool) string {
	address := url.URL{Path: path}
	if share, remote := strings.CutPrefix(path, "//"); remote && filepath.Separator != '/' {
		address.Host, address.Path, _ = strings.Cut(share, "/")
	}
	if absolute {
		address.Scheme, address.Path = "file", "/"+strings.TrimLeft(address.Path, "/")
	}
	return address.String()
}
