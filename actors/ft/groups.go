package ft

import (
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/packet"
)

// Kind says what an Event is.
type Kind uint8

const (
	// Send asks for a signal with Payload to go to Daemon, or for 0 to all.
	Send Kind = iota
	// Prepare warns a member that it may soon be activated.
	Prepare
	Activate
	// Deactivate must be answered with Yielded, once the member has stopped.
	Deactivate
	// TooMany and TooFew say that Active differs from the member's goal.
	TooMany
	TooFew
	// Mismatch says that another member joined on Other terms.
	Mismatch
	// Counted gives a monitor the number that are Active.
	Counted
)

// Event is something for the caller to do or to know.
type Event struct {
	Kind Kind
	// Owner is what was given to Join or Watch.
	Owner   any
	Active  int
	Other   group.Terms
	Daemon  packet.ID
	Payload []byte
}

// Groups is one daemon's part in the elections of one service. It keeps only
// the groups that have a member or a monitor here. After each call, take the
// Events, and see that Tick is called at the Deadline. The zero value is ready.
type Groups struct {
	elections []*election
	byName    map[string]*election
	events    []Event
}

// Join adds a member, whose terms have been checked, and counts as its first
// heartbeat. The id is random, and not 0.
func (g *Groups) Join(now port.Time, id uint64, terms group.Terms, owner any) *Member {
	e := g.open(now, terms.Group)
	m := &Member{
		Report: group.Report{Terms: terms, Member: id, Standing: group.Joining}, beat: now, since: now,
		seat: &seat{election: e, owner: owner, joined: now},
	}
	for _, other := range e.members {
		e.compare(m, other)
	}
	e.add(m)
	e.changed(now, m)
	e.asking.start(now)
	e.settle(now)
	return m
}

// Beat takes a member's heartbeat, with the weight that it has now.
func (g *Groups) Beat(now port.Time, m *Member, weight int) {
	e := m.election
	e.excusePause(now)
	if m.beat, m.since = now, now; weight != m.Weight {
		m.Weight = weight
		e.changed(now, m)
	} else {
		e.report(now, m, 0)
	}
	e.settle(now)
}

// Yielded says that a member has acted on its Deactivate.
func (g *Groups) Yielded(now port.Time, m *Member) {
	if m.Standing == group.Yielding {
		m.election.move(now, m, group.Standby)
	}
}

// Leased says whether a strict member is active, which is not decided here.
func (g *Groups) Leased(now port.Time, m *Member, active bool) {
	if active && m.Standing != group.Active {
		m.election.move(now, m, group.Active)
	} else if !active && m.Standing == group.Active {
		m.election.move(now, m, group.Standby)
	}
}

// Leave takes a member out, so that another replaces it at once.
func (g *Groups) Leave(now port.Time, m *Member) {
	m.since = now
	m.election.move(now, m, group.Gone)
}

// Watch adds a monitor, which stops counting a member that has been silent for lost.
func (g *Groups) Watch(now port.Time, name string, lost time.Duration, owner any) *Monitor {
	e := g.open(now, name)
	w := &Monitor{election: e, owner: owner, lost: lost, from: now.Add(firstCount), told: -1}
	e.monitors = append(e.monitors, w)
	e.asking.start(now)
	e.settle(now)
	return w
}

// Unwatch takes a monitor out.
func (g *Groups) Unwatch(now port.Time, w *Monitor) {
	e := w.election
	e.excusePause(now)
	e.monitors = slices.DeleteFunc(e.monitors, func(other *Monitor) bool { return other == w })
	e.settle(now)
}

// Signalled takes the payload of another daemon's Send.
func (g *Groups) Signalled(now port.Time, from packet.ID, payload []byte) error {
	r, err := group.ParseReport(payload)
	e := g.byName[r.Group]
	if err != nil || e == nil {
		return err
	}
	e.excusePause(now)
	if r.IsQuery() {
		e.answer(now, from, r.Member)
	} else {
		err = e.learn(now, from, r)
	}
	e.settle(now)
	return err
}

// Tick does what is due. It may be called early.
func (g *Groups) Tick(now port.Time) {
	for _, e := range slices.Clone(g.elections) {
		if e.due <= now {
			e.excusePause(now)
			e.settle(now)
		}
	}
}

// Deadline returns when Tick is next due.
func (g *Groups) Deadline() port.Time {
	due := port.Never
	for _, e := range g.elections {
		due = min(due, e.due)
	}
	return due
}

// Events returns what has happened since it was last called. Other methods may
// be called while the result is in use, and may add more.
func (g *Groups) Events() []Event {
	events := g.events
	g.events = nil
	return events
}

func (g *Groups) open(now port.Time, name string) *election {
	e := g.byName[name]
	if e == nil {
		if g.byName == nil {
			g.byName = map[string]*election{}
		}
		e = &election{groups: g, name: name, byID: map[uint64]*Member{}, due: port.Never}
		g.byName[name], g.elections = e, append(g.elections, e)
	}
	e.excusePause(now)
	return e
}

func (g *Groups) forget(e *election) {
	delete(g.byName, e.name)
	g.elections = slices.DeleteFunc(g.elections, func(other *election) bool { return other == e })
}
