package osport

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

func TestRunFollowsWhatWasEnqueuedBeforeIt(t *testing.T) {
	loop := newSystem(t, Options{}).Host().Scheduler.NewLoop("")
	next := 0
	task := &taskFunc{func(message any) {
		if message != next {
			t.Errorf("got message %v, want %d", message, next)
		}
		next++
	}}
	for i := range 20 * stepBudget {
		if (i+1)%(4*stepBudget) != 0 {
			loop.Enqueue(task, i)
		} else if loop.Run(task, i); next != i+1 {
			t.Fatalf("Run of message %d returned after %d steps", i, next)
		}
	}
}

// Two loops that post to each other while both are being run from outside would
// deadlock if a post took the target's turn. The plain counters let the race
// detector see any two steps of one loop that overlap.
func TestLoopsPostToEachOther(t *testing.T) {
	const callers, rounds, hops = 4, 500, 5
	scheduler := newSystem(t, Options{}).Host().Scheduler
	loops := [2]port.Loop{scheduler.NewLoop("a"), scheduler.NewLoop("b")}
	var tasks [2]*taskFunc
	var steps [2]int
	var chains sync.WaitGroup
	for i := range tasks {
		tasks[i] = &taskFunc{func(message any) {
			steps[i]++
			if left := message.(int); left > 0 {
				loops[1-i].Enqueue(tasks[1-i], left-1)
			} else {
				chains.Done()
			}
		}}
	}
	chains.Add(callers * rounds)
	for c := range callers {
		chains.Go(func() {
			for range rounds {
				loops[c%2].Run(tasks[c%2], hops)
			}
		})
	}
	chains.Wait()
	if got, want := steps[0]+steps[1], callers*rounds*(hops+1); got != want {
		t.Errorf("ran %d steps, want %d", got, want)
	}
}

func TestEndlessTaskTrapsNeitherRunNorClose(t *testing.T) {
	s := newSystem(t, Options{})
	loop := s.Host().Scheduler.NewLoop("")
	var steps int
	carriedOn := newMailbox()
	spinner := &taskFunc{}
	spinner.step = func(any) {
		if steps++; steps == 100*stepBudget {
			carriedOn.Post(true)
		}
		loop.Enqueue(spinner, nil)
	}
	loop.Run(spinner, nil)
	await[bool](t, carriedOn)
	loop.Run(&taskFunc{func(any) { carriedOn.Post(true) }}, nil)
	await[bool](t, carriedOn)
	s.Close()
}

func TestLoopAllocatesNothing(t *testing.T) {
	loop := newSystem(t, Options{}).Host().Scheduler.NewLoop("")
	done := make(chan struct{}, 1)
	last := &taskFunc{func(any) { done <- struct{}{} }}
	first := &taskFunc{func(any) { loop.Enqueue(last, nil) }}
	if n := testing.AllocsPerRun(1000, func() {
		loop.Run(first, nil)
		<-done
		loop.Enqueue(first, nil)
		<-done
	}); n != 0 {
		t.Errorf("%v allocations a round, want none", n)
	}
}

func TestAlarmRingsAtItsLatestSetting(t *testing.T) {
	clock := newSystem(t, Options{}).Host().Clock
	for name, first := range map[string]time.Duration{"put off": 5 * time.Millisecond, "brought forward": time.Hour} {
		t.Run(name, func(t *testing.T) {
			rings := newMailbox()
			alarm := clock.NewAlarm(sinkFunc(func(any) { rings.Post(clock.Now()) }), nil)
			early := clock.Now().Add(first)
			alarm.Set(early)
			due := clock.Now().Add(20 * time.Millisecond)
			alarm.Set(due)
			overtaken := clock.Now() >= early // on a busy machine, the first may ring too
			at := await[port.Time](t, rings)
			if at < due && overtaken {
				at = await[port.Time](t, rings)
			}
			if at < due {
				t.Errorf("rang %v early", due.Sub(at))
			}
		})
	}
}

func TestStoppedAlarmIsForgotten(t *testing.T) {
	s := newSystem(t, Options{})
	var rings atomic.Int32
	alarm := s.Host().Clock.NewAlarm(sinkFunc(func(any) { rings.Add(1) }), nil)
	alarm.Set(s.Host().Clock.Now().Add(time.Hour))
	alarm.Set(port.Never)
	if len(s.open) != 0 || rings.Load() != 0 {
		t.Errorf("%d timers held and %d rings, want none", len(s.open), rings.Load())
	}
}

func BenchmarkRun(b *testing.B) {
	loop := newSystem(b, Options{}).Host().Scheduler.NewLoop("")
	task := &taskFunc{func(any) {}}
	for b.Loop() {
		loop.Run(task, nil)
	}
}
