package certified

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Handler hears from a Client, during calls on the Client or its link. It may
// make further calls. Bytes are valid only until it returns.
type Handler interface {
	// Finished ends the call that returned the ticket. A send has its number,
	// and a request about a ledger may have data.
	Finished(ticket link.Ticket, seqno uint64, data rvmsg.View, err error)
	// Delivered gives a listener a message, or with no listener a name a reply.
	Delivered(n *Name, to *Listener, message *Call)
	// Lost says that a name that was open is no longer this client's.
	Lost(n *Name, err error)
}

// Client is one link's certified state. It is not safe for concurrent use.
type Client struct {
	link    *link.Link
	handler Handler
	names   []*Name
	// requests has the calls about ledgers whose names it does not have.
	requests []*request
	// epoch counts the connections. A delivery's tag is good only on its own.
	epoch   uint64
	scratch []byte
}

// request is a call that awaits its answer.
type request struct {
	verb Verb
	Call
	// written says that it is on the present connection, and quiet that the
	// program did not ask for it.
	written, quiet bool
}

// Attach gives a link a Client.
func Attach(l *link.Link, handler Handler) *Client {
	c := &Client{link: l, handler: handler, epoch: 1}
	l.Attach(c)
	return c
}

func (c *Client) call(v Verb, call *Call) {
	c.scratch = call.Append(c.scratch[:0])
	if c.link.Call(v.Subject(), c.scratch); cap(c.scratch) > WindowBytes {
		c.scratch = nil
	}
}

// unsupported is an error if the link has a daemon that lacks these calls.
func (c *Client) unsupported() error {
	if c.link.IsUp() && c.link.Offers(Capability.Name) == 0 {
		return fmt.Errorf("%w: it needs an rvbus daemon, and this one does not offer it", ErrUnsupported)
	}
	return nil
}

func (c *Client) name(text string) *Name {
	if i := slices.IndexFunc(c.names, func(n *Name) bool { return n.Name == text }); i >= 0 {
		return c.names[i]
	}
	return nil
}

// Ask makes a call about the ledger that has call.Name, and keeps it until it is
// answered. It keeps its place among the sends of that name, if the client has it.
func (c *Client) Ask(v Verb, call Call) (link.Ticket, error) {
	if err := c.unsupported(); err != nil {
		return 0, err
	}
	call.ID = uint64(c.link.NewTicket())
	r := &request{verb: v, Call: call}
	if n := c.name(call.Name); n != nil {
		n.add(r)
	} else {
		c.requests = append(c.requests, r)
		c.call(v, &r.Call)
	}
	return link.Ticket(call.ID), nil
}

// Abandon withdraws a call that nobody waits for. The daemon may have it already.
func (c *Client) Abandon(ticket link.Ticket) {
	c.requests = slices.DeleteFunc(c.requests, func(r *request) bool { return r.ID == uint64(ticket) })
	for _, n := range c.names {
		n.take(uint64(ticket))
	}
}

// Connected implements link.Extension.
func (c *Client) Connected(now link.Time) {
	c.epoch++
	err := c.unsupported()
	for _, n := range slices.Clone(c.names) {
		if err != nil {
			n.end(err)
		} else {
			n.claim(now)
		}
	}
	for _, r := range slices.Clone(c.requests) {
		if err != nil {
			c.finish(&Call{ID: r.ID}, err)
		} else {
			c.call(r.verb, &r.Call)
		}
	}
}

// Disconnected implements link.Extension.
func (c *Client) Disconnected(link.Time) {
	for _, n := range slices.Clone(c.names) {
		n.disconnected()
	}
}

// Answer implements link.Extension.
func (c *Client) Answer(now link.Time, s subject.Subject, data rvmsg.View) {
	verb := VerbOf(s)
	if verb == nil {
		return
	}
	call := Parse(data)
	n := c.name(call.Name)
	switch v := Verb(verb); {
	case v == Accepted:
		for pairs := call.Data; len(pairs) >= 16; pairs = pairs[16:] {
			c.finish(&Call{ID: binary.BigEndian.Uint64(pairs), Seqno: binary.BigEndian.Uint64(pairs[8:])}, nil)
		}
	case v == Done:
		if i := slices.IndexFunc(c.names, func(n *Name) bool { return n.opening == call.ID }); i >= 0 {
			c.names[i].opened(now, call.Err())
		} else {
			c.finish(&call, call.Err())
		}
	case n == nil:
	case v == Deliver:
		n.deliver(&call)
	case v == State:
		n.learn(&call)
	case v == Ping:
		c.call(Pong, &Call{Name: n.Name})
	case v == Evicted:
		n.end(fmt.Errorf("%w: another client took %q while this one did not answer", ErrNameInUse, n.Name))
	}
}

func (c *Client) finish(answer *Call, err error) {
	for _, n := range c.names {
		if r := n.take(answer.ID); r != nil {
			n.finished(r, answer, err)
			return
		}
	}
	if i := slices.IndexFunc(c.requests, func(r *request) bool { return r.ID == answer.ID }); i >= 0 {
		c.requests = slices.Delete(c.requests, i, i+1)
		c.handler.Finished(link.Ticket(answer.ID), 0, answer.Data, err)
	}
}
