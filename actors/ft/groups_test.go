package ft

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/packet"
)

const ms = time.Millisecond

// pair is two daemons, on a network with no delay. Each has one member, "a" or "b".
type pair struct {
	*testing.T
	now     port.Time
	daemons [2]Groups
	members [2]*Member
	// A silent member sends no heartbeat, and a paused daemon does nothing.
	silent, paused [2]bool
	// lose is how many of the next signals from each daemon are lost.
	lose [2]int
	told []string
}

// newPair has a, the heavier, active and b standing by, just after a heartbeat.
func newPair(t *testing.T) *pair {
	p := &pair{T: t, now: port.Time(time.Second)}
	for i, name := range []string{"a", "b"} {
		terms := group.Terms{Group: "G", Weight: 2 - i, Goal: 1, Heartbeat: 500 * ms, Preparation: 800 * ms, Activation: time.Second}
		p.members[i] = p.daemons[i].Join(p.now, uint64(i+1), terms, name)
	}
	p.want(5*time.Second, "a prepare at 800ms", "a activate at 1s")
	return p
}

func (p *pair) carry(since port.Time) {
	for busy := true; busy; {
		busy = false
		for i := range p.daemons {
			for _, e := range p.daemons[i].Events() {
				switch busy = true; {
				case e.Kind != Send:
					name := map[Kind]string{Prepare: "prepare", Activate: "activate", Deactivate: "deactivate", TooMany: "too many", TooFew: "too few"}[e.Kind]
					p.told = append(p.told, fmt.Sprintf("%v %s at %v", e.Owner, name, p.now.Sub(since)))
				case p.lose[i] > 0:
					p.lose[i]--
				case !p.paused[1-i]:
					if err := p.daemons[1-i].Signalled(p.now, packet.ID(i+1), e.Payload); err != nil {
						p.Fatal(err)
					}
				}
			}
		}
	}
}

// want lets time pass, and checks all that the members are told meanwhile.
func (p *pair) want(span time.Duration, told ...string) {
	p.Helper()
	start := p.now
	for p.carry(start); p.now.Sub(start) < span; p.carry(start) {
		p.now = p.now.Add(ms / 4)
		for i, m := range p.members {
			if p.paused[i] {
				continue
			}
			if p.daemons[i].Tick(p.now); !p.silent[i] && m.Standing != group.Gone && time.Duration(p.now)%m.Heartbeat == 0 {
				p.daemons[i].Beat(p.now, m, m.Weight)
			}
		}
	}
	if !slices.Equal(p.told, told) {
		p.Fatalf("told %q, want %q", p.told, told)
	}
	p.told = nil
}

func TestASilentMemberIsReplacedOnTimeAlthoughItsDaemonAnswers(t *testing.T) {
	p := newPair(t)
	p.silent[0] = true
	p.want(2*time.Second, "b prepare at 800ms", "b activate at 1s", "a deactivate at 1s")
}

func TestLostHeartbeatsAreAskedFor(t *testing.T) {
	p := newPair(t)
	p.lose[0] = 5
	p.want(5 * time.Second)
}

func TestADepartureGetsThroughLoss(t *testing.T) {
	p := newPair(t)
	p.lose[0] = 2
	p.daemons[0].Leave(p.now, p.members[0])
	p.want(5*time.Second, "b prepare at 12ms", "b activate at 12ms")
	if len(p.daemons[0].elections) != 0 || len(p.daemons[1].byName["G"].members) != 1 {
		t.Error("the member is still remembered")
	}
}

func TestAHandoverWaitsForTheLastHolder(t *testing.T) {
	p := newPair(t)
	p.daemons[1].Beat(p.now, p.members[1], 3)
	p.want(3*time.Second, "a deactivate at 0s")
	p.daemons[0].Yielded(p.now, p.members[0])
	p.want(time.Second, "b prepare at 0s", "b activate at 0s")
}

func TestAnEqualDoesNotTakeOver(t *testing.T) {
	p := newPair(t)
	p.daemons[0].Beat(p.now, p.members[0], 1)
	p.want(5 * time.Second)
}

func TestADaemonThatWasPausedBlamesNobody(t *testing.T) {
	p := newPair(t)
	p.paused[1] = true
	p.want(5100 * ms)
	p.paused[1] = false
	p.want(5 * time.Second)
}

func TestSignalsThatCannotBeKeptAreErrors(t *testing.T) {
	p := newPair(t)
	if err := p.daemons[0].Signalled(p.now, 2, []byte("noise")); !errors.Is(err, group.ErrSignal) {
		t.Errorf("noise gave %v", err)
	}
	e, r := p.daemons[0].byName["G"], p.members[1].Report
	for r.Member = 10; e.learn(p.now, 2, r) == nil; r.Member++ {
	}
	if len(e.members) != maxMembers {
		t.Errorf("%d members are kept", len(e.members))
	}
}
