package ft

import (
	"cmp"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/packet"
)

// Member is one member of a group, on this daemon or another.
type Member struct {
	group.Report
	// beat is when its last heartbeat came, and since is when its silence counts
	// from, which is later if this daemon has been held up.
	beat, since port.Time

	// A member of another daemon is at daemon, which was last asked about it at asked.
	daemon packet.ID
	asked  port.Time
	// seat is nil for such a member.
	*seat
}

// seat is what only a member's own daemon knows.
type seat struct {
	election *election
	owner    any
	joined   port.Time
	telling  echo

	// These keep each warning to once an episode.
	prepared, crowded, alarmed bool
	// shortSince is when it began to stand by with the goal unmet, or 0.
	shortSince port.Time
}

// Monitor counts a group's active members.
type Monitor struct {
	election *election
	owner    any
	lost     time.Duration
	from     port.Time
	told     int
}

// firstCount gives the other daemons time to answer before a monitor is told 0.
const firstCount = 100 * time.Millisecond

// election is one group.
type election struct {
	groups *Groups
	name   string
	// members is in order of rank, unless shuffled is set.
	members  []*Member
	shuffled bool
	byID     map[uint64]*Member
	monitors []*Monitor
	asking   echo
	due      port.Time
}

func (m *Member) active() bool { return m.Standing == group.Active || m.Standing == group.Yielding }

// byRank puts the best first. Among equals an active member keeps its place,
// since a handover would gain nothing.
func byRank(a, b *Member) int {
	idle := func(m *Member) int {
		if m.Standing == group.Active {
			return 0
		}
		return 1
	}
	return cmp.Or(b.Weight-a.Weight, idle(a)-idle(b), cmp.Compare(a.Member, b.Member))
}

func (e *election) add(m *Member) {
	e.members, e.byID[m.Member], e.shuffled = append(e.members, m), m, true
}

func (e *election) emit(event Event) { e.groups.events = append(e.groups.events, event) }

// reached says whether a time has come, and otherwise asks to be woken then.
func (e *election) reached(now, at port.Time) bool {
	if at > now {
		e.due = min(e.due, at)
	}
	return at <= now
}

// heard says whether a member is present, and has been heard within a span.
func (e *election) heard(now port.Time, m *Member, within time.Duration) bool {
	return m.Standing != group.Gone && !e.reached(now, m.since.Add(within))
}

func (e *election) live(now port.Time, m *Member) bool { return e.heard(now, m, m.Activation) }

// excusePause leaves out of everyone's silence the time by which this daemon is
// late. It was not listening then, and their heartbeats may be in its sockets.
func (e *election) excusePause(now port.Time) {
	if now <= e.due {
		return
	}
	pause := now.Sub(e.due)
	for _, m := range e.members {
		if m.since = m.since.Add(pause); m.seat != nil {
			m.joined = m.joined.Add(pause)
		}
	}
	e.due = now
}

func (e *election) move(now port.Time, m *Member, to group.Standing) {
	e.excusePause(now)
	m.Standing = to
	e.changed(now, m)
	e.settle(now)
}

// settle draws the consequences of what is known, and finds the next deadline.
func (e *election) settle(now port.Time) {
	e.due = port.Never
	for e.decide(now) {
	}
	e.converse(now)
	for _, w := range e.monitors {
		e.count(now, w)
	}
	if len(e.monitors) == 0 && !slices.ContainsFunc(e.members, func(m *Member) bool { return m.seat != nil }) {
		e.groups.forget(e)
	}
}

// position is where a member stands among the others that are live.
type position struct {
	// above counts those that outrank it, and readyAbove those of them that are not joining.
	above, readyAbove int
	// active counts those that are active, and activeBelow those of them that it outranks.
	active, activeBelow int
}

// decide applies the rules to this daemon's members, and says if any moved.
func (e *election) decide(now port.Time) (moved bool) {
	if e.shuffled {
		slices.SortFunc(e.members, byRank)
		e.shuffled = false
	}
	var p position
	for _, m := range e.members {
		if m.active() && e.live(now, m) {
			p.activeBelow++
		}
	}
	active := p.activeBelow
	for _, m := range e.members {
		live := e.live(now, m)
		if p.active = active; live && m.active() {
			p.active, p.activeBelow = active-1, p.activeBelow-1
		}
		if m.seat != nil && m.Standing != group.Gone {
			e.warn(now, m, p, live)
			if to := e.standing(now, m, p, live); to != m.Standing {
				e.order(now, m, to)
				return true
			}
		}
		if live {
			if p.above++; m.Standing != group.Joining {
				p.readyAbove++
			}
		}
	}
	return false
}

