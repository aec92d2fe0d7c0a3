package tally

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

// Series is Count messages, numbered from 0, with Size bytes of payload each.
type Series struct {
	Count, Size int
	pattern     []byte
}

// shifts is how many different payloads a series has.
const shifts = 251

// NewSeries returns a series whose payloads differ from their neighbours'.
func NewSeries(count, size int) Series {
	s := Series{Count: count, Size: size, pattern: make([]byte, size+shifts)}
	for i := range s.pattern {
		s.pattern[i] = byte(i % shifts)
	}
	return s
}

func (s Series) payload(n int) []byte { return s.pattern[n%shifts:][:s.Size] }

// Append appends message n.
func (s Series) Append(dst []byte, n int) rvmsg.View {
	b := rvmsg.NewBuilder(dst)
	b.U64("seq", uint64(n))
	b.Opaque("payload", s.payload(n))
	return b.Bytes()
}

// Number returns a message's number, if it is one of the series and whole.
func (s Series) Number(v rvmsg.View) (n int, ok bool) {
	first, at, err := rvmsg.Next(v, rvmsg.HeaderSize)
	if err != nil {
		return 0, false
	}
	seq, err := first.Uint64()
	if err != nil || seq >= uint64(s.Count) {
		return 0, false
	}
	second, _, err := rvmsg.Next(v, at)
	return int(seq), err == nil && bytes.Equal(second.Data, s.payload(int(seq)))
}

// Counts is what became of a series at one listener.
type Counts struct {
	// Arrived counts different messages, and Missing the rest of the series.
	Arrived, Missing int
	// Late ones came after a message with a higher number.
	Repeated, Late, Damaged int
}

// Err is nil if every message came whole, once and in order.
func (c Counts) Err() error {
	if c == (Counts{Arrived: c.Arrived}) {
		return nil
	}
	return fmt.Errorf("%s messages missing, %s repeated, %s out of order and %s damaged",
		show.Count(c.Missing), show.Count(c.Repeated), show.Count(c.Late), show.Count(c.Damaged))
}

// Tally checks a series at one listener. Any goroutine may use it.
type Tally struct {
	series Series
	// complete is closed once nothing is missing.
	complete chan struct{}

	mu     sync.Mutex
	counts Counts
	seen   []uint64 // a bit for each message
	next   int
}

// New returns a tally at which nothing has arrived.
func New(s Series) *Tally {
	return &Tally{series: s, complete: make(chan struct{}), counts: Counts{Missing: s.Count}, seen: make([]uint64, s.Count/64+1)}
}

// Take is the listener's callback.
func (t *Tally) Take(m *rv.Message) {
	n, whole := t.series.Number(m.View())
	t.mu.Lock()
	defer t.mu.Unlock()
	word, bit := &t.seen[n/64], uint64(1)<<(n%64)
	switch {
	case !whole:
		t.counts.Damaged++
		return
	case *word&bit != 0:
		t.counts.Repeated++
		return
	case n < t.next:
		t.counts.Late++
	}
	*word |= bit
	t.next = max(t.next, n+1)
	t.counts.Arrived++
	if t.counts.Missing--; t.counts.Missing == 0 {
		close(t.complete)
	}
}

// Counts returns the counts so far.
func (t *Tally) Counts() Counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts
}
