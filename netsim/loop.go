package netsim

import "github.com/rvbus/rvbus/actors/port"

type scheduler struct{ process *Process }

func (s scheduler) NewLoop(name string) port.Loop {
	return &loop{process: s.process, name: name, mailboxes: map[port.Task]*mailbox{}}
}

type loop struct {
	process   *Process
	name      string
	mailboxes map[port.Task]*mailbox
}

// mailbox holds one task's messages. Each is an activity of its own, so the
// seed interleaves tasks in every way that the port allows.
type mailbox struct {
	activity
	loop     *loop
	task     port.Task
	messages queue[any]
}

func (l *loop) Enqueue(task port.Task, message any) {
	if l.process.dead {
		return
	}
	box := l.mailboxes[task]
	if box == nil {
		box = &mailbox{loop: l, task: task}
		box.activity = l.process.newActivity(l.name, box)
		l.mailboxes[task] = box
	}
	box.messages.push(message)
	box.wake()
}

func (l *loop) Run(task port.Task, message any) {
	if l.process.world.inStep {
		l.process.misuse("called Run on loop %s from inside a loop, which can deadlock", l.name)
		return
	}
	if box := l.mailboxes[task]; box != nil {
		// What these steps enqueue was given after this message, and must wait.
		for range box.messages.len() {
			l.step(task, box.messages.pop())
		}
	}
	l.step(task, message)
}

func (l *loop) step(task port.Task, message any) {
	w := l.process.world
	if l.process.dead {
		return
	}
	if w.Taps.Step != nil {
		w.Taps.Step(l.process, l.name, message)
	}
	w.inStep = true
	task.Step(message)
	w.inStep = false
}

func (b *mailbox) run() {
	if b.messages.len() == 0 {
		return // Run took them
	}
	message := b.messages.pop()
	if b.messages.len() > 0 {
		b.wake()
	}
	b.loop.step(b.task, message)
}
