package certificates

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/dev/generate/mutate"
)

// mutant is a certificate with its two models, while they are changed.
type mutant struct {
	*rand.Rand
	*certificate.Certificate
	ends       [2]string
	properties []string // all that the original has
}

// mutations change the models as often as the certificate, since only other models can have other verdicts.
var mutations = []struct {
	name  string
	apply func(*mutant)
}{
	{"one model", func(m *mutant) { m.changeAlike(pick(m.Rand, m.texts())) }},
	{"the result", func(m *mutant) { m.changeAlike(&m.ends[1]) }},
	{"all models alike", func(m *mutant) { m.changeAlike(m.texts()...) }},
	{"the claims", (*mutant).changeClaims},
	{"the chain", (*mutant).changeChain},
	{"the evidence", (*mutant).changeEvidence},
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (m *mutant) texts() []*string {
	texts := []*string{&m.ends[0], &m.ends[1]}
	for i := range m.Steps {
		if m.Steps[i].Model != "" {
			texts = append(texts, &m.Steps[i].Model)
		}
	}
	return texts
}

// slips are small changes that mostly keep the shape of the graphs, so that the evidence still fits.
var slips = []struct {
	of *regexp.Regexp
	to []string
}{
	{regexp.MustCompile(`\b\d+\b`), []string{"0", "1", "2", "3", "255"}},
	{regexp.MustCompile(`= \[\d+\]`), []string{"= [0]", "= [1]", "= [2]"}},
	{regexp.MustCompile(` (==|!=|<=?|>=?) `), []string{" == ", " != ", " < ", " >= "}},
	{regexp.MustCompile(`&&|\|\|`), []string{"&&", "||"}},
	{regexp.MustCompile(`\+\+|--`), []string{"++", "--"}},
	{regexp.MustCompile(`\b([!?])\b`), []string{"$1$1"}},
	{regexp.MustCompile(`\b(atomic|d_step)\b`), []string{"", "atomic", "d_step"}},
	{regexp.MustCompile(`\b(bit|bool|byte|short|int)\b`), []string{"bit", "byte", "int"}},
	{regexp.MustCompile(`\b(end|accept|progress)(\w*:)`), []string{"at$2", "end$2"}},
	{regexp.MustCompile(`\[\]|<>`), []string{"[]", "<>", "[] <>"}},
	{regexp.MustCompile(`; [^;{}:\n]+;`), []string{";", "; skip;"}},
	{regexp.MustCompile(`(;|::) ([^;{}:\n]+); ([^;{}:\n]+);`), []string{"$1 atomic { $2; $3 };", "$1 $3; $2;"}},
	{regexp.MustCompile(`\b[a-z]\b`), []string{"g", "h", "x", "y", "c", "d"}},
}

// changeAlike makes one change to the first text, and the same to the others where they have such a place.
func (m *mutant) changeAlike(texts ...*string) {
	if seed := m.Uint64(); m.IntN(4) == 0 {
		for _, text := range texts {
			*text = mutate.Once(rand.New(rand.NewPCG(seed, 0)), *text)
		}
		return
	}
	const context = 4
	slip, first := pick(m.Rand, slips), *texts[0]
	places := slip.of.FindAllStringSubmatchIndex(first, -1)
	if places == nil {
		return
	}
	at := pick(m.Rand, places)
	before, after := first[max(0, at[0]-context):at[0]], first[at[1]:min(len(first), at[1]+context)]
	old, changed := before+first[at[0]:at[1]]+after, before+string(slip.of.ExpandString(nil, pick(m.Rand, slip.to), first, at))+after
	for _, text := range texts {
		*text = strings.Replace(*text, old, changed, 1)
	}
}

func flip(r *rand.Rand, flags ...*bool) {
	flag := pick(r, flags)
	*flag = !*flag
}

// changeClaims changes the proofs to match, as a forger would.
func (m *mutant) changeClaims() {
	if m.IntN(2) == 0 {
		flip(m.Rand, &m.Fair, &m.Unfair, &m.Lossy, &m.OnlyGains, &m.WithoutHints)
	} else {
		m.Properties = m.properties
	}
	for i := range m.Steps {
		s := &m.Steps[i]
		for j := range s.Proofs {
			s.Proofs[j].Properties = m.Properties
		}
		if m.Fair && len(s.Proofs) == 1 {
			s.Proofs = append(s.Proofs, s.Proofs[0])
			s.Proofs[1].Fair = true
		}
	}
}

var kinds = strings.Fields("fits reorder effect verdict slice blank mute reset scrub fuse bag late resume cut call count")

func (m *mutant) changeChain() {
	i, j := m.IntN(len(m.Steps)), m.IntN(len(m.Steps))
	s := &m.Steps[i]
	switch roll := m.IntN(7); {
	case roll == 0 && len(m.Steps) > 1:
		m.Steps = slices.Delete(m.Steps, i, i+1)
	case roll == 1:
		m.Steps[i], m.Steps[j] = m.Steps[j], m.Steps[i]
	case roll == 2 || len(s.Proofs) == 0:
		s.Backward = !s.Backward
	case roll == 3:
		s.Proofs = s.Proofs[1:]
	case roll == 4:
		s.Proofs[m.IntN(len(s.Proofs))].Kind = pick(m.Rand, kinds)
	case roll == 5:
		s.Proofs = []certificate.Proof{{Kind: "verdict", Properties: m.Properties}}
	default:
		p := &s.Proofs[m.IntN(len(s.Proofs))]
		flip(m.Rand, &p.Fair, &p.Merged, &p.Alike)
	}
}

var datum = regexp.MustCompile(`-?\d+,?|true|false`)

func (m *mutant) changeEvidence() {
	s := pick(m.Rand, m.Steps)
	if len(s.Proofs) == 0 {
		return
	}
	p := &s.Proofs[m.IntN(len(s.Proofs))]
	if places := datum.FindAllIndex(p.Evidence, -1); len(p.Rows) > 0 && m.IntN(2) == 0 {
		if i := m.IntN(len(p.Rows)); len(p.Rows[i]) > 1 && m.IntN(2) == 0 {
			p.Rows[i] = p.Rows[i][:len(p.Rows[i])-1]
		} else {
			p.Rows[i][m.IntN(len(p.Rows[i]))] ^= 1 << m.IntN(4)
		}
	} else if places != nil {
		at := pick(m.Rand, places)
		p.Evidence = slices.Concat(p.Evidence[:at[0]], []byte(m.other(string(p.Evidence[at[0]:at[1]]))), p.Evidence[at[1]:])
	}
}

// other returns another truth value or number, or drops a number from its list.
func (m *mutant) other(old string) string {
	digits, listed := strings.CutSuffix(old, ",")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return strconv.FormatBool(old == "false")
	} else if listed && m.IntN(6) == 0 {
		return ""
	}
	return strconv.Itoa(pick(m.Rand, []int{n - 1, n + 1, n + 2, 0, -1, 1 << 40})) + old[len(digits):]
}

// damage cuts a file short, or changes a byte or a line.
func damage(r *rand.Rand, text []byte) []byte {
	lines := bytes.SplitAfter(text, []byte("\n"))
	switch at, line := r.IntN(len(text)), r.IntN(len(lines)); r.IntN(4) {
	case 0:
		return text[:at]
	case 1:
		return slices.Concat(text[:at], []byte{byte(r.Uint32())}, text[at+1:])
	case 2:
		return slices.Concat(slices.Delete(lines, line, line+1)...)
	default:
		return slices.Concat(slices.Insert(lines, line, pick(r, lines))...)
	}
}