// standing returns the one that a member should have.
func (e *election) standing(now port.Time, m *Member, p position, live bool) group.Standing {
	switch {
	case m.Standing == group.Joining:
		// Having heard a full set of active members, it can have missed none.
		if p.active >= m.Goal || e.reached(now, m.joined.Add(m.Activation)) {
			return group.Standby
		}
	case m.Strict:
	case m.Standing == group.Standby:
		if live && p.above+p.activeBelow < m.Goal {
			return group.Active
		}
	case m.Standing == group.Active:
		// One that was replaced while silent must learn so, whatever its rank.
		if p.readyAbove >= m.Goal || !live && p.active >= m.Goal {
			return group.Yielding
		}
	}
	return m.Standing
}

func (e *election) order(now port.Time, m *Member, to group.Standing) {
	switch m.Standing = to; to {
	case group.Active:
		e.emit(Event{Kind: Activate, Owner: m.owner})
	case group.Yielding:
		e.emit(Event{Kind: Deactivate, Owner: m.owner})
	}
	e.changed(now, m)
}

// warn raises the events that change nothing.
func (e *election) warn(now port.Time, m *Member, p position, live bool) {
	once := func(said *bool, holds bool, event Event) {
		if event.Owner = m.owner; holds && !*said {
			e.emit(event)
		}
		*said = holds
	}
	waiting := live && !m.active()
	if short := waiting && m.Standing == group.Standby && p.active < m.Goal; !short {
		m.shortSince = 0
	} else if m.shortSince == 0 {
		m.shortSince = now
	}
	// A lease can take a little over one activation interval to come free.
	once(&m.alarmed, m.shortSince != 0 && e.reached(now, m.shortSince.Add(2*m.Activation)), Event{Kind: TooFew, Active: p.active})
	// Arbiters allow no more than the goal, so there it would be old news.
	once(&m.crowded, !m.Strict && live && m.Standing == group.Active && p.active >= m.Goal, Event{Kind: TooMany, Active: p.active + 1})
	once(&m.prepared, waiting && m.Preparation > 0 && e.nextInLine(now, m), Event{Kind: Prepare})
}

// nextInLine says whether a member would activate if those that have been
// silent for its preparation interval stayed so.
func (e *election) nextInLine(now port.Time, m *Member) bool {
	if m.Standing == group.Joining && !e.reached(now, m.joined.Add(m.Preparation)) {
		return false
	}
	ahead := 0
	for _, other := range e.members {
		// Another's heartbeat may be slower than this member's preparation.
		patience := m.Preparation
		if patience <= other.Heartbeat || patience > other.Activation {
			patience = other.Activation
		}
		if other != m && (other.active() || byRank(other, m) < 0) && e.heard(now, other, patience) {
			if ahead++; ahead == m.Goal {
				return false
			}
		}
	}
	return true
}

func (e *election) count(now port.Time, w *Monitor) {
	active := 0
	for _, m := range e.members {
		if m.active() && e.heard(now, m, w.lost) {
			active++
		}
	}
	if e.reached(now, w.from) && active != w.told {
		w.told = active
		e.emit(Event{Kind: Counted, Owner: w.owner, Active: active})
	}
}

// compare tells each of two members that is on this daemon if their terms differ.
func (e *election) compare(a, b *Member) {
	if a.Standing == group.Gone || b.Standing == group.Gone ||
		a.Goal == b.Goal && a.Heartbeat == b.Heartbeat && a.Activation == b.Activation && a.Strict == b.Strict {
		return
	}
	if a.seat != nil {
		e.emit(Event{Kind: Mismatch, Owner: a.owner, Other: b.Terms})
	}
	if b.seat != nil {
		e.emit(Event{Kind: Mismatch, Owner: b.owner, Other: a.Terms})
	}
}
