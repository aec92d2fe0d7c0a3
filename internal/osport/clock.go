package osport

import (
	"sync"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

type clock struct{ system *System }

func (c clock) Now() port.Time { return port.Time(time.Since(c.system.epoch)) }

func (clock) Wall() time.Time { return time.Now() }

func (c clock) NewAlarm(sink port.Sink, event any) port.Alarm {
	return &alarm{clock: c, sink: sink, event: event, due: port.Never, armed: port.Never}
}

// alarm touches its timer only to bring it forward. Actors put their deadlines
// off with nearly every message, and that costs one store: the timer fires at
// the old time, and sets itself again.
type alarm struct {
	clock clock
	sink  port.Sink
	event any

	mu    sync.Mutex
	due   port.Time // when the owner wants a ring
	armed port.Time // when the timer fires
	timer *time.Timer
}

func (a *alarm) Set(at port.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at == a.due {
		return
	}
	a.due = at
	switch {
	case at < a.armed:
		a.arm()
	case at == port.Never && a.armed.Sub(a.clock.Now()) > time.Second:
		// A distant timer would keep a finished actor in memory.
		a.disarm()
	}
}

// Close stops the alarm and its timer.
func (a *alarm) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.due = port.Never
	a.disarm()
}

func (a *alarm) arm() {
	if a.armed == port.Never && !a.clock.system.track(a) {
		return
	}
	a.armed = a.due
	if wait := a.due.Sub(a.clock.Now()); a.timer == nil {
		a.timer = time.AfterFunc(wait, a.fire)
	} else {
		a.timer.Reset(wait)
	}
}

func (a *alarm) disarm() {
	if a.armed != port.Never {
		a.armed = port.Never
		a.timer.Stop()
		a.clock.system.untrack(a)
	}
}

func (a *alarm) fire() {
	crew := &a.clock.system.crew
	if !crew.join() {
		return
	}
	defer crew.leave()

	a.mu.Lock()
	ring := a.due <= a.clock.Now()
	if ring {
		a.due = port.Never
	}
	if a.due == port.Never {
		a.disarm()
	} else {
		a.arm()
	}
	a.mu.Unlock()
	if ring {
		a.sink.Post(a.event)
	}
}
