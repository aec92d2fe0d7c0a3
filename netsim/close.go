package netsim

import (
	"io"
	"time"
)

// lingerTime is how long the real port reads on after Close, so that the reset
// which unread bytes would draw does not destroy the last ones written.
const lingerTime = 2 * time.Second

// Close implements port.Conn.
func (c *Conn) Close() {
	if c.closed {
		return
	}
	c.lingers = !c.gone
	c.peer.read = c.peer.arrived
	c.close(io.EOF)
	c.linger()
}

// linger goes on for as long as the far end keeps taking bytes.
func (c *Conn) linger() {
	before := c.Unsent()
	c.process.world.After(lingerTime, func() {
		if c.Unsent() < before {
			c.linger()
		} else {
			c.lingers = false
		}
	})
}

// abandon is the kernel closing a dead process's connection. As on Linux, bytes
// left unread make that a reset, and lose what still waited for the peer's window.
func (c *Conn) abandon() {
	if c.unread() > 0 {
		c.reject()
	} else {
		c.close(io.EOF)
	}
}

func (c *Conn) reject() {
	c.stream = c.stream[:c.sent]
	c.close(ErrReset)
}

func (c *Conn) close(how error) {
	c.closed = true
	c.process.conns = without(c.process.conns, c)
	if !c.gone {
		c.ending = how
		c.send()
		c.peer.send()
	}
}

// deaf reports whether bytes that come for this end draw a reset.
func (c *Conn) deaf() bool {
	return (c.closed || c.gone) && (!c.lingers || c.process.dead)
}

// bounce is this end's bytes drawing a reset, which follows whatever the far
// end has on the wire.
func (c *Conn) bounce() {
	if c.peer.gone {
		c.abort(ErrReset)
		return
	}
	c.discard()
	c.peer.reject()
}

// abort fails this end, and tells the other nothing.
func (c *Conn) abort(err error) {
	if c.err == nil {
		c.err = err
	}
	c.vanish()
	c.wakeReader()
	c.peer.review()
}

// vanish is the kernel forgetting this end, and all that it had yet to deliver.
func (c *Conn) vanish() {
	c.lingers = false
	c.discard()
	c.forget()
}

func (c *Conn) discard() {
	c.stream, c.sent = c.stream[:c.arrived], c.arrived
	c.segments, c.ending = queue[segment]{}, nil
	c.process.world.agenda.cancel(&c.wire)
	c.wakeWriter()
}

func (c *Conn) forget() {
	m := c.process.machine
	c.gone = true
	m.world.agenda.cancel(&c.watchdog)
	m.conns = without(m.conns, c)
}
