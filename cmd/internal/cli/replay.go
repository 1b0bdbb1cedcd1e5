package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/search/trailfile"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

type replayFlags struct {
	propertyFlags
	violationFlags
	from string
}

// replaying is the answer of replay.
type replaying struct {
	engine.Replayed
	model   *engine.Model
	flags   *replayFlags
	path    string // of the trail
	written *trailJSON
}

func newReplayCommand(a *app) *cobra.Command {
	var f replayFlags
	command := &cobra.Command{
		Use:   "replay MODEL TRAIL",
		Short: "Show a trail of Spin, also one of the smaller model",
		Long: `Show a trail of Spin as verify shows a violation, and say which property it violates.
With --from, the trail is one of the model that suggest wrote, and the answer is a run of MODEL
with the same violation. Give the -D, --ltl and --never with which Spin or suggest read MODEL.`,
		Example: `  chanopt replay model.pml model.pml.trail --graph run.svg
  chanopt replay model.pml small.pml.trail --from small.pml`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error { return a.replay(args[0], args[1], &f) },
	}
	f.propertyFlags.add(command, "the run as a message sequence chart", "with --from, only a weakly fair run will do (pan -f)")
	f.violationFlags.add(command, "the run that is shown")
	command.Flags().StringVar(&f.from, "from", "", "the trail is one of `SMALL`, which suggest made of the model")
	return command
}

func (a *app) replay(path, trailPath string, f *replayFlags) error {
	if err := f.check(f.inputFlags); err != nil {
		return err
	}
	if path == "-" && (trailPath == "-" || f.from == "-") || trailPath == "-" && f.from == "-" {
		return usagef("only one file can be standard input")
	}
	ctx, stop := a.startOnce(&f.budgetFlags)
	defer stop()
	r := &replaying{flags: f, path: trailPath}
	if err := a.follow(ctx, path, r); err != nil {
		return err
	}
	stop()
	var unwritten error
	if f.trail != "" && r.Verdict == verify.Fails {
		r.written, unwritten = writeTrail(f.trail, r.model, &f.propertyFlags, r.Property, r.Result)
	} else if f.trail != "" {
		a.stderr.printf("chanopt: there is no violation, so %s is not written\n", printableLines(f.trail))
	}
	if f.json {
		a.stdout.json(r.json())
	} else {
		a.stdout.page(r.page())
	}
	a.raise(verdictStatus[r.Verdict])
	return errors.Join(unwritten, a.writeGraph(f.graph, r.chart))
}

// follow reads the models and the trail, and finds the run.
func (a *app) follow(ctx context.Context, path string, r *replaying) (err error) {
	f := r.flags
	if r.model, err = a.open(ctx, path, f.inputFlags, f.graph, f.trail); err != nil {
		return err
	}
	own := r.model
	if f.from != "" { // it stands alone, and takes no flags
		if own, err = a.open(ctx, f.from, inputFlags{}, f.graph, f.trail); err != nil {
			return err
		}
	}
	text, err := a.readTrail(ctx, r.path, f.graph, f.trail)
	if err != nil {
		return err
	}
	properties, err := own.Select(f.selection(own))
	if err != nil {
		return err
	}
	r.Replayed, err = own.Replay(ctx, text, properties, f.lossy)
	if misfit, is := errors.AsType[*trailfile.Error](err); is {
		return fmt.Errorf("%s:%d: %s", r.path, misfit.Line, misfit.Reason)
	}
	switch {
	case err != nil:
	case r.Property == nil && strings.TrimSpace(text) == "":
		return fmt.Errorf("%s is empty, and the first state violates nothing", r.path)
	case r.Property == nil:
		if r.Reason = cmp.Or(r.Reason, "the run violates none of these properties: "+engine.Listed(engine.Names(properties))); r.ForeignClaim {
			r.Reason += ". Spin had a claim that the model lacks; give it with --never or --ltl"
		}
		if own != r.model {
			r.Reason, r.Trail = "in "+own.Name()+", "+r.Reason, nil
		}
	case own != r.model:
		r.Replayed, err = r.model.Lift(ctx, own, r.Replayed, verify.Options{Fair: f.fair.isSet(), Lossy: f.lossy, Jobs: f.jobs}, advise.Edit)
		if err == nil && r.Verdict == verify.Holds {
			return fmt.Errorf("%s violates %s in %s, but that holds in %s; was the one made of the other, with the same flags?",
				r.path, r.Property.Name, own.Name(), r.model.Name())
		}
	}
	return err
}

func (a *app) readTrail(ctx context.Context, path string, outputs ...string) (string, error) {
	if err := a.checkOutputs(path, []string{path}, outputs...); err != nil {
		return "", err
	}
	from := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("cannot read the trail: %w", err)
		}
		defer file.Close()
		from = file
	}
	const share = 16 // a line is far shorter than its step
	most := min(budget.Limit(ctx)/share, 1<<30)
	text, err := io.ReadAll(io.LimitReader(from, most+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the trail: %w", err)
	case int64(len(text)) > most:
		return "", fmt.Errorf("%s is longer than %s, which is all that --max-memory allows for a trail", path, budget.FormatBytes(most))
	}
	return source.NewFile(path, text).Text, nil
}

func (r *replaying) title() string {
	if r.Property == nil {
		return "run"
	}
	return "violation of " + r.Property.Name
}

func (r *replaying) page() *report.Page {
	page := &report.Page{Title: r.model.Name(), Summary: "the trail " + r.path}
	if r.flags.from != "" {
		page.Summary += " of " + r.flags.from
	}
	page.Summary += r.flags.assumptions()
	var verdict report.Section
	if r.Property == nil {
		verdict.AddToned(report.Caution, string(r.Verdict), r.Reason)
	} else {
		verdict.AddToned(verdictTones[r.Verdict], string(r.Verdict), r.Property.Name, r.Reason)
	}
	if len(r.Also) > 0 {
		verdict.Add("", "the run also violates "+engine.Listed(engine.Names(r.Also)))
	}
	if r.Searched && r.Verdict == verify.Fails {
		verdict.Add("", "no run was found along the trail; this one comes from a search, and may have another cause")
	}
	if page.Add(verdict); r.Trail != nil {
		page.Add(violationSections("A "+r.title(), r.Trail, r.flags.messages)...)
	}
	page.Add(trailSection(r.written))
	return page
}

func (r *replaying) chart() string {
	if r.Trail == nil {
		return ""
	}
	return picture.Run(shortName(r.model)+": a "+r.title(), r.flags.cut(r.Trail), r.Reason)
}

type replayJSON struct {
	File     string         `json:"file"`
	From     string         `json:"from,omitempty"`
	Property string         `json:"property,omitempty"`
	Verdict  verify.Verdict `json:"verdict"`
	Reason   string         `json:"reason"`
	Also     []string       `json:"also_violates,omitempty"`
	Searched bool           `json:"searched,omitempty"`
	Run      *runJSON       `json:"run,omitempty"`
	Trail    *trailJSON     `json:"trail,omitempty"`
}

func (r *replaying) json() replayJSON {
	j := replayJSON{r.model.Name(), r.flags.from, "", r.Verdict, r.Reason, engine.Names(r.Also), r.Searched, newViolationJSON(r.Trail, r.flags.messages), r.written}
	if r.Property != nil {
		j.Property = r.Property.Name
	}
	return j
}
