package lsp

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// verdict is the answer for a property. Its JSON has the fields that `verify --json` has too.
type verdict struct {
	Name    string         `json:"name"`
	Verdict verify.Verdict `json:"verdict"`
	States  int64          `json:"states"`
	Reason  string         `json:"reason,omitempty"`

	vacuous   bool
	violation *violation // nil unless it fails
	findings  []lint.Diagnostic
}

// The codes of the diagnostics that are no rules of lint.
const (
	violationCode = "violation"
	verdictCode   = "verdict"
	stuckCode     = "stuck"
	unreachedCode = "unreached"
	stepCode      = "step"
)

var settingNames = strings.NewReplacer("--timeout", "the setting verifySeconds", "--max-memory", "the setting verifyMegabytes")

// newVerdict takes the appraisal of all the answers, of which this is the i-th.
func newVerdict(p *model.Property, answer engine.Verified, worth *engine.Worth, i int) *verdict {
	v := &verdict{Name: p.Name, Verdict: answer.Verdict, States: answer.States, Reason: settingNames.Replace(answer.Reason)}
	warn := func(code string, at source.Span, format string, args ...any) {
		v.findings = append(v.findings, lint.Diagnostic{Rule: code, Severity: lint.Warning, At: at.Range(), Message: fmt.Sprintf(format, args...)})
	}
	switch answer.Verdict {
	case verify.Fails:
		v.violation = newViolation(p, answer.Result)
	case verify.Unknown:
		warn(verdictCode, p.Span.First(), "%s is unknown: %s", p.Name, v.Reason)
	case verify.Holds:
		if v.vacuous = worth.Vacuous[i] != ""; v.vacuous {
			warn(verdictCode, p.Span.First(), "%s holds vacuously: %s", p.Name, worth.Vacuous[i])
		}
		for _, at := range worth.Stuck {
			warn(stuckCode, at.Span, "%s can be stuck here for good, while other processes go on", at.Instance)
		}
		for _, u := range worth.Unreached {
			d := lint.Diagnostic{Rule: unreachedCode, Severity: lint.Hint, At: u.Span.Range(), Message: u.Proctype + " never reaches `" + u.Text + "`" + calledAt(u.Span)}
			if len(trail.CallsOf(u.Span)) > 0 { // it must not fade, as that text may run all the same
				d.Rule = verdictCode
			}
			if !u.End {
				v.findings = append(v.findings, d)
			}
		}
	}
	if r := answer.Assertion; r != nil && r.Verdict == verify.Fails {
		warn(verdictCode, p.Span.First(), "%s holds, but Spin's search for it reports an error of the property assertions: %s", p.Name, r.Reason)
	}
	if answer.Unmerged != "" {
		warn(verdictCode, p.Span.First(), "without Spin's merging of statements (spin -o3), the verdict on %s is: %s", p.Name, answer.Unmerged)
	}
	return v
}

func (v *verdict) String() string {
	if v.vacuous {
		return v.Name + ": holds vacuously"
	}
	return v.Name + ": " + string(v.Verdict)
}

func summary(verdicts []*verdict, cancelled bool) string {
	var parts []string
	for _, v := range verdicts {
		parts = append(parts, v.String())
	}
	if cancelled {
		parts = append(parts, "cancelled")
	}
	return strings.Join(parts, "; ")
}

func counted[N int | int64](n N, thing string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), thing, "")
}

// verified returns what the verdicts have to say of places in the model.
func (a *analysis) verified(withSteps bool) (all []lint.Diagnostic) {
	for _, p := range a.properties() {
		if v, _ := a.standing(p.Name); v != nil && v.violation != nil {
			all = append(append(all, v.findings...), v.violation.diagnostic(withSteps))
		} else if v != nil {
			all = append(all, v.findings...)
		}
	}
	return all
}

// properties returns none unless the model can be verified.
func (a *analysis) properties() []*model.Property {
	if !a.standsAlone() {
		return nil
	}
	return a.Program.Properties
}
