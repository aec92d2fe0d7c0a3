package contract

import (
	"slices"
	"sync/atomic"
	"testing"
)

type task struct{ step func(message any) }

func (t *task) Step(message any) { t.step(message) }

func TestRunReturnsOnceItsStepHasRunInTurn(t *testing.T) {
	eachWorld(t, func(r *rig) {
		loop := r.Scheduler.NewLoop("loop")
		var got, atReturn []int
		note := &task{func(m any) { got = append(got, m.(int)) }}
		r.together(func() {
			loop.Enqueue(note, 1)
			loop.Enqueue(note, 2)
			loop.Run(note, 3)
			atReturn = slices.Clone(got)
		})
		if !slices.Equal(atReturn, []int{1, 2, 3}) {
			r.Errorf("when Run returned, the task had seen %v", atReturn)
		}
	})
}

func TestEnqueueFromAStepOnlyEnqueues(t *testing.T) {
	eachWorld(t, func(r *rig) {
		a, b, p := r.Scheduler.NewLoop("a"), r.Scheduler.NewLoop("b"), r.probe()
		var onA, onB *task
		inside := false
		onA = &task{func(m any) {
			if inside {
				r.Error("a task was entered twice")
			}
			inside = true
			switch n := m.(int); {
			case n == 1000:
				p.Post(n)
			case n%2 == 0:
				a.Enqueue(onA, n+1)
			default:
				b.Enqueue(onB, n+1)
			}
			inside = false
		}}
		onB = &task{func(m any) { a.Enqueue(onA, m) }}
		a.Enqueue(onA, 0)
		take[int](p)
	})
}

func TestStepsRunOneAtATimeAndInEachSendersOrder(t *testing.T) {
	const senders, each = 4, 500
	type numbered struct{ sender, n int }
	eachWorld(t, func(r *rig) {
		loop, p := r.Scheduler.NewLoop("loop"), r.probe()
		var running atomic.Int32
		steps := 0 // unguarded, for the race detector
		newTask := func() *task {
			var next [senders]int
			return &task{func(message any) {
				if running.Add(1) != 1 {
					r.Error("two steps ran at once")
				}
				defer running.Add(-1)
				m := message.(numbered)
				if m.n != next[m.sender] {
					r.Errorf("sender %d: got %d, want %d", m.sender, m.n, next[m.sender])
				}
				next[m.sender] = m.n + 1
				if steps++; steps == 2*senders*each {
					p.Post("done")
				}
			}}
		}
		first, second := newTask(), newTask()
		var calls []func()
		for sender := range senders {
			calls = append(calls, func() {
				for n := range each {
					loop.Enqueue(first, numbered{sender, n})
					if n%3 == 0 {
						loop.Run(second, numbered{sender, n})
					} else {
						loop.Enqueue(second, numbered{sender, n})
					}
				}
			})
		}
		r.together(calls...)
		take[string](p)
	})
}

func TestRunComesBackFromALoopThatIsNeverIdle(t *testing.T) {
	eachWorld(t, func(r *rig) {
		loop, p := r.Scheduler.NewLoop("loop"), r.probe()
		var returned atomic.Bool
		var busy *task
		busy = &task{func(any) {
			if returned.Load() {
				p.Post("stopped")
			} else {
				loop.Enqueue(busy, nil)
			}
		}}
		r.together(func() {
			loop.Run(busy, nil)
			returned.Store(true)
		})
		take[string](p)
	})
}
