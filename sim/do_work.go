package sim

import (
	"cmp"
	"strings"
	"time"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/subject"
	queue "github.com/rvbus/rvbus/proto/task"
	"github.com/rvbus/rvbus/sim/history"
)

// Workers need clients of their own, which drawQueue adds.
func init() { registerActivity("work", new(Work), nil) }

// Work joins a distributed queue. A task Takes up to a time, or Lingers if it is
// the one numbered Slow. Some runs fail by chance, and every run of the task
// numbered Poison does. At ChangesAt the member takes the new values that are set.
type Work struct {
	Queue, Subject                          Subject `sim:"required"`
	Weight, Tasks, SchedulerWeight          int
	NeverWorks, NeverSchedules              bool
	Heartbeat, Activation                   time.Duration
	CompleteTime, Backoff                   time.Duration
	Backlog, Attempts                       int
	Takes, Lingers                          time.Duration `sim:"halve,max=1h"`
	Fails                                   Percent
	Slow, Poison                            int
	NewWeight, NewTasks, NewSchedulerWeight int           `sim:"max=65535"`
	ChangesAt, DrainsAt                     time.Duration `sim:"max=24h"`
}

// deadLetters follows a queue's name in the subject of its dead letters.
const deadLetters = ".DEAD"

func (a *Work) terms() queue.Terms {
	t := queue.Terms{
		Queue: string(a.Queue), Subjects: []subject.Subject{subject.MustParse(string(a.Subject))},
		Weight: cmp.Or(a.Weight, 1), Tasks: cmp.Or(a.Tasks, 1), SchedulerWeight: cmp.Or(a.SchedulerWeight, 1),
		Heartbeat: cmp.Or(a.Heartbeat, defaultHeartbeat), Activation: cmp.Or(a.Activation, defaultActivation),
		Complete: a.CompleteTime, Backoff: a.Backoff, BacklogTasks: a.Backlog, Attempts: a.Attempts,
	}
	if a.NeverWorks {
		t.Tasks = 0
	}
	if a.NeverSchedules {
		t.SchedulerWeight = 0
	}
	if a.Attempts > 0 {
		t.DeadLetters, _ = subject.Parse(t.Queue + deadLetters) // Check misses it if it is too long
	}
	return t
}

func (a *Work) check() error {
	t := a.terms()
	return t.Check()
}

// worker is the program around a queue.Worker.
type worker struct {
	*client
	spec  *Work
	terms queue.Terms
	// draining outlasts a restart, as an operator's wish would.
	draining bool
	// stirred is when it last had a task or a change.
	stirred time.Duration

	// These belong to its present process.
	state            *queue.Worker
	busy             int
	drained, flushed link.Ticket
}

func (a *Work) begin(c *client) {
	p := &worker{client: c, spec: a, terms: a.terms()}
	c.beats = true
	c.keepLedgers()
	c.onStart = append(c.onStart, func(l *link.Link) {
		p.state, p.busy, p.drained, p.flushed = queue.Attach(l, p.terms, p.run), 0, 0, 0
		if p.draining {
			p.drained = p.state.Drain()
		}
	})
	c.onKill = append(c.onKill, func() { p.note(history.Dies, history.QueueEvent{}) })
	c.watchers = append(c.watchers, p.watch)
	c.waits = append(c.waits, func() string {
		// A task may be waiting out its backoff, which doubles six times at most.
		if p.busy > 0 || c.w.Now() < max(p.stirred, c.w.h.Calm)+history.Settling(p.terms.Activation)+p.terms.Backoff<<6 {
			return "waits for its queue to settle"
		}
		return ""
	})
	if a.ChangesAt > 0 {
		c.repeat(1, func(int) time.Duration { return a.ChangesAt }, func(int) {
			t := &p.terms
			t.Weight, t.Tasks, t.SchedulerWeight = cmp.Or(a.NewWeight, t.Weight), cmp.Or(a.NewTasks, t.Tasks), cmp.Or(a.NewSchedulerWeight, t.SchedulerWeight)
			_ = p.state.Change(*t) // the fixed terms are as they were
			p.note(history.Enrols, history.QueueEvent{})
		})
	}
	if a.DrainsAt > 0 {
		c.repeat(1, func(int) time.Duration { return a.DrainsAt }, func(int) { p.draining, p.drained = true, p.state.Drain() })
	}
}

