package spin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Verifier checks the properties of one model, and builds each program that they need once.
// It is not safe for concurrent use.
type Verifier struct {
	scratch *scratch
	options Options
	whole   *generated
	plain   *generated // without the trace block
}

// New generates the verifier of a model. If Spin refuses the model, the error is a *RejectedError.
func New(ctx context.Context, m Model, o Options) (*Verifier, error) {
	s, err := newScratch(ctx, m)
	if err != nil {
		return nil, err
	}
	s.program = cmp.Or(o.Program, s.program)
	v := &Verifier{scratch: s, options: o}
	v.whole, err = s.generate(ctx, s.text, o)
	if v.plain = v.whole; err == nil && v.whole.trace && !o.KeepTrace {
		v.plain, err = s.generate(ctx, withoutTrace(s.text), o)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return v, nil
}

// Close removes the verifier's files.
func (v *Verifier) Close() error { return v.scratch.Close() }

// Claims returns the names of the model's never claims and ltl blocks.
func (v *Verifier) Claims() []string { return slices.Clone(v.whole.claims) }

// Verify checks the named properties of a model: by default Deadlock, Assertions and every claim.
// A model that Spin refuses gives the verdict Rejected, and no error.
func Verify(ctx context.Context, m Model, o Options, properties ...string) ([]Result, error) {
	v, err := New(ctx, m, o)
	var rejected *RejectedError
	if err != nil && !errors.As(err, &rejected) {
		return nil, err
	}
	var claims []string
	if v != nil {
		defer v.Close()
		claims = v.Claims()
	}
	if len(properties) == 0 {
		properties = append([]string{Deadlock, Assertions}, claims...)
	}
	results := make([]Result, len(properties))
	for i, property := range properties {
		if v == nil {
			results[i] = Result{Property: property, Verdict: Rejected, Error: rejected.Reason}
		} else if results[i], err = v.Check(ctx, property); err != nil {
			return results[:i], err
		}
	}
	return results, nil
}

// Check searches for a violation of one property, and of that alone: the assertions of the
// processes fail only Assertions, and a trace block only Trace. If a claim has the name of
// one of the other properties, it is the claim that is checked.
func (v *Verifier) Check(ctx context.Context, property string) (Result, error) {
	o := v.options
	return v.Search(ctx, Search{Property: property, Fair: o.Fair, NoReduce: o.NoReduce, EmptyChannels: o.EmptyChannels, Compiler: o.Compiler})
}

// Search is Check with more choices.
func (v *Verifier) Search(ctx context.Context, s Search) (Result, error) {
	g, b, args, err := v.plan(s)
	if err != nil {
		return Result{}, err
	}
	if s.Fair && b != safetyBuild {
		args = append(args, "-f")
	}
	if s.EmptyChannels {
		args = append(args, "-q")
	}
	var result Result
	pan, err := v.scratch.compile(ctx, g, b, s, v.options)
	if rejected := (*RejectedError)(nil); errors.As(err, &rejected) {
		result, err = Result{Verdict: Rejected, Error: rejected.Reason}, nil
	} else if err == nil {
		result, err = v.search(ctx, g, pan, args)
	}
	if v.options.Bitstate > 0 && result.Verdict == Holds {
		result.Verdict = Unknown
	}
	result.Property, result.Generate, result.Compile = s.Property, g.took, pan.took
	return result, err
}

func (v *Verifier) plan(s Search) (*generated, build, []string, error) {
	g, b := v.plain, claimBuild
	if s.Whole {
		g, b = v.whole, wholeBuild
	}
	isClaim := !s.NoClaim && slices.Contains(g.claims, s.Property)
	switch property := s.Property; {
	case isClaim && len(g.claims) > 1:
		return g, b, []string{"-a", "-N", property}, nil
	case isClaim, s.Whole && property == Acceptance:
		return g, b, []string{"-a"}, nil
	case s.Whole && property == "":
		return g, b, nil, nil
	case property == "":
		return g, safetyBuild, []string{"-A", "-E"}, nil
	case property == Deadlock:
		return g, safetyBuild, []string{"-A"}, nil
	case property == Assertions:
		return g, safetyBuild, []string{"-E"}, nil
	case property == Progress:
		return g, progressBuild, []string{"-l", "-A", "-E"}, nil
	case property == Acceptance:
		return g, acceptanceBuild, []string{"-a", "-A", "-E"}, nil
	case property == Trace && v.whole.trace:
		return v.whole, safetyBuild, []string{"-A", "-E"}, nil
	default:
		return nil, "", nil, fmt.Errorf("%w named %s", ErrNoProperty, property)
	}
}

// search runs pan. pan sets its whole stack aside at the start, so a deep one is given only to
// a model that has run out of a shallow one.
func (v *Verifier) search(ctx context.Context, g *generated, pan program, args []string) (Result, error) {
	o := v.options
	args = append(args, "-n", fmt.Sprintf("-w%d", cmp.Or(o.Bitstate, o.HashBits, 18)))
	if o.Exhaust {
		args = append(args, "-c0")
	}
	const bytesPerFrame = 160 // with room for the states themselves
	deepest := cmp.Or(o.Depth, cmp.Or(o.MemoryMB, 2048)<<20/bytesPerFrame)
	deadline := time.Now().Add(cmp.Or(o.Timeout, time.Minute))
	for depth := min(cmp.Or(o.Depth, 100_000), deepest); ; depth = min(20*depth, deepest) {
		flags := append(slices.Clone(args), fmt.Sprintf("-m%d", depth))
		if depth < deepest && !o.Exhaust {
			flags = append(flags, "-b") // stop at the limit, since the search will be repeated
		}
		done, err := run(ctx, g.dir, time.Until(deadline), pan.path, flags...)
		if err != nil {
			return Result{}, err
		}
		if depth == deepest || done.timedOut || !tooShallow.MatchString(done.output) {
			return report(done), nil
		}
	}
}
