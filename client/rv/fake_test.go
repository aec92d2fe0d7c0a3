package rv_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// fake is a daemon that a test works by hand, over pipes with no buffer, inside
// a synctest bubble: so the test decides exactly what is read and when, and
// seconds cost nothing.
type fake struct {
	t       *testing.T
	down    atomic.Bool
	clients chan *client
}

// client is a fake's end of one connection, after the handshake.
type client struct {
	net.Conn
	t *testing.T
}

// dialFake returns a transport, its advisories, and the fake's end of it.
func dialFake(t *testing.T, cfg rv.Config) (*rv.Transport, tray, *fake, *client) {
	f, advisories := &fake{t: t, clients: make(chan *client, 10)}, newTray()
	cfg.Dial, cfg.OnAdvisory = f.dial, advisories.put
	bus := dial(t, cfg)
	return bus, advisories, f, next(t, f.clients)
}

func (f *fake) dial(context.Context, string, string) (net.Conn, error) {
	if f.down.Load() {
		return nil, errors.New("connection refused")
	}
	near, far := net.Pipe()
	go func() {
		c := &client{Conn: far, t: f.t}
		c.write(frame.AppendVersion(nil))
		c.read(frame.VersionSize)
		c.write(frame.AppendOptions(nil, frame.Offer))
		c.read(frame.OptionsSize)
		c.write(frame.AppendOptions(nil, frame.Agreed))
		c.frame()
		c.write(frame.Welcome{
			Host: netip.MustParseAddr("127.0.0.1"), Gob: "1", MaxMessage: 1 << 20,
			Capabilities: []frame.Capability{{Name: "sync", Version: 1}, {Name: "ping", Version: 1}},
		}.Append(nil))
		c.frame()
		c.write(frame.AppendConnected(nil))
		c.frame() // the listen on its inboxes
		f.clients <- c
	}()
	return near, nil
}

func (c *client) write(b []byte) bool {
	_, err := c.Write(b)
	return err == nil
}

func (c *client) read(size int) []byte {
	b := make([]byte, size)
	if _, err := io.ReadFull(c, b); err != nil {
		return nil
	}
	return b
}

// frame reads the next frame; at the end it returns the zero Frame.
func (c *client) frame() frame.Frame {
	header := c.read(rvmsg.HeaderSize)
	if header == nil {
		return frame.Frame{}
	}
	f, _ := frame.Parse(append(header, c.read(frame.Length(header)-rvmsg.HeaderSize)...))
	return f
}

func (c *client) want(kind frame.Kind, subj string) frame.Frame {
	c.t.Helper()
	f := c.frame()
	if f.Kind != kind || f.Subject.String() != subj {
		c.t.Fatalf("the daemon read %c %s, want %c %s", f.Kind, f.Subject, kind, subj)
	}
	return f
}

func (c *client) send(subj string, body any) bool {
	data, err := rvmsg.Marshal(body, nil)
	check(c.t, err)
	return c.write(frame.Append(nil, frame.Data, subject.MustParse(subj), "", data))
}

func (c *client) answerSync() {
	c.t.Helper()
	c.send("_RVB.SYNC", c.want(frame.Data, "_RVB.SYNC").Message())
}

// flood sends numbered messages of 1 KiB, in the background, and counts those
// that were taken.
func (c *client) flood(subj string, count int64) (taken *atomic.Int64, done chan struct{}) {
	taken, done = new(atomic.Int64), make(chan struct{})
	go func() {
		defer close(done)
		for n := int64(0); n < count && c.send(subj, numbered{n, make([]byte, 1024)}); n++ {
			taken.Add(1)
		}
	}()
	return taken, done
}

// ping shows life until the connection ends.
func (c *client) ping() {
	done := c.t.Context().Done()
	go func() {
		for c.write(frame.AppendPing(nil)) {
			select {
			case <-time.After(2 * time.Second):
			case <-done:
				return
			}
		}
	}()
}

// listen is for a fake, which must read the frame itself.
func (c *client) listen(bus *rv.Transport, subj string, callback func(*rv.Message)) {
	c.t.Helper()
	_, err := bus.Listen(subj, callback)
	check(c.t, err)
	c.want(frame.Listen, subj)
}

func background(call func() error) chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	return result
}