func (p *worker) note(what string, e history.QueueEvent) {
	t := &p.terms
	e.Client, e.Queue, e.What, e.Conn = p.name, t.Queue, what, -1
	e.Terms = history.QueueTerms{
		Subject: string(p.spec.Subject), Tasks: t.Tasks, SchedulerWeight: t.SchedulerWeight, Attempts: t.Attempts, Activation: t.Activation, Complete: t.Complete,
	}
	if p.session != nil {
		e.Conn = p.session.index
	}
	p.stirred, p.w.stirred = p.w.Now(), p.w.Now()
	p.w.note(p.host, e)
}

func (p *worker) watch(e *link.Event) {
	what := ""
	switch name := frame.Text(e.Data, "ADV_NAME"); {
	case e.Kind == link.Up:
		what = history.Enrols
	case e.Kind == link.Down || strings.HasPrefix(name, "QUEUE.SCHEDULER.INACTIVE."):
		what = history.Retires
	case strings.HasPrefix(name, "QUEUE.SCHEDULER.ACTIVE."):
		what = history.Schedules
	case strings.HasPrefix(name, "QUEUE.SCHEDULER.OVERFLOW."):
		what = history.Overflows
	case e.Kind != link.Done:
	case e.Ticket == p.state.Admitted && e.Err != nil:
		p.w.fail("a worker was refused", p.host.index, "%v", e.Err)
	case e.Ticket == p.state.Admitted:
		what = history.Admitted
	case e.Ticket == p.drained:
		p.flushed = p.link.Sync()
	case e.Ticket == p.flushed:
		what = history.Drained
		p.w.After(0, p.leave)
	}
	if what != "" {
		p.note(what, history.QueueEvent{})
	}
}

func (p *worker) run(handle queue.Handle, t *queue.Task) {
	e := history.QueueEvent{Marked: t.Redelivered}
	e.Task, e.Intact = p.w.identifyTask(t)
	number := max(int(t.Seqno), e.Task.Message)
	takes := time.Duration(p.rand.Int64N(int64(p.spec.Takes) + 1))
	failed := p.spec.Poison > 0 && number == p.spec.Poison
	if calm := p.w.Now() >= p.w.h.Calm; calm {
		takes = min(takes, time.Millisecond)
		failed = failed && p.terms.Attempts > 0 // or the run would never end
	} else {
		if p.spec.Slow > 0 && number == p.spec.Slow {
			takes = p.spec.Lingers
		}
		failed = failed || p.rand.Float64()*100 < float64(p.spec.Fails)
	}
	p.busy++
	// The link has yet to tell of this read's events, one of which may be Up.
	p.later(0, func() {
		if !p.state.Current(handle) {
			p.busy--
			p.state.Finish(handle, true)
			return
		}
		e.Run = len(p.w.h.Notes) + 1
		p.note(history.Starts, e)
		p.later(takes, func() {
			p.busy--
			if p.state.Finish(handle, failed); failed {
				p.note(history.Fails, e)
			} else {
				p.note(history.Completes, e)
			}
		})
	})
}

// identifyTask names a task, and says whether it is exactly one that was sent.
func (w *world) identifyTask(t *queue.Task) (id history.TaskID, intact bool) {
	if t.Seqno == 0 {
		id.Message = w.post.identify(&link.Event{Subject: t.Subject, Reply: t.Reply, Data: t.Data})
		return id, id.Message >= 0
	}
	id = history.TaskID{Message: int(frame.Number(t.Data, "cm")), Sender: string(t.Sender), Ledger: t.Ledger, Seqno: t.Seqno}
	return id, id.Message < len(w.post.certified) && w.post.certified[id.Message] == checksum(t.Subject, t.Reply, t.Data)
}
