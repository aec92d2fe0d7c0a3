package osport

import (
	"sync"

	"github.com/rvbus/rvbus/actors/port"
)

const (
	// stepBudget is how many further steps a goroutine runs before it lets go
	// of a loop, so that no socket's reader is kept from its socket for long.
	stepBudget = 256
	// keptSteps is the largest queue that a loop keeps for reuse after a burst.
	keptSteps = 1 << 14
)

type scheduler struct{ crew *crew }

func (s scheduler) NewLoop(string) port.Loop {
	l := &loop{crew: s.crew}
	l.help = l.drain
	return l
}

type step struct {
	task    port.Task
	message any
}

// loop has no goroutine of its own: whoever holds turn is the loop. Enqueue
// never touches turn, so no goroutine holds the turns of two loops.
type loop struct {
	crew *crew
	help func() // drain, bound once so that waking allocates nothing

	turn  sync.Mutex
	batch []step // taken from queue; guarded by turn
	next  int    // the first of batch that has yet to run

	mu      sync.Mutex // never held during a step
	queue   []step
	running bool // a Run holds the turn, and will look at queue before leaving
	helped  bool // a drain goroutine exists
}

func (l *loop) Enqueue(task port.Task, message any) {
	l.mu.Lock()
	l.queue = append(l.queue, step{task, message})
	wake := !l.running && !l.helped
	if wake {
		l.helped = true
	}
	l.mu.Unlock()
	if wake {
		l.wake()
	}
}

func (l *loop) Run(task port.Task, message any) {
	l.turn.Lock()
	l.mu.Lock()
	l.running = true
	earlier := l.waiting()
	l.mu.Unlock()

	// Some of the earlier steps may be for this task, which is owed its order.
	l.work(earlier)
	task.Step(message)
	l.work(stepBudget)

	l.mu.Lock()
	l.running = false
	wake := l.waiting() > 0 && !l.helped
	if wake {
		l.helped = true
	}
	l.mu.Unlock()
	l.turn.Unlock()
	if wake {
		l.wake()
	}
}

func (l *loop) wake() {
	if l.crew.join() {
		go l.help()
	}
}

// drain runs the loop until it is empty, giving up the turn between budgets.
func (l *loop) drain() {
	defer l.crew.leave()
	for more := true; more && !l.crew.dismissed.Load(); {
		l.turn.Lock()
		l.work(stepBudget)
		l.mu.Lock()
		more = l.waiting() > 0
		l.helped = more
		l.mu.Unlock()
		l.turn.Unlock()
	}
}

// waiting counts the steps that have yet to run. The caller holds both locks.
func (l *loop) waiting() int { return len(l.batch) - l.next + len(l.queue) }

// work runs up to n steps. The caller holds the turn.
func (l *loop) work(n int) {
	for ; n > 0; n-- {
		if l.next == len(l.batch) && !l.refill() {
			return
		}
		s := l.batch[l.next]
		l.batch[l.next] = step{}
		l.next++
		s.task.Step(s.message)
	}
}

// refill trades the spent batch for the queue, and reports whether it held any.
func (l *loop) refill() bool {
	if cap(l.batch) > keptSteps {
		l.batch = nil
	}
	l.mu.Lock()
	l.batch, l.queue, l.next = l.queue, l.batch[:0], 0
	l.mu.Unlock()
	return len(l.batch) > 0
}
