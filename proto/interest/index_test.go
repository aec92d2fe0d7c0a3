package interest

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/proto/subject"
)

type pair struct {
	pattern string
	owner   Owner
}

// naive is the model: a count for each interest, and a scan for everything else.
type naive map[pair]int

func (n naive) check(t *rapid.T, x *Index, text string, o Owner) {
	s := subject.MustParse(text)
	matched, holders, patterns := map[Owner]bool{}, map[Owner]int{}, map[string]int{}
	for p, count := range n {
		if subject.Match(subject.MustParse(p.pattern), s) {
			matched[p.owner] = true
		}
		if p.pattern == text {
			holders[p.owner] = count
		}
		if p.owner == o {
			patterns[p.pattern] = count
		}
	}
	if got := slices.Sorted(slices.Values(x.Match(nil, s))); !slices.Equal(got, slices.Sorted(maps.Keys(matched))) {
		t.Fatalf("Match(%s) = %v, want %v", text, got, matched)
	}
	if got := maps.Collect(x.Holders(s)); !maps.Equal(got, holders) {
		t.Fatalf("Holders(%s) = %v, want %v", text, got, holders)
	}
	for s, count := range x.Each(o) {
		if patterns[s.String()] != count {
			t.Fatalf("Each(%d) yields %s with count %d", o, s, count)
		}
		delete(patterns, s.String())
	}
	if len(patterns) > 0 || x.Len() != len(n) {
		t.Fatalf("Each(%d) missed %v; Len is %d, want %d", o, patterns, x.Len(), len(n))
	}
}

func TestAgreesWithANaiveMatcher(t *testing.T) {
	compactions := 0
	rapid.Check(t, func(t *rapid.T) {
		elements := []string{"A", "B", "_INBOX", strings.Repeat("L", 250)}
		last := elements
		if rapid.Bool().Draw(t, "wildcards") {
			elements = append(elements, "*")
			last = append(slices.Clone(elements), ">")
		}
		subjects := rapid.Custom(func(t *rapid.T) string {
			parts := rapid.SliceOfN(rapid.SampledFrom(elements), 0, 3).Draw(t, "parts")
			return strings.Join(append(parts, rapid.SampledFrom(last).Draw(t, "last")), ".")
		})
		x, twin, model := New(rapid.Uint64().Draw(t, "seed")), New(1), naive{}
		var added []pair
		for range 150 {
			p := pair{subjects.Draw(t, "pattern"), Owner(rapid.IntRange(0, 4).Draw(t, "owner"))}
			op := rapid.IntRange(0, 10).Draw(t, "op")
			if op >= 4 && len(added) > 0 {
				p.pattern = rapid.SampledFrom(added).Draw(t, "earlier").pattern
			}
			s, dead := subject.MustParse(p.pattern), x.table.dead
			switch {
			case op < 6:
				twin.Add(s, p.owner)
				added = append(added, p)
				if model[p]++; x.Add(s, p.owner) != model[p] {
					t.Fatalf("Add(%v) did not return %d", p, model[p])
				}
			case op < 10:
				twin.Remove(s, p.owner)
				if count, ok := x.Remove(s, p.owner); ok != (model[p] > 0) || count != max(model[p]-1, 0) {
					t.Fatalf("Remove(%v) = %d, %v with a count of %d", p, count, ok, model[p])
				}
				if model[p]--; model[p] <= 0 {
					delete(model, p)
				}
			default:
				twin.Drop(p.owner)
				x.Drop(p.owner)
				maps.DeleteFunc(model, func(o pair, _ int) bool { return o.owner == p.owner })
			}
			if x.table.dead < dead {
				compactions++
			}
			model.check(t, x, p.pattern, p.owner)
			probe := subjects.Draw(t, "probe")
			model.check(t, x, probe, 0)
			if s := subject.MustParse(probe); !slices.Equal(x.Match(nil, s), twin.Match(nil, s)) {
				t.Fatalf("the order for %s depends on the seed", probe)
			}
		}
	})
	if compactions == 0 {
		t.Error("no run reached a compaction")
	}
}

// numbered appends the subject that is prefix, i and suffix.
func numbered(dst []byte, prefix string, i int, suffix string) subject.Subject {
	s, _ := subject.Append(dst[:0], prefix+strconv.Itoa(i)+suffix)
	return s
}

