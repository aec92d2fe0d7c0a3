package link

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/group"
)

const second = Time(time.Second)

// strictMember has joined at 1 s, and its lease is 20 s.
func strictMember() *Member {
	l := New(0, Config{}, rand.NewPCG(1, 1))
	m := NewMember(l, group.Terms{Group: "G", Weight: 1, Goal: 1, Heartbeat: time.Second, Activation: 20 * time.Second, Strict: true}, func() {})
	l.welcome.Capabilities = []frame.Capability{{Name: group.Capability, Version: 1}}
	l.id = "7F000001.1"
	l.establish(second)
	return m
}

func tell(m *Member, now Time, verb string, stamp Time, token uint64) {
	f, _ := frame.Parse(group.Answer{Stamp: uint64(stamp), Token: token}.Frame(verb))
	m.Answer(now, f.Subject, f.Message())
}

func wantTurn(t *testing.T, m *Member, now Time, want Action) {
	t.Helper()
	if got, _ := m.Turn(now); got != want {
		t.Fatalf("at %v the program is told %q, want %q", time.Duration(now), got, want)
	}
}

func TestALeaseCountsFromItsRequest(t *testing.T) {
	m := strictMember()
	tell(m, 15*second, group.Grant, second, 7)
	if token, _ := m.Role(20*second - 1); token != 7 {
		t.Errorf("just before its end the role is %d", token)
	}
	if token, lost := m.Role(20 * second); token != 0 || !errors.Is(lost, ErrExpired) {
		t.Errorf("at its end the role is %d, %v", token, lost)
	}
}

func TestALeaseThatRanOutInTheQueueIsNeverAnnounced(t *testing.T) {
	m := strictMember()
	tell(m, 2*second, group.Grant, second, 7)
	if wantTurn(t, m, 30*second, 0); m.spent != 7 {
		t.Errorf("it gave back %d", m.spent)
	}
}

func TestARoleIsGivenBackOnlyOnceTheProgramHasStopped(t *testing.T) {
	m := strictMember()
	tell(m, 2*second, group.Grant, second, 7)
	wantTurn(t, m, 2*second, Activate)
	m.Done(2 * second)
	tell(m, 3*second, group.Revoke, 0, 7)
	if wantTurn(t, m, 3*second, Deactivate); m.spent != 0 {
		t.Error("it was given back while the callback ran")
	}
	m.Done(4 * second)
	tell(m, 5*second, group.Grant, 2*second, 7) // a renewal that was held up
	if token, _ := m.Role(5 * second); token != 0 || m.spent != 7 {
		t.Errorf("it holds %d, and gave back %d", token, m.spent)
	}
}

func TestADaemonWithoutGroupsIsRefusedAtOnce(t *testing.T) {
	l := New(0, Config{}, rand.NewPCG(1, 1))
	m := NewMember(l, strictMember().terms, func() {})
	l.id = "7F000001.1"
	l.establish(second)
	for _, e := range l.Events() {
		if e.Ticket == m.Ticket && e.Err != nil && !m.joined {
			return
		}
	}
	t.Error("the join did not fail, or was sent")
}
