package link

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// barrier learns how far the daemon has read. Nothing is acknowledged, but
// frames are handled in order, so one that comes back vouches for all before it.
type barrier struct {
	link *Link
	// inbox is where markers go on a daemon that has no SYNC call.
	inbox   subject.Subject
	pending []marker // by ticket

	published, confirmed uint64
	// doubt says that publishes may have been lost, and no Done has said so yet.
	doubt bool
}

type marker struct {
	ticket    Ticket
	published uint64
	err       error
}

// Sync asks for a Done event once the daemon has read all that came before,
// listeners included. It outlasts any number of connections. If publishes that
// no barrier had covered were on one that broke, the event has ErrUnconfirmed;
// barriers made after that event start afresh.
func (l *Link) Sync() Ticket {
	b := &l.barrier
	m := marker{ticket: l.NewTicket(), published: b.published}
	if b.doubt {
		m.err = ErrUnconfirmed
	}
	b.pending = append(b.pending, m)
	b.send(m.ticket)
	return m.ticket
}

// AbandonSync withdraws a barrier that nobody waits for any more, and leaves
// any bad news to the next.
func (l *Link) AbandonSync(ticket Ticket) {
	l.barrier.pending = slices.DeleteFunc(l.barrier.pending, func(m marker) bool { return m.ticket == ticket })
}

// Settled says that a barrier would have nothing new to say about publishes.
func (l *Link) Settled() bool {
	return !l.barrier.doubt && l.barrier.confirmed == l.barrier.published
}

func (b *barrier) send(ticket Ticket) {
	data := rvmsg.NewBuilder(nil)
	data.U64("ticket", uint64(ticket))
	to := frame.Sync
	if b.inbox != nil {
		to = b.inbox
	}
	b.link.Call(to, data.Bytes())
}

// probe draws an answer from the daemon. It stands for every pending marker,
// which a daemon without SYNC may have dropped with a slow consumer's backlog.
func (b *barrier) probe() { b.send(b.link.tickets) }

func (b *barrier) passed(data rvmsg.View) {
	ticket := Ticket(frame.Number(data, "ticket"))
	for len(b.pending) > 0 && b.pending[0].ticket <= ticket {
		m := b.pending[0]
		b.pending = b.pending[1:]
		b.confirmed = max(b.confirmed, m.published)
		if m.err != nil {
			b.doubt = false
		}
		b.link.Finish(m.ticket, m.err)
	}
}

func (b *barrier) Connected(Time) {
	b.inbox = nil
	if b.link.Offers("sync") == 0 {
		b.inbox = subject.MustParse(b.link.inboxPrefix + strconv.Itoa(controlInbox))
	}
	if len(b.pending) > 0 {
		b.probe()
	}
}

func (b *barrier) Disconnected(Time) {
	if b.confirmed == b.published {
		return
	}
	b.doubt, b.confirmed = true, b.published
	for i := range b.pending {
		b.pending[i].err = ErrUnconfirmed
	}
}

func (b *barrier) Answer(_ Time, call subject.Subject, data rvmsg.View) {
	if bytes.Equal(call, frame.Sync) {
		b.passed(data)
	}
}
