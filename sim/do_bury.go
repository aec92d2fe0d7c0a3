package sim

import (
	"time"

	"github.com/rvbus/rvbus/proto/certified"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
	"github.com/rvbus/rvbus/sim/history"
)

func init() { registerActivity("bury", new(Bury), nil) }

// Bury is the certified listener that is owed a queue's dead letters.
type Bury struct {
	Queue Subject `sim:"required"`
}

func (a *Bury) check() error { return (&Work{Queue: a.Queue, Subject: "ANY"}).check() }

type undertaker struct {
	*client
	queue  string
	state  *certified.Client
	opened link.Ticket
}

func (a *Bury) begin(c *client) {
	u := &undertaker{client: c, queue: string(a.Queue)}
	c.keepLedgers()
	c.onStart = append(c.onStart, func(l *link.Link) {
		u.state = certified.Attach(l, u)
		u.open()
	})
}

func (u *undertaker) open() {
	// Both the name and the subject follow from one that has been checked.
	name, ticket, _ := u.state.Open(u.now(), certified.Options{Name: u.queue + ".dead", Old: true, MayMove: true})
	_, _ = name.Listen(u.now(), subject.MustParse(u.queue+deadLetters), nil)
	u.opened = ticket
}

func (u *undertaker) Lost(*certified.Name, error) { u.later(time.Second, u.open) }

func (u *undertaker) Finished(ticket link.Ticket, _ uint64, _ rvmsg.View, err error) {
	if ticket == u.opened && err != nil {
		u.Lost(nil, err)
	}
}

func (u *undertaker) Delivered(name *certified.Name, _ *certified.Listener, m *certified.Call) {
	field, _ := rvmsg.View(m.Data).Get("dead_letter")
	origin := rvmsg.View(field.Data)
	e := history.QueueEvent{Client: u.name, Queue: u.queue, What: history.Buries, Conn: -1, Run: -1, Task: history.TaskID{
		Message: int(max(frame.Number(m.Data, "cm"), frame.Number(m.Data, "id"))),
		Sender:  frame.Text(origin, "sender"), Ledger: frame.Number(origin, "ledger"), Seqno: frame.Number(origin, "seqno"),
	}}
	u.w.stirred = u.w.Now()
	u.w.note(u.host, e)
	name.Confirm(name.Tag(m))
}
