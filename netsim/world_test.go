package netsim_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/netsim"
)

// busyRun uses every port under every random fault, and returns the trace hash.
func busyRun(t *testing.T, seed uint64, tapped bool, datagram, stream, file string) uint64 {
	s := newStore(t, seed)
	if !tapped {
		s.Taps = netsim.Taps{}
	}
	client, _ := s.connect()
	from := s.station()
	s.station()
	s.lan.Link = netsim.Link{Jitter: time.Millisecond, Loss: 0.1, Burst: 0.01, BurstTime: time.Millisecond, Duplicate: 0.1, Reorder: 0.1, Corrupt: 0.1}
	_, err := from.Send(group, []byte(datagram), 1)
	s.must(err)
	client.say([]byte(stream))
	from.count(group, 100)
	s.do(write("a", 0, pattern(5000)), write("b", 0, []byte(file)))
	s.crash()
	s.read("a")
	return s.Hash()
}

func TestHashRepeatsAndCoversEveryByte(t *testing.T) {
	for seed := range uint64(20) {
		want := busyRun(t, seed, true, "x", "x", "x")
		if got := busyRun(t, seed, false, "x", "x", "x"); got != want {
			t.Fatalf("seed %d gave %x, and then %x", seed, want, got)
		}
		if slices.Contains([]uint64{
			busyRun(t, seed+1, true, "x", "x", "x"), busyRun(t, seed, true, "y", "x", "x"),
			busyRun(t, seed, true, "x", "y", "x"), busyRun(t, seed, true, "x", "x", "y"),
		}, want) {
			t.Fatalf("seed %d: a different run has the same hash", seed)
		}
	}
}

func TestSeedsReachEverySchedule(t *testing.T) {
	outcomes(t, func(s *store) (order string) {
		loop := s.p.Host().Scheduler.NewLoop("loop")
		note := func(m any) { order += m.(string) }
		a, b := &task{note}, &task{note}
		loop.Enqueue(a, "1")
		loop.Enqueue(a, "2")
		loop.Enqueue(b, "b")
		s.After(0, func() { note("e") })
		s.pass(0)
		return order
	}, "12be", "12eb", "1b2e", "1be2", "1e2b", "1eb2", "b12e", "b1e2", "be12", "e12b", "e1b2", "eb12")
}

func TestFreezeHoldsStepsAndAlarmsButNotTheClock(t *testing.T) {
	s := newStore(t, 1)
	host := s.p.Host()
	var got []string
	s.Taps.Step = func(p *netsim.Process, loop string, m any) {
		got = append(got, fmt.Sprint(p, " ", loop, " ", m, " ", s.Now()))
	}
	loop, idle, began := host.Scheduler.NewLoop("loop"), &task{func(any) {}}, host.Clock.Now()
	loop.Enqueue(idle, "message")
	host.Clock.NewAlarm(sinkFunc(func(e any) { loop.Run(idle, e) }), "ring").Set(began.Add(time.Second))
	s.p.Freeze()
	s.After(time.Minute, s.p.Thaw)
	s.pass(time.Hour)
	if want := []string{"m0/store loop message 1m0s", "m0/store loop ring 1m0s"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	s.near("the hours on its clock", host.Clock.Now().Sub(began).Hours(), 1, 0)
}

func TestAlarmsFollowADriftingClock(t *testing.T) {
	for ppm, want := range map[int]float64{250_000: 90, -500_000: 150, 1: 99.99995} {
		s := newStore(t, 1)
		clock := s.p.Host().Clock
		at := clock.Now().Add(100 * time.Second)
		var rang time.Duration
		clock.NewAlarm(sinkFunc(func(any) {
			if rang = s.Now(); clock.Now() < at {
				t.Errorf("at %d ppm the alarm rang early", ppm)
			}
		}), nil).Set(at)
		s.After(50*time.Second, func() { s.m.SetDrift(ppm) })
		s.pass(time.Hour)
		s.near("the second at which it rang", rang.Seconds(), want, 1e-6)
	}
}

func TestWallStepLeavesTheMonotonicClockAlone(t *testing.T) {
	s := newStore(t, 1)
	clock := s.p.Host().Clock
	now, wall := clock.Now(), clock.Wall()
	s.m.StepWall(-time.Hour)
	if s.pass(time.Minute); clock.Now().Sub(now) != time.Minute || clock.Wall().Sub(wall) != -59*time.Minute {
		t.Errorf("the clocks moved by %v and %v", clock.Now().Sub(now), clock.Wall().Sub(wall))
	}
}

func TestAlarmsRingInOrderHoweverTheyAreSet(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := newStore(t, 1)
		clock := s.p.Host().Clock
		alarms, want, got := make([]port.Alarm, 50), make([]time.Duration, 50), make([]time.Duration, 50)
		for i := range alarms {
			alarms[i] = clock.NewAlarm(sinkFunc(func(any) { got[i] += s.Now() }), nil)
		}
		for range 200 {
			i := rapid.IntRange(0, len(alarms)-1).Draw(rt, "alarm")
			if want[i] = time.Duration(rapid.IntRange(0, 40).Draw(rt, "at")); want[i] == 0 {
				alarms[i].Set(port.Never)
			} else {
				alarms[i].Set(clock.Now().Add(want[i]))
			}
		}
		if s.pass(time.Second); !slices.Equal(got, want) {
			rt.Fatalf("rang at %v, want %v", got, want)
		}
	})
}

func TestLivelockIsAnErrorThatNamesTheProcess(t *testing.T) {
	s := newStore(t, 1)
	clock := s.p.Host().Clock
	var alarm port.Alarm
	alarm = clock.NewAlarm(sinkFunc(func(any) { alarm.Set(clock.Now()) }), nil)
	alarm.Set(clock.Now().Add(time.Second))
	if err := s.Run(time.Hour); !errors.Is(err, netsim.ErrLivelock) || !strings.Contains(err.Error(), "at 1s, m0/store") {
		t.Errorf("got %v", err)
	}
}

func TestRunFromInsideALoopIsAnError(t *testing.T) {
	s := newStore(t, 1)
	loop := s.p.Host().Scheduler.NewLoop("loop")
	loop.Enqueue(&task{func(any) { loop.Run(&task{func(any) {}}, nil) }}, nil)
	if err := s.Run(time.Hour); !errors.Is(err, netsim.ErrMisuse) {
		t.Errorf("got %v", err)
	}
}

func TestStopEndsOneRun(t *testing.T) {
	s := newSite(t, 1)
	s.After(time.Second, s.Stop)
	s.pass(time.Hour)
	s.near("the second at which it stopped", s.Now().Seconds(), 1, 0)
	s.pass(time.Second)
	s.near("the second that it then reached", s.Now().Seconds(), 2, 0)
}
