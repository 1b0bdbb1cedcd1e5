package engine_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/trailfile"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

var (
	onCorpus = flag.Bool("corpus", false, "hold trails and unreached statements against Spin on all of CHANOPT_CORPUS")
	seeds    = flag.Int("seeds", 2, "how many generated models to hold against Spin")
)

// bench is a model, and a folder in which to run Spin on it.
type bench struct {
	*testing.T
	*engine.Model
	path, dir string
	built     map[string]bool // the verifiers, by their flags
}

func newBench(t *testing.T, path string) *bench {
	t.Helper()
	path, _ = filepath.Abs(path)
	m, err := automata.Load(path, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &bench{t, (*engine.Model)(m), path, t.TempDir(), map[string]bool{}}
}

func (b *bench) within(limit time.Duration) context.Context {
	if !*onCorpus {
		limit = time.Minute // these models are small, and the machine may be busy
	}
	ctx, cancel := context.WithTimeout(budget.WithMemory(b.Context(), 1<<30), limit)
	b.Cleanup(cancel)
	return ctx
}

func (b *bench) run(program string, args ...string) string {
	command := exec.CommandContext(b.within(20*time.Second), program, args...)
	command.Dir = b.dir
	output, _ := command.CombinedOutput()
	return string(output)
}

func (b *bench) write(name string, text []byte) string {
	path := filepath.Join(b.dir, name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

func (b *bench) compile(flags ...string) string {
	pan := filepath.Join(b.dir, "pan"+strings.Join(flags, ""))
	if !b.built[pan] {
		b.run(cmp.Or(spin.QuickestCompiler(), "gcc"), append(flags, "-w", "-DVECTORSZ=8192", "-DMEMLIM=800", "-o", pan, "pan.c")...)
	}
	b.built[pan] = true
	return pan
}

func spins() []string {
	return slices.DeleteFunc([]string{"spin", os.Getenv("CHANOPT_SPIN_NEWEST")}, func(program string) bool { return program == "" })
}

var (
	lostTrail  = regexp.MustCompile(`transition failed|error: invalid statement|no matching stmnt|stop error|proc +\d+ \(\?\)`)
	endOfTrail = regexp.MustCompile(`(?m)^ *-?\d+:\s+proc +(\d+) \(.*\(state (\d+)\)`)
	lastValue  = regexp.MustCompile(`(?m)^\t\t(\w+) = (-?\d+)$`)
)

// replayInSpin returns how Spin's replay of one of our violations departs from it, or "".
func (b *bench) replayInSpin(program string, p *model.Property, r verify.Result) string {
	text, claimed := trailfile.Write(r.Run, p.Name)
	output := b.run(program, "-t", "-p", "-k", b.write("ours.trail", text), b.path)
	steps, end, ended := strings.Cut(output, "spin: trail ends after")
	cycles := strings.Contains(steps, "START OF CYCLE")
	byClaim := claimed && !cycles // it may be violated before the run is over, or after a round of the cycle
	switch fault := r.Fault; {
	case fault != machine.NoFault && fault != machine.AssertionViolated: // Spin may stop there
		before, _, _ := strings.Cut(steps, "rror")
		before = strings.TrimSuffix(before, "\ttransition failed\n") // as it says of its own trail to an error that only pan knows
		if at := r.At.Position(); lostTrail.MatchString(before) || !strings.Contains(output, "rror") && !strings.Contains(output, fmt.Sprint(":", at.Line)) {
			return "it does not come to the error: " + tail(output)
		}
		return ""
	case lostTrail.MatchString(steps):
		return "it loses the trail: " + tail(steps[:lostTrail.FindStringIndex(steps)[1]])
	case !ended:
		return "it stops early: " + tail(output)
	case fault == machine.AssertionViolated && !strings.Contains(steps, fmt.Sprint(filepath.Base(r.At.Position().File), ":")):
		return "the assertion is elsewhere"
	case (fault == machine.AssertionViolated || byClaim && p.Kind == model.Formula) && !strings.Contains(steps, "assertion violated"):
		return "no assertion fails"
	case !byClaim && cycles != (r.Run.Cycle != trail.NoCycle):
		return "it differs in the cycle"
	case claimed && !strings.Contains(steps, "Never claim moves"):
		return "the claim does not move"
	}
	if again, err := trailfile.Read(b.within(time.Minute), b.Program(), string(text), false); err != nil {
		return "we do not read it: " + err.Error()
	} else if violated, _ := verify.Judge(b.within(time.Minute), withTrace(b.Program(), p), &again.Run, verify.Options{}); violated == nil || again.Leftover != nil {
		return "we read no violation in it"
	} else if fault := r.Fault; fault == machine.NoFault || !r.Run.Steps[len(r.Run.Steps)-1].Edge.InDStep {
		return departure(&again.Run, end)
	}
	return ""
}

// withTrace adds the trace block, which fails any property.
func withTrace(program *model.Program, p *model.Property) []*model.Property {
	return slices.DeleteFunc(slices.Clone(program.Properties), func(other *model.Property) bool { return other != p && other.Kind != model.Trace })
}

// departure compares the last state of a run with that which Spin prints.
func departure(run *trail.Run, end string) string {
	r := run.Machine.NewRunner(machine.View{})
	r.Start()
	for _, s := range run.Steps {
		r.Take(s)
	}
	processes := endOfTrail.FindAllStringSubmatch(end, -1)
	if len(processes) != len(r.Layout().Processes) {
		return "it ends with other processes: " + tail(end)
	}
	for _, found := range processes {
		if pid, _ := strconv.Atoi(found[1]); strconv.Itoa(r.Location(pid).SpinState) != found[2] {
			return fmt.Sprintf("it ends with %s, and not in state %d", found[0], r.Location(pid).SpinState)
		}
	}
	for _, found := range lastValue.FindAllStringSubmatch(end, -1) {
		for _, v := range run.Machine.Program.Globals {
			if value := fmt.Sprint(r.State()[machine.GlobalSlot(v)]); v.Name == found[1] && value != found[2] {
				return "it ends with " + strings.TrimSpace(found[0]) + ", and not " + value
			}
		}
	}
	return ""
}

func tail(text string) string { return text[max(len(text)-400, 0):] }

var panError = regexp.MustCompile(`pan:1: (.*)`)

// trailOfSpin returns the trail that pan finds for a property, and the property that it violates: a failed assertion may come first.
func (b *bench) trailOfSpin(p *model.Property) (text, violated string) {
	if len(b.built) == 0 {
		b.run("spin", "-a", b.path)
	}
	flags, args := []string{"-DNOCLAIM"}, []string{"-A", "-E"}
	switch p.Kind {
	case model.Deadlock:
		args = args[:1]
	case model.Assertions:
		args = args[1:]
	case model.Progress:
		flags, args = append(flags, "-DNP"), append(args, "-l")
	case model.Acceptance:
		args = append(args, "-a")
	case model.Formula, model.Claim:
		flags, args = nil, []string{"-a", "-N", p.Name}
	}
	output := b.run(b.compile(flags...), append(args, "-n", "-w18", "-m200000")...)
	found := panError.FindStringSubmatch(output)
	written, err := os.ReadFile(filepath.Join(b.dir, filepath.Base(b.path)+".trail"))
	if found == nil || err != nil {
		return "", ""
	}
	lines := strings.Fields(string(written))
	switch byClaim := flags == nil && strings.Contains(lines[len(lines)-1], ":0:"); {
	case strings.HasPrefix(found[1], "event_trace"):
		return string(written), "trace"
	case strings.HasPrefix(found[1], "assertion violated") && !byClaim:
		return string(written), "assertions"
	}
	return string(written), p.Name
}

// replayOfSpin returns why we do not come to the violation in a trail of Spin, or "".
func (b *bench) replayOfSpin(text, violated string) (engine.Replayed, string) {
	r, err := b.Replay(b.within(time.Minute), text, b.Program().Properties, false)
	switch {
	case err != nil:
		return r, err.Error()
	case r.Property == nil:
		return r, "no violation is found"
	case r.Property.Name != violated && !slices.Contains(engine.Names(r.Also), violated):
		return r, fmt.Sprintf("it violates %s (%s), and not %s", r.Property.Name, r.Reason, violated)
	}
	return r, ""
}

// tally counts the cases of each kind, and those that came out right.
type tally map[string][2]int

func (c tally) note(t *testing.T, kind, wrong string) {
	t.Helper()
	n := c[kind]
	if n[1]++; wrong == "" {
		n[0]++
	} else if *onCorpus {
		t.Logf("%s: %s", kind, wrong)
	} else {
		t.Errorf("%s: %s", kind, wrong)
	}
	c[kind] = n
}

func (c tally) report(t *testing.T, percent int) {
	t.Helper()
	for _, kind := range slices.Sorted(maps.Keys(c)) {
		if t.Logf("%s: %d of %d", kind, c[kind][0], c[kind][1]); 100*c[kind][0] < percent*c[kind][1] {
			t.Errorf("%s: under %d%%", kind, percent)
		}
	}
	if len(c) == 0 {
		t.Error("nothing was compared")
	}
}

// eachModel visits our own models, or those of the corpus with the properties that fail in Spin.
func eachModel(t *testing.T, visit func(b *bench, failing []string)) {
	testenv.NeedSpin(t)
	if *onCorpus {
		folder := testenv.Folder(t, "CHANOPT_CORPUS")
		failing := map[string][]string{}
		for _, row := range testenv.Table(t, filepath.Join(folder, "spin.tsv")) {
			if failing[row["model"]] = append(failing[row["model"]], []string{}...); row["verdict"] == "fails" {
				failing[row["model"]] = append(failing[row["model"]], row["property"])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(failing)) {
			t.Run(name, func(t *testing.T) { visit(newBench(t, filepath.Join(folder, name)), failing[name]) })
		}
		return
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "trails", "*.pml"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { b := newBench(t, path); visit(b, b.PropertyNames()) })
	}
	// These once had a death before a cycle, a rest at a loop's exit, and a line after a violated trace block.
	chosen := []uint64{10, 34, 35}
	for seed := range uint64(*seeds) {
		chosen = append(chosen, seed)
	}
	for _, seed := range slices.Compact(slices.Sorted(slices.Values(chosen))) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			path, m := filepath.Join(t.TempDir(), "generated.pml"), generate.New(seed, generate.Focus(seed%6))
			if err := os.WriteFile(path, []byte(m.Text()), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := automata.Load(path, parser.Options{}); err != nil || m.Unchecked || strings.Contains(m.Text(), "pc_value") {
				t.Skip("it has no one meaning, or another in Spin's simulator")
			}
			b := newBench(t, path)
			visit(b, b.PropertyNames())
		})
	}
}

func TestSpinReplaysOurTrails(t *testing.T) {
	counts := tally{}
	eachModel(t, func(b *bench, names []string) {
		for i, name := range names {
			p, _ := b.Select([]string{name})
			r := b.Verify(b.within(20*time.Second), p, verify.Options{Jobs: 1}, nil)[0]
			if r.Verdict != verify.Fails {
				if *onCorpus {
					b.Logf("%s: no trail: %s", name, r.Reason)
				}
				continue
			}
			_, claimed := trailfile.Write(r.Run, name)
			if *onCorpus && p[0].NeedsCycleSearch() {
				b.Logf("%s: a cycle: %v; steps of its claim: %v", name, r.Run.Cycle != trail.NoCycle, claimed)
			} else if claimed != strings.HasPrefix(name, "known") && strings.HasSuffix(b.path, "shapes.pml") {
				b.Errorf("%s has steps of its claim: %v", name, claimed)
			}
			programs := spins()
			if i > 8 && !*onCorpus { // so many formulas take long to translate
				programs = programs[i%len(programs):][:1]
			}
			for _, program := range programs {
				counts.note(b.T, "replayed by "+program, about(name, b.replayInSpin(program, p[0], r.Result)))
			}
		}
	})
	counts.report(t, 98)
}

func about(name, wrong string) string {
	if wrong == "" {
		return ""
	}
	return name + ": " + wrong
}

func TestWeReplaySpinsTrails(t *testing.T) {
	counts := tally{}
	eachModel(t, func(b *bench, names []string) {
		for _, name := range names {
			p, _ := b.Select([]string{name})
			if text, violated := b.trailOfSpin(p[0]); violated != "" {
				_, wrong := b.replayOfSpin(text, violated)
				counts.note(b.T, "replayed", about(name, wrong))
			} else if *onCorpus {
				b.Logf("%s: pan writes no trail in time", name)
			}
		}
	})
	counts.report(t, 98)
}

func TestTrailsOfWrittenModelsAreShownInTheOriginal(t *testing.T) {
	counts := tally{}
	eachModel(t, func(b *bench, names []string) {
		if len(names) == 0 || !*onCorpus && !strings.HasPrefix(filepath.Base(b.path), "edited") {
			return
		}
		advice, err := suggest.Suggest(b.within(10*time.Second), (*automata.Model)(b.Model), suggest.Options{Properties: names})
		if err != nil || len(advice.Alterations()) == 0 {
			return
		}
		text, err := advice.Text()
		if err != nil {
			b.Fatal(err)
		}
		small := newBench(b.T, b.write("small.pml", text))
		for _, name := range names {
			p, _ := small.Select([]string{name})
			text, violated := small.trailOfSpin(p[0])
			if violated == "" {
				continue
			}
			there, wrong := small.replayOfSpin(text, violated)
			if wrong == "" && there.Property.Name != violated {
				p, _ = small.Select([]string{violated})
				there, _ = small.Replay(b.within(time.Minute), text, p, false)
			}
			if wrong == "" {
				here, err := b.Lift(b.within(10*time.Second), small.Model, there, verify.Options{}, nil)
				switch {
				case err != nil || here.Verdict != verify.Fails:
					wrong = fmt.Sprint("no run of the original is found: ", err, here.Reason)
				case here.Searched:
					wrong = "only a search finds a violation"
				case here.Fault != there.Fault || there.At != nil && here.At.Expanded() != there.At.Expanded():
					wrong = here.Reason + " is not " + there.Reason
				}
			}
			counts.note(b.T, "shown", about(name, wrong))
		}
	})
	counts.report(t, 100)
}

// listing makes pan print the number of each statement at each state, but for a skip, an else, a jump or a way
// out to an escape. Its own list leaves out a choice or a block if it reaches the state after its last option, and
// the options that follow a break. And it has the options of a loop that is always left at once, though they are taken.
const listing = `	for (i = 1; i < N; i++)
	{	Trans *T; int listed = mapstate[M][i] == 0 || which[mapstate[M][i]] == 0;
		for (T = trans[M][i]; T && Btypes[M] != N_CLAIM && Btypes[M] < E_TRACE; T = T->nxt)
		{	if (!strcmp(T->tp, ".(goto)") || !strncmp(T->tp, "goto :", 6)) listed = 0;
#ifdef HAS_UNLESS
			if (T->e_trans) continue;
#endif
			if (T->forw > 2) printf("STATEMENT %d %s\n", T->t_id, which[i] ? (trans[M][i]->nxt ? "option" : "reached") : listed ? "listed" : "unlisted");
	}	}
`

var statementInPan = regexp.MustCompile(`STATEMENT (\d+) (\w+)`)

func TestUnreachedStatementsAreThoseOfPan(t *testing.T) {
	counts, equal := tally{}, 0
	eachModel(t, func(b *bench, _ []string) {
		b.run("spin", "-a", "-o3", b.path)
		code, _ := os.ReadFile(filepath.Join(b.dir, "pan.c"))
		const loop = "\tfor (i = 1; i < N; i++)\n\t{\tif (which[i] == 0"
		b.write("pan.c", []byte(strings.Replace(string(code), loop, listing+loop, 1)))
		output := b.run(b.compile("-DSAFETY", "-DNOCLAIM", "-DNOREDUCE", "-UMEMLIM", "-DMEMLIM=60"), "-A", "-E", "-w18", "-m100000", "-b")
		if !strings.Contains(output, "errors: 0") || !strings.Contains(output, "unreached in") || strings.Contains(output, "not completed") {
			return
		}
		want, options, listsAll := map[int]bool{}, map[int]bool{}, true
		for _, found := range statementInPan.FindAllStringSubmatch(output, -1) {
			switch number, _ := strconv.Atoi(found[1]); found[2] {
			case "option":
				options[number] = true
			case "listed", "unlisted":
				want[number], listsAll = true, listsAll && found[2] == "listed"
			}
		}
		for _, noReduce := range []bool{false, true} {
			u := verify.FindUndone(b.within(time.Minute), b.Program(), verify.Options{NoReduce: noReduce, Jobs: 1}, verify.Asked{})
			if u.UnreachedErr != nil {
				b.Logf("not computed: %v", u.UnreachedErr)
				return
			}
			missing, wrong := maps.Clone(want), ""
			for _, s := range u.Unreached {
				if delete(missing, s.Transition); !want[s.Transition] {
					wrong += fmt.Sprintf("only we list %s (%v); ", s.Text, s.Span.Position())
				}
			}
			if len(missing) > 0 {
				listsAll = false
				maps.DeleteFunc(missing, func(number int, _ bool) bool { return options[number] })
			}
			if len(missing) > 0 {
				wrong += fmt.Sprint("only pan lists ", slices.Sorted(maps.Keys(missing)))
			}
			if counts.note(b.T, fmt.Sprint("the same, with NoReduce ", noReduce), wrong); wrong == "" && listsAll && noReduce {
				equal++
			} else if noReduce && *onCorpus {
				b.Log("pan prints another list")
			}
		}
	})
	t.Logf("pan prints just these for %d", equal)
	counts.report(t, 100)
}
