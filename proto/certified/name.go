package certified

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

const (
	// keptSubjects bounds the subjects whose numbering a name carries to another ledger.
	keptSubjects = 4096
	// callRoom covers a send's fields, but for its texts and its data.
	callRoom = 160
)

// Options describe a correspondent.
type Options struct {
	Name string
	// Durable asks for a synced ledger, which keeps the link to that ledger's
	// daemon unless MayMove is set.
	Durable, MayMove bool
	// Old asks for what the name had not confirmed before.
	Old bool
	// Watch asks for the advisories DELIVERY.CONFIRM and DELIVERY.COMPLETE.
	Watch bool
}

// Name is a correspondent.
type Name struct {
	Options
	client *Client
	born   link.Time
	// first is the ticket of Open, until that is finished. opening is the id of
	// the claim on this connection, until open.
	first   link.Ticket
	opening uint64
	open    bool
	err     error

	// pending has what awaits an answer, in order. Of it, sends are of sendBytes.
	pending          []*request
	sends, sendBytes int
	lasts            map[string]uint64
	// ledger is the one that it last heard of, and terms are that one's.
	ledger uint64
	terms  Terms

	listeners []*Listener
}

// Listener is a name's interest in a subject.
type Listener struct {
	// Owner is the driver's.
	Owner   any
	id      uint64
	pattern subject.Subject
	born    link.Time
}

// Tag confirms one delivery.
type Tag struct{ epoch, tag uint64 }

// Open claims a name. The ticket finishes when the daemon has granted or refused it.
func (c *Client) Open(now link.Time, o Options) (*Name, link.Ticket, error) {
	if err := CheckName(o.Name); err != nil {
		return nil, 0, err
	}
	if err := c.unsupported(); err != nil {
		return nil, 0, err
	}
	if c.name(o.Name) != nil {
		return nil, 0, fmt.Errorf("%w: this transport has %q already", ErrNameInUse, o.Name)
	}
	n := &Name{Options: o, client: c, born: now, first: c.link.NewTicket(), lasts: map[string]uint64{}}
	c.names = append(c.names, n)
	n.claim(now)
	return n, n.first, nil
}

// Err says why the name is no longer this client's, if it is not.
func (n *Name) Err() error { return n.err }

// Ledger returns the id of the name's ledger, as last heard, or 0.
func (n *Name) Ledger() uint64 { return n.ledger }

func (n *Name) claim(now link.Time) {
	c := n.client
	n.opening = uint64(c.link.NewTicket())
	c.call(Open, &Call{
		ID: n.opening, Name: n.Name, Durable: n.Durable, Old: n.Old, Watch: n.Watch, Epoch: c.epoch, Time: time.Duration(now - n.born),
	})
}

func (n *Name) opened(now link.Time, err error) {
	if n.opening = 0; err != nil {
		n.end(err)
		return
	}
	n.open = true
	for _, l := range n.listeners {
		n.register(now, l)
	}
	for _, r := range n.pending {
		n.write(r)
	}
	if first := n.first; first != 0 {
		n.first = 0
		n.client.handler.Finished(first, 0, nil, nil)
	}
}

// learn takes a ledger's terms. One that is new is first given those of the last.
func (n *Name) learn(state *Call) {
	if state.Ledger != n.ledger && n.ledger != 0 {
		var repeats []*request
		repeat := func(v Verb, listener string, s subject.Subject) {
			repeats = append(repeats, &request{verb: v, quiet: true, Call: Call{ID: uint64(n.client.link.NewTicket()), Name: n.Name, Peer: listener, Subject: s}})
		}
		for _, a := range n.terms.Agreements {
			if s, err := subject.Parse(a.Subject); err == nil {
				repeat(Add, a.Listener, s)
			}
		}
		for _, listener := range n.terms.Disallowed {
			repeat(Disallow, listener, nil)
		}
		n.pending = append(repeats, n.pending...)
		for _, r := range repeats {
			n.write(r)
		}
	}
	n.ledger, n.terms = state.Ledger, Terms{}
	_ = rvmsg.Unmarshal(state.Data, &n.terms, nil) // with no ledger there is no data
}

func (n *Name) add(r *request) {
	if n.pending = append(n.pending, r); n.Durable && !n.MayMove && r.verb != Review && r.verb != Close {
		n.client.link.Stay()
	}
	n.write(r)
}

func (n *Name) write(r *request) {
	if !n.open || r.written {
		return
	}
	if r.verb == Send {
		if r.Seqno = n.lasts[string(r.Subject)]; r.Again && r.Ledger != n.ledger {
			r.Ledger = 0
		}
	}
	r.written = true
	n.client.call(r.verb, &r.Call)
}

func (n *Name) disconnected() {
	n.open, n.opening = false, 0
	for _, r := range n.pending {
		if r.written && r.verb == Send && !r.Again {
			r.Again, r.Ledger = true, n.ledger
		}
		r.written = false
	}
}

func (n *Name) take(id uint64) *request {
	i := slices.IndexFunc(n.pending, func(r *request) bool { return r.ID == id })
	if i < 0 {
		return nil
	}
	r := n.pending[i]
	if i == 0 {
		n.pending[0], n.pending = nil, n.pending[1:]
	} else {
		n.pending = slices.Delete(n.pending, i, i+1)
	}
	if r.verb == Send {
		n.sends, n.sendBytes = n.sends-1, n.sendBytes-len(r.Data)
	}
	return r
}

