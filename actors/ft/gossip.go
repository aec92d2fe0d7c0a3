package ft

import (
	"fmt"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/packet"
)

// This file keeps the daemons' views of a group alike, over datagrams.

const (
	// maxMembers bounds how many members of one group a daemon keeps track of.
	maxMembers = 4096
	// memory is how long a member is kept past its activation interval, so that
	// a signal that was overtaken cannot bring it back.
	memory = 2 * time.Second
	// probes is about how often a heartbeat is asked for before its member is
	// given up. At 20% loss each way, all fail once in 200,000 times.
	probes = 12
)

var errCrowded = fmt.Errorf("a group has more than %d members", maxMembers)

// echo repeats a signal 3, 12, 39, 120 and 363 ms after it is first sent: soon
// for a single loss, and late for a burst of them.
type echo struct {
	next port.Time
	gap  time.Duration
}

const firstGap, lastGap = 3 * time.Millisecond, 243 * time.Millisecond

func (c *echo) start(now port.Time) { c.next, c.gap = now, firstGap }

// sounds says whether the signal is to be sent now.
func (e *election) sounds(now port.Time, c *echo) bool {
	if c.next == 0 || !e.reached(now, c.next) {
		return false
	}
	if c.next = 0; c.gap <= lastGap {
		c.next, c.gap = now.Add(c.gap), 3*c.gap
		e.reached(now, c.next)
	}
	return true
}

// changed has the other daemons told of a member's new weight or standing.
func (e *election) changed(now port.Time, m *Member) {
	m.Version++
	m.telling.start(now)
	e.shuffled = true
}

func (e *election) report(now port.Time, m *Member, to packet.ID) {
	m.Age = now.Sub(m.beat)
	e.emit(Event{Daemon: to, Payload: m.Encode()})
}

func (e *election) answer(now port.Time, to packet.ID, about uint64) {
	for _, m := range e.members {
		if m.seat != nil && (m.Member == about || about == 0 && m.Standing != group.Gone) {
			e.report(now, m, to)
		}
	}
}

func (e *election) learn(now port.Time, from packet.ID, r group.Report) error {
	m, beat := e.byID[r.Member], now.Add(-r.Age)
	switch {
	case m == nil && len(e.members) >= maxMembers:
		return errCrowded
	case m == nil:
		m = &Member{Report: r, since: beat}
		for _, other := range e.members {
			e.compare(m, other)
		}
		e.add(m)
	case m.seat != nil || r.Version < m.Version:
		return nil
	}
	if e.shuffled = e.shuffled || r.Version != m.Version; r.Standing == group.Gone {
		beat = now
	}
	m.Report, m.daemon, m.since = r, from, max(m.since, beat)
	return nil
}

// converse sends the signals that are due, and forgets members that are long gone.
func (e *election) converse(now port.Time) {
	if e.sounds(now, &e.asking) {
		e.emit(Event{Payload: group.Query(e.name, 0).Encode()})
	}
	var longest time.Duration
	for _, w := range e.monitors {
		longest = max(longest, w.lost)
	}
	e.members = slices.DeleteFunc(e.members, func(m *Member) bool {
		if m.seat != nil && e.sounds(now, &m.telling) {
			e.report(now, m, 0)
		}
		if e.live(now, m) {
			e.probe(now, m)
			return false
		}
		if m.seat != nil && m.Standing != group.Gone || !e.reached(now, m.since.Add(max(m.Activation, longest)+memory)) {
			return false
		}
		delete(e.byID, m.Member)
		return true
	})
}

// probe asks for a heartbeat that is overdue. It asks the member's daemon alone,
// which also works where multicast has stopped. For a member here there is no
// one to ask, but the deadlines are what lets excusePause notice a pause.
func (e *election) probe(now port.Time, m *Member) {
	slack := m.Activation - m.Heartbeat
	gap := max(slack/(probes+4), time.Millisecond)
	if !e.reached(now, max(m.since.Add(m.Heartbeat+min(m.Heartbeat, slack)/4), m.asked.Add(gap))) {
		return
	}
	if m.asked = now; m.seat == nil {
		e.emit(Event{Daemon: m.daemon, Payload: group.Query(e.name, m.Member).Encode()})
	}
	e.reached(now, now.Add(gap))
}
