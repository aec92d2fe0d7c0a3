package link

import (
	"errors"
	"fmt"
	"time"

	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Action is what a member's program is told. The values are those of Rendezvous.
type Action uint8

// The actions. The zero value is none.
const (
	Prepare Action = iota + 1
	Activate
	Deactivate
)

func (a Action) String() string { return [...]string{"", "PREPARE", "ACTIVATE", "DEACTIVATE"}[a&3] }

// Why a member stops being active.
var (
	ErrReplaced = errors.New("another member takes over")
	ErrExpired  = errors.New("the lease was not renewed in time")
	ErrLeft     = errors.New("the member has left the group")
)

// Member is one member of a fault-tolerance group, on a link of its own.
//
// Its heartbeats and its actions both come from Turn, which the driver calls
// from the program's dispatch queue. So a program that has stopped dispatching
// is replaced, and none is told of a role that it has lost meanwhile.
type Member struct {
	applicant
	terms group.Terms
	id    uint64

	// held is the token of the role that it has, or 0, and lost is why it last
	// ceased to have one. A strict role lasts until a time.
	held  uint64
	until Time
	lost  error
	// told is the token that the program is acting on, and spent the last that it gave up.
	told, spent uint64
	// fence is the latest stamp when a role was last lost. A grant to that
	// heartbeat, or an earlier one, may be for the same role.
	fence Time

	// stamp is that of the latest heartbeat, and unheard of one that the daemon
	// has yet to answer, or 0.
	stamp, unheard Time
	// joined says that this connection has had its Join.
	joined, left bool
	beatDue      bool
	warned       bool
	// doing is the action whose callback is running.
	doing Action
}

// NewMember joins a group, on terms that have been checked, once the link is
// up. Changed is called, from inside the link's methods, whenever Waiting or
// Role may have a new answer.
func NewMember(l *Link, terms group.Terms, changed func()) *Member {
	terms.Activation = terms.Activation.Truncate(time.Millisecond) // as the arbiters get it
	m := &Member{applicant: newApplicant(l, terms.Group, changed), terms: terms, id: l.rand.Uint64()}
	l.Attach(m)
	return m
}

// Role returns the token of the role that the member has now or, with the
// reason, 0. The program may not have been told yet.
func (m *Member) Role(now Time) (token uint64, lost error) {
	if m.held != 0 && now >= m.until {
		return 0, ErrExpired
	}
	return m.held, m.lost
}

// Until returns when the role ends unless it is renewed.
func (m *Member) Until() Time { return m.until }

// Waiting says whether there is something for Turn to do.
func (m *Member) Waiting() bool {
	return m.doing == 0 && !m.left && (m.told != m.held || m.warned || m.beatDue)
}

// Turn sends a heartbeat if one is due, and returns what the program is to be
// told, if anything. After telling it, call Done.
func (m *Member) Turn(now Time) (action Action, token uint64) {
	if m.expire(now); !m.Waiting() {
		return 0, 0
	}
	switch {
	case m.told != 0 && m.told != m.held:
		m.doing = Deactivate
		return m.doing, m.told
	case m.told != m.held:
		m.doing, m.told, m.beatDue = Activate, m.held, true
	case m.warned && m.told == 0:
		m.doing = Prepare
	}
	if m.warned = false; m.beatDue {
		m.beat(now)
	}
	return m.doing, m.told
}

// Done says that the program has acted on a Turn. Only now may its role go to another.
func (m *Member) Done(now Time) {
	if m.doing == Deactivate {
		m.spent, m.told = m.told, 0
		m.beat(now)
	}
	m.doing = 0
	m.changed()
}

// SetWeight has the next heartbeat, which is due at once, carry a checked weight.
func (m *Member) SetWeight(weight int) {
	m.terms.Weight, m.beatDue = weight, m.link.IsUp()
	m.changed()
}

// Leave ends the membership, and gives up its role. If a callback is running
// the program may not have stopped, so a lease is left to expire.
func (m *Member) Leave(now Time) {
	if m.drop(ErrLeft); m.told != 0 && m.doing == 0 {
		m.spent = m.told
	}
	if m.joined && !m.refused && !m.left {
		m.link.Call(group.Subject(group.Leave), m.pulse(now).Encode())
	}
	m.left = true
	m.changed()
}

func (m *Member) pulse(now Time) group.Pulse {
	m.stamp = max(now, m.stamp+1)
	return group.Pulse{Stamp: uint64(m.stamp), Weight: m.terms.Weight, Holds: m.told, Spent: m.spent}
}

func (m *Member) beat(now Time) {
	if m.beatDue = false; !m.link.IsUp() || m.left {
		return
	}
	pulse := m.pulse(now)
	if m.unheard == 0 {
		m.unheard = m.stamp
	}
	switch {
	case m.refused:
	case m.joined:
		m.link.Call(group.Subject(group.Beat), pulse.Encode())
	default:
		m.joined = true
		m.link.Call(group.Subject(group.Join), group.EncodeJoin(m.id, m.terms, pulse))
	}
}

// drop ends the role at once. The program hears of it at its next Turn.
func (m *Member) drop(why error) {
	if m.held == 0 {
		return
	}
	if m.told == 0 {
		m.spent, m.beatDue = m.held, true
	}
	m.held, m.lost, m.fence = 0, why, m.stamp
}

func (m *Member) expire(now Time) {
	if now >= m.until {
		m.drop(ErrExpired)
	}
}

// Connected implements Extension.
func (m *Member) Connected(now Time) {
	m.apply()
	// Only the first Join may skip the queue, which may not be running yet.
	if m.beatDue = true; m.stamp == 0 {
		m.beat(now)
	}
	m.changed()
}

// Disconnected implements Extension.
func (m *Member) Disconnected(Time) {
	m.drop(ErrDown)
	m.joined, m.beatDue, m.warned, m.unheard = false, false, false, 0
	m.changed()
}

// Answer implements Extension.
func (m *Member) Answer(now Time, call subject.Subject, data rvmsg.View) {
	verb := group.Verb(call)
	if verb == "" || m.left {
		return
	}
	m.expire(now)
	switch a := group.ParseAnswer(data); verb {
	case group.Heard:
		if m.accept(); Time(a.Stamp) < m.stamp {
			m.unheard = m.stamp
		} else {
			m.unheard = 0
		}
	case group.Refused:
		m.refuse(a.Reason)
	case group.Prepare:
		m.warned = true
	case group.Grant:
		m.granted(now, Time(a.Stamp), a.Token)
	case group.Revoke:
		if a.Token == m.held {
			m.drop(ErrReplaced)
		} else if m.held == 0 && m.told == 0 && a.Token > m.spent {
			// Its grant was lost, or came too late to be used.
			m.spent, m.fence, m.beatDue = a.Token, m.stamp, true
		}
	}
	m.changed()
}

func (m *Member) granted(now, stamp Time, token uint64) {
	until := Never
	if m.terms.Strict {
		// The lease counts from the request, since the answer may have been held
		// up for any time. The last twentieth is for the program to stop in.
		until = stamp.add(m.terms.Activation - m.terms.Activation/20)
	}
	switch {
	case stamp <= m.fence || until <= now:
	case m.held == 0:
		m.held, m.until, m.lost = token, until, nil
	case m.held == token:
		m.until = max(m.until, until)
	}
}

// Deadline implements Timed.
func (m *Member) Deadline() Time {
	due := Never
	if m.left || !m.link.IsUp() {
		return due
	}
	if !m.beatDue {
		due = m.stamp.add(m.terms.Pace())
	}
	if m.held != 0 {
		due = min(due, m.until)
	}
	if m.unheard != 0 {
		due = min(due, m.unheard.add(m.terms.Activation))
	}
	return due
}

// Tick implements Timed.
func (m *Member) Tick(now Time) {
	m.expire(now)
	m.beatDue = m.beatDue || now >= m.stamp.add(m.terms.Pace())
	// By now the others have replaced this member, so it cannot wait for the link's own patience.
	if m.unheard != 0 && now >= m.unheard.add(m.terms.Activation) {
		m.link.Closed(now, fmt.Errorf("%w to a heartbeat for %v", ErrSilent, m.terms.Activation))
	}
	m.changed()
}