func (n *Name) finished(r *request, answer *Call, err error) {
	if r.verb == Send && err == nil && !r.Subject.IsInbox() && n.lasts[string(r.Subject)] < answer.Seqno {
		if len(n.lasts) >= keptSubjects {
			clear(n.lasts)
		}
		n.lasts[string(r.Subject)] = answer.Seqno
	}
	if !r.quiet {
		n.client.handler.Finished(link.Ticket(r.ID), answer.Seqno, answer.Data, err)
	}
}

func (n *Name) end(err error) {
	c, pending, first := n.client, n.pending, n.first
	c.names = slices.DeleteFunc(c.names, func(other *Name) bool { return other == n })
	n.err, n.open, n.pending, n.sends, n.sendBytes, n.first = err, false, nil, 0, 0, 0
	for _, r := range pending {
		n.finished(r, new(Call), err)
	}
	if first != 0 {
		c.handler.Finished(first, 0, nil, err)
	} else if err != ErrClosed { //nolint:errorlint // Only Close passes it bare.
		c.handler.Lost(n, err)
	}
}

// Close gives the name up, and fails what is pending. Agreements stay. A barrier
// after it shows that the daemon has the confirmations.
func (n *Name) Close() {
	if n.err == nil {
		n.client.call(Close, &Call{Name: n.Name})
		n.end(ErrClosed)
	}
}

// Pending counts the sends that await acceptance.
func (n *Name) Pending() int { return n.sends }

// HasRoom says whether the window allows another Send.
func (n *Name) HasRoom() bool { return n.sends < Window && n.sendBytes < WindowBytes }

// Send queues a copy of a message, of which it uses Subject, Reply, Data, Time as
// its limit, and Peer as a listener that is owed it whether registered or not.
// The message is sent again on each connection until its ticket finishes.
func (n *Name) Send(m Call) (link.Ticket, error) {
	if n.err != nil {
		return 0, n.err
	}
	if err := CheckSubject(m.Subject, false); err != nil {
		return 0, err
	}
	if err := n.client.link.Fits(len(m.Data) + len(m.Subject) + len(m.Reply) + len(n.Name) + len(m.Peer) + callRoom); err != nil {
		return 0, err
	}
	own := slices.Concat(m.Subject, m.Data)
	r := &request{verb: Send, Call: Call{
		ID: uint64(n.client.link.NewTicket()), Name: n.Name, Peer: m.Peer,
		Subject: own[:len(m.Subject)], Reply: m.Reply, Data: own[len(m.Subject):], Time: m.Time,
	}}
	n.sends, n.sendBytes = n.sends+1, n.sendBytes+len(r.Data)
	n.add(r)
	return link.Ticket(r.ID), nil
}

// Listen adds a listener. Each message has one confirmation, so a name's
// listeners may not overlap.
func (n *Name) Listen(now link.Time, pattern subject.Subject, owner any) (*Listener, error) {
	if n.err != nil {
		return nil, n.err
	}
	if err := CheckSubject(pattern, true); err != nil {
		return nil, err
	}
	size := len(pattern)
	for _, l := range n.listeners {
		if size += len(l.pattern); subject.Match(l.pattern, pattern) {
			return nil, fmt.Errorf("%q listens to %q already, which overlaps %q", n.Name, l.pattern.String(), pattern.String())
		}
	}
	if size > MaxPatterns {
		return nil, fmt.Errorf("the subjects that one name listens to may come to %d bytes; use a wildcard", MaxPatterns)
	}
	l := &Listener{Owner: owner, id: uint64(n.client.link.NewTicket()), pattern: bytes.Clone(pattern), born: now}
	if n.listeners = append(n.listeners, l); n.open {
		n.register(now, l)
	}
	return l, nil
}

func (n *Name) register(now link.Time, l *Listener) {
	n.client.call(Listen, &Call{ID: l.id, Name: n.Name, Subject: l.pattern, Time: time.Duration(now - l.born)})
}

// Unlisten removes a listener. With cancel, the senders that hear of it end its agreements.
func (n *Name) Unlisten(l *Listener, cancel bool) {
	if n.listeners = slices.DeleteFunc(n.listeners, func(other *Listener) bool { return other == l }); n.open {
		n.client.call(Unlisten, &Call{ID: l.id, Name: n.Name, Cancel: cancel})
	}
}

// Tag returns what confirms the message that is being delivered.
func (n *Name) Tag(message *Call) Tag { return Tag{n.client.epoch, message.Tag} }

// Confirm confirms a delivery. One from an earlier connection is coming again.
func (n *Name) Confirm(t Tag) {
	if n.open && t.epoch == n.client.epoch {
		n.client.call(Confirm, &Call{Name: n.Name, Tag: t.tag})
	}
}

func (n *Name) deliver(m *Call) {
	i := slices.IndexFunc(n.listeners, func(l *Listener) bool { return l.id == m.ID })
	switch {
	case len(m.Data) < rvmsg.HeaderSize: // it follows the advisory of a gap
		n.Confirm(n.Tag(m))
	case i >= 0:
		n.client.handler.Delivered(n, n.listeners[i], m)
	case m.ID == 0:
		n.client.handler.Delivered(n, nil, m)
		n.Confirm(n.Tag(m))
	}
}
