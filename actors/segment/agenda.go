package segment

import (
	"container/heap"

	"github.com/rvbus/rvbus/actors/port"
)

// timed is something with deadlines.
type timed interface {
	// expire does what is due. Afterwards the deadline is later than now.
	expire(now port.Time)
	deadline() port.Time
	entry() *appointment
}

// appointment is a place in the agenda; its zero value is none.
type appointment struct {
	at    port.Time
	place int // index plus one
}

func (a *appointment) entry() *appointment { return a }

// agenda orders deadlines, so that a wake costs nothing for the hundreds of
// streams that are idle. An appointment is only ever brought forward: one that
// has become too early is harmless, and most would be moved again.
type agenda []timed

func (a *agenda) book(t timed) {
	at, e := t.deadline(), t.entry()
	switch {
	case at == port.Never:
	case e.place == 0:
		e.at = at
		heap.Push(a, t)
	case at < e.at:
		e.at = at
		heap.Fix(a, e.place-1)
	}
}

func (a agenda) next() port.Time {
	if len(a) == 0 {
		return port.Never
	}
	return a[0].entry().at
}

func (a *agenda) run(now port.Time) {
	for a.next() <= now {
		t := heap.Pop(a).(timed)
		t.expire(now)
		a.book(t)
	}
}

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].entry().at < a[j].entry().at }

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].entry().place, a[j].entry().place = i+1, j+1
}

func (a *agenda) Push(x any) {
	t := x.(timed)
	*a = append(*a, t)
	t.entry().place = len(*a)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	t := (*a)[last]
	(*a)[last], *a = nil, (*a)[:last]
	t.entry().place = 0
	return t
}
