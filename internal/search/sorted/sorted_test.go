package sorted

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func newDir(t *testing.T) Dir {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return Dir{root, "t-"}
}

// randomBytes are much alike, as states are, and of lengths on both sides of a word and of seven.
func randomBytes(random *rand.Rand) []byte {
	b := make([]byte, []int{0, 3, 8, 16, 17, 130}[random.IntN(6)])
	for range min(len(b), 3) {
		b[random.IntN(len(b))] = []byte{1, 2, 255}[random.IntN(3)]
	}
	return b
}

// fill writes runs of three files each, and returns what they hold together.
func fill(t *testing.T, d Dir, random *rand.Rand, combine Combine, sizes ...int) (runs []Run, want map[string]uint64) {
	want = map[string]uint64{}
	buffer, w := NewBuffer(1<<18), d.NewWriter(true)
	buffer.Combine = combine
	for _, size := range sizes {
		for range size {
			b, value := randomBytes(random), random.Uint64()>>random.IntN(64)
			buffer.Add(KeyOf(nil, b), value)
			want[string(b)] = combine.of(want[string(b)], value)
		}
		var run Run
		count, i := buffer.Len(), 0
		for k, value := range buffer.Drain() {
			w.Add(k, value)
			if i++; i == count || i == 1 || i == 2*groupRecords+1 {
				file, err := w.Finish()
				if err != nil {
					t.Fatal(err)
				}
				run = run.With(file)
			}
		}
		runs = append(runs, run)
	}
	return runs, want
}

func TestRunsHoldWhatWasAdded(t *testing.T) {
	for _, combine := range []Combine{Newest, Sum, Max} {
		d, random := newDir(t), rand.New(rand.NewPCG(1, uint64(combine)))
		runs, want := fill(t, d, random, combine, 20000, 1, 0, 9000, 300)
		spans, err := d.Split(runs, func(int64) int64 { return 1500 })
		if err != nil || len(spans) < 3 {
			t.Fatalf("%d spans: %v", len(spans), err)
		}
		r, got, last := Reader{Dir: d}, map[string]uint64{}, Key{}
		for _, s := range spans {
			for k, value := range r.Merge(runs, s, combine) {
				if !last.Less(k) || !s.Has(k) {
					t.Fatalf("%v comes after %v, in %v", k, last, s)
				}
				got[string(k.Bytes(nil))], last = value, slices.Clone(k)
			}
		}
		if err := r.Close(); err != nil || !maps.Equal(got, want) {
			t.Errorf("way %d: got %d keys, want %d, or other values: %v", combine, len(got), len(want), err)
		}
	}
}

func TestATableFindsTheNewestValue(t *testing.T) {
	d, random := newDir(t), rand.New(rand.NewPCG(2, 0))
	runs, want := fill(t, d, random, Newest, 20000, 1, 0, 9000, 300)
	for _, room := range []int64{0, 40000, 1 << 30} {
		r := Reader{Dir: d, Room: room}
		table, asked := r.Table(runs), NewBuffer(1<<20)
		for _, count := range []int{1, 30000, 5, 100, 2000} {
			for range count {
				asked.Add(KeyOf(nil, randomBytes(random)), 0)
			}
			table.Rewind()
			for k := range asked.Drain() {
				value, present := want[string(k.Bytes(nil))]
				if got, found := table.Find(k, k.Hash()); found != present || got != value {
					t.Fatalf("%v: got %d, %v, want %d, %v", k, got, found, value, present)
				}
			}
		}
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	d := newDir(t)
	runs, _ := fill(t, d, rand.New(rand.NewPCG(3, 0)), Newest, 250)
	file := runs[0][1]
	whole, err := d.Root.ReadFile(file.Name)
	if err != nil || d.Check(file) != nil {
		t.Fatal(err, d.Check(file))
	}
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x10
		for _, content := range [][]byte{flipped, whole[:at]} {
			if err := d.Root.WriteFile(file.Name, content, 0o666); err != nil {
				t.Fatal(err)
			}
			r := Reader{Dir: d}
			for range r.Merge(runs, Span{}, Newest) {
			}
			if !errors.As(r.Close(), new(*DamageError)) || !errors.As(d.Check(file), new(*DamageError)) {
				t.Fatalf("at byte %d of %d: %v, %v", at, len(content), r.Err, d.Check(file))
			}
		}
	}
}

func TestOnlyItsOwnFilesAreTouched(t *testing.T) {
	d := newDir(t)
	for _, name := range []string{"notes.txt", "t-0123", "t-0123456789abcdeg", "u-0123456789abcdef"} {
		if err := d.Root.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		d.Remove(name)
		_, opening := d.Open(name, os.O_RDONLY)
		if _, err := d.Root.Stat(name); err != nil || opening == nil {
			t.Errorf("%s: %v, %v", name, err, opening)
		}
	}
	outside, link := newDir(t), d.NewName()
	if err := errors.Join(outside.Root.WriteFile("x", nil, 0o666), d.Root.Symlink(outside.Root.Name()+"/x", link)); err != nil {
		t.Skip(err)
	}
	if _, err := d.Open(link, os.O_RDONLY); err == nil {
		t.Error("a link was followed out of the folder")
	}
}
