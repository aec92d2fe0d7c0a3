package ledger

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/proto/subject"
)

func drawSpan(t *rapid.T, most uint64) span {
	first := rapid.Uint64Range(1, most).Draw(t, "first")
	return span{first, first + rapid.Uint64Range(0, most/4).Draw(t, "more")}
}

func TestSpansAreASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s spans
		want := map[uint64]bool{}
		for range 30 {
			run, before := drawSpan(t, 40), len(want)
			adding := rapid.Bool().Draw(t, "adding")
			for n := run.first; n <= run.last; n++ {
				if want[n] = true; !adding {
					delete(want, n)
				}
			}
			if adding {
				s.add(run)
			} else if cut := s.cut(run); int(cut.count()) != before-len(want) {
				t.Fatalf("cutting %v removed %v", run, cut)
			}
			for n := range uint64(55) {
				if s.has(n) != want[n] || int(s.count()) != len(want) {
					t.Fatalf("%v is wrong about %d", s, n)
				}
			}
		}
	})
}

func TestEntriesAreAnOrderedMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var es entries
		want := map[uint64]bool{}
		for range 10 {
			run, step := drawSpan(t, 2000), rapid.Uint64Range(1, 3).Draw(t, "step")
			if rapid.Bool().Draw(t, "adding") {
				for n := run.first; n <= run.last; n += step {
					if want[n] = true; es.find(n) == nil {
						es.insert(entry{seqno: n})
					}
				}
				continue
			}
			es.drop(run, func(e entry) bool { return e.seqno%step == 0 })
			maps.DeleteFunc(want, func(n uint64, _ bool) bool { return n >= run.first && n <= run.last && n%step == 0 })
		}
		var got []uint64
		for e := range es.within(everything) {
			got = append(got, e.seqno)
		}
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("it holds %v", got)
		}
	})
}

func TestFinishedSubjectsLeaveNothingAndNoNumberIsUsedAgain(t *testing.T) {
	b := book{live: map[uint32]int{}}
	finish := func(text string) uint64 {
		s := subject.MustParse(text)
		m := stored{subject: s, seqno: b.last(s) + 1}
		b.release(b.keep(&m, place{1, 0, 100}), span{m.seqno, m.seqno})
		return m.seqno
	}
	if first, second := finish("LOT.0"), finish("LOT.0"); first != 1 || second != 2 {
		t.Errorf("a subject is numbered %d, %d", first, second)
	}
	for i := range 2 * keptSubjects {
		finish(fmt.Sprint("LOT.", i+1))
		finish(fmt.Sprint("_INBOX.A.B.", i))
	}
	if b.topics.len() != keptSubjects || b.weight != 0 || len(b.live) != 0 {
		t.Errorf("%d subjects are left, weighing %d", b.topics.len(), b.weight)
	}
	if again := finish("LOT.0"); again <= 2 {
		t.Errorf("a forgotten subject is numbered %d again", again)
	}
}
