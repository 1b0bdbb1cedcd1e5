package spin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// generated is one pan.c and the programs built from it.
type generated struct {
	dir    string
	took   time.Duration
	claims []string
	trace  bool
	built  map[string]program // by the compiler's command line
}

// program is a compiled pan.c.
type program struct {
	path string
	took time.Duration
}

// build is a way to compile pan.c.
type build string

const (
	safetyBuild     build = "safety"
	acceptanceBuild build = "acceptance"
	progressBuild   build = "progress"
	claimBuild      build = "claims"
	wholeBuild      build = "whole"
)

var (
	processKinds = regexp.MustCompile(`(?s)int Btypes\[\] = \{.*?\};`)
	processKind  = regexp.MustCompile(`(\d+),\s*/\* (\S+) \*/`)
)

func (s *scratch) generate(ctx context.Context, text string, o Options) (*generated, error) {
	flags := []string{"-a"}
	if o.Plain {
		flags = append(flags, "-o1", "-o2")
	}
	if o.Plain || o.NoMerge {
		flags = append(flags, "-o3")
	}
	if o.Lossy {
		flags = append(flags, "-m")
	}
	dir, done, err := s.spin(ctx, text, flags...)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "pan.c")
	code, err := os.ReadFile(path)
	if err != nil {
		return nil, rejection(done.output)
	}
	g := &generated{dir: dir, took: done.took, built: map[string]program{}}
	for _, kind := range processKind.FindAllStringSubmatch(string(processKinds.Find(code)), -1) {
		switch kind[1] {
		case "1":
			g.claims = append(g.claims, kind[2])
		case "5", "6":
			g.trace = true
		}
	}
	patched, err := keepAssertionsApart(string(code))
	if err != nil {
		return nil, err
	}
	return g, os.WriteFile(path, []byte(patched), 0o600)
}

// keepAssertionsApart makes a search under a claim ignore the assertions of the processes, which
// are another property. pan -A cannot: Spin writes safety formulas as assertions too. The claim is process 0.
func keepAssertionsApart(code string) (string, error) {
	const test = "\tif (!a && !noasserts)\n"
	code = strings.ReplaceAll(code, "\r\n", "\n")
	if !strings.Contains(code, test) {
		return "", errors.New("this version of Spin writes a verifier of an unknown form; version 6.5 is known to work")
	}
	return strings.Replace(code, test, "#if defined(VERI) && !defined(CHANOPT_WHOLE)\n\tif (ii != 0) return;\n#endif\n"+test, 1), nil
}

var traceBlock = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|\b(?:no)?trace\s*\{`)

// withoutTrace cuts out a trace or notrace block, which pan would check along with any property.
func withoutTrace(text string) string {
	for _, found := range traceBlock.FindAllStringIndex(text, -1) {
		if text[found[0]] == '"' {
			continue
		}
		end := found[1]
		for depth := 1; depth > 0 && end < len(text); end++ {
			switch text[end] {
			case '{':
				depth++
			case '}':
				depth--
			}
		}
		return text[:found[0]] + strings.Repeat("\n", strings.Count(text[found[0]:end], "\n")) + text[end:]
	}
	return text
}

// compile builds a program unless it is there already.
func (s *scratch) compile(ctx context.Context, g *generated, b build, search Search, o Options) (program, error) {
	args := []string{
		fmt.Sprintf("-O%d", o.Optimisation), "-std=gnu99", "-w", "-DVECTORSZ=8192",
		fmt.Sprintf("-DMEMLIM=%d", cmp.Or(o.MemoryMB, 2048)), "pan.c",
	}
	switch b {
	case safetyBuild:
		args = append(args, "-DSAFETY", "-DNOCLAIM")
	case acceptanceBuild:
		args = append(args, "-DNOCLAIM")
	case progressBuild:
		args = append(args, "-DNP", "-DNOCLAIM")
	case wholeBuild:
		args = append(args, "-DCHANOPT_WHOLE")
	}
	if (o.Fair || search.Fair) && b != safetyBuild { // under Options.Fair, one build serves with and without -f
		args = append(args, "-DNFAIR=16")
	}
	if search.NoReduce {
		args = append(args, "-DNOREDUCE")
	}
	if o.Bitstate > 0 {
		args = append(args, "-DBITSTATE")
	}
	if search.Compiler == "" { // only embedded C needs these, and not every compiler knows them
		args = append(args, s.includes...)
	}
	key := fmt.Sprint(search.Compiler, args)
	if p, ok := g.built[key]; ok {
		return p, nil
	}
	name := fmt.Sprintf("%s%d.exe", b, len(g.built)) // Windows needs that ending, and other systems ignore it
	done, err := tool(ctx, g.dir, cmp.Or(search.Compiler, s.compiler), append(args, "-o", name)...)
	p := program{filepath.Join(g.dir, name), done.took}
	if err == nil {
		g.built[key] = p
	}
	return p, err
}