type population struct {
	name   string
	size   int
	budget int // bytes
	nth    func(buf []byte, i int) (subject.Subject, Owner)
	probe  func(buf []byte, i int) subject.Subject
	hits   int
}

func instrument(buf []byte, i int) subject.Subject { return numbered(buf, "FEED.REC.SYM", i, ".N") }

var populations = []population{
	{"MillionLiterals", 1_000_000, 64 << 20, func(buf []byte, i int) (subject.Subject, Owner) { return instrument(buf, i), 1 }, instrument, 1},
	{"TenThousandOwners", 10_000, 1 << 20, func(buf []byte, i int) (subject.Subject, Owner) { return instrument(buf, 0), Owner(i) },
		func(buf []byte, _ int) subject.Subject { return instrument(buf, 0) }, 10_000},
	{"HundredThousandWildcards", 100_000, 20 << 20, func(buf []byte, i int) (subject.Subject, Owner) {
		return numbered(buf, "FEED.*.SYM", i, ".>"), Owner(i % 8)
	}, instrument, 1},
}

func (p population) fill() *Index {
	x, buf := New(1), make([]byte, 64)
	for i := range p.size {
		x.Add(p.nth(buf, i))
	}
	return x
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsSmallAndComesBack(t *testing.T) {
	for _, p := range populations {
		t.Run(p.name, func(t *testing.T) {
			before := heap()
			x, buf := p.fill(), make([]byte, 64)
			held := heap() - before
			t.Logf("holds %d bytes, reports %d", held, x.Bytes())
			if held > p.budget || x.Bytes() < held*2/3 || x.Bytes() > held*3/2 {
				t.Errorf("over the budget of %d, or misreported", p.budget)
			}
			owners := make([]Owner, 0, p.hits)
			s := p.probe(buf, p.size-1)
			if n := testing.AllocsPerRun(10, func() { owners = x.Match(owners[:0], s) }); n > 0 || len(owners) != p.hits {
				t.Errorf("Match found %d owners with %v allocations", len(owners), n)
			}

			for i := range p.size - 1 {
				if _, ok := x.Remove(p.nth(buf, i)); !ok {
					t.Fatalf("interest %d was lost", i)
				}
			}
			allowed := bytesOf(x.owners) + 64<<10
			if held := heap() - before; held > allowed || x.Bytes() > allowed || len(x.Match(nil, p.probe(buf, p.size-1))) != 1 {
				t.Errorf("the last interest is gone, or holds %d bytes and reports %d", held, x.Bytes())
			}
		})
	}
}

func TestLongestSubjectsSpanPages(t *testing.T) {
	x := New(1)
	long := strings.Repeat(strings.Repeat("x", subject.MaxElementSize)+".", subject.MaxElements-1)
	for i := range 5 {
		x.Add(subject.MustParse(fmt.Sprintf("%s%0253d", long, i)), Owner(i))
	}
	if got := x.Match(nil, subject.MustParse(long+"*")); !slices.Equal(got, []Owner{0, 1, 2, 3, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestSimilarSubjectsDoNotCluster(t *testing.T) {
	for _, prefix := range []string{"", "A.", "FEED.REC.SYM", strings.Repeat("LONG.", 9)} {
		x := New(0)
		for i := range 12_000 { // just short of growing, where probes are longest
			x.Add(numbered(nil, prefix, i, ""), 0)
		}
		steps := 0
		for i, s := range x.table.slots {
			if s.ref != 0 {
				steps += (i - int(s.hash)) & (len(x.table.slots) - 1)
			}
		}
		// A random hash gives 1.4 at this load.
		if mean := float64(steps) / float64(x.Len()); mean > 2 {
			t.Errorf("%q: a probe passes %.1f slots", prefix, mean)
		}
	}
}

func BenchmarkFill(b *testing.B) {
	for _, p := range populations {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(p.fill().Bytes())/(1<<20), "MiB")
			}
		})
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, p := range populations {
		b.Run(p.name, func(b *testing.B) {
			x := p.fill()
			var probes [1024]subject.Subject
			for i := range probes {
				probes[i] = p.probe(nil, i*7919%p.size)
			}
			var owners []Owner
			for i := 0; b.Loop(); i++ {
				owners = x.Match(owners[:0], probes[i%len(probes)])
			}
		})
	}
}
