package contract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"runtime"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

// end is an attached connection.
type end struct {
	port.Conn
	*probe
}

// connect returns the two ends of a new connection, not yet attached.
func (r *rig) connect(network string) (dialer, accepter port.Conn) {
	r.Helper()
	return r.connectTo(r.Host, network)
}

func (r *rig) connectTo(server port.Host, network string) (dialer, accepter port.Conn) {
	r.Helper()
	address, p := "127.0.0.1:0", r.probe()
	if network == "unix" {
		address = r.socketPath()
	}
	l, err := server.Network.Listen(network, address, p)
	r.must(err)
	defer l.Close()
	if network == "tcp" {
		address = l.Addr().String()
	}
	r.Network.Dial(network, address, p, nil)
	dialed := take[port.Dialed](p)
	r.must(dialed.Err)
	return dialed.Conn, take[port.Accepted](p).Conn
}

func (r *rig) attach(c port.Conn, tag any) end {
	e := end{c, r.probe()}
	c.Attach(e.probe, tag)
	return e
}

// eachPair runs a test on both kinds of connection in every world. The
// second end belongs to a process of its own, which r.exit ends.
func eachPair(t *testing.T, test func(r *rig, a, b end)) {
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			eachWorld(t, func(r *rig) {
				var server port.Host
				server, r.exit = r.start()
				a, b := r.connectTo(server, network)
				test(r, r.attach(a, "a"), r.attach(b, "b"))
			})
		})
	}
}

func (e end) next() port.Received {
	e.rig.Helper()
	e.Next()
	got := take[port.Received](e.probe)
	if (len(got.Data) > 0) == (got.Err != nil) {
		e.rig.Fatalf("received %d bytes and error %v; want one or the other", len(got.Data), got.Err)
	}
	return got
}

func (e end) expect(want []byte) {
	e.rig.Helper()
	var all []byte
	for len(all) < len(want) {
		got := e.next()
		e.rig.must(got.Err)
		all = append(all, got.Data...)
	}
	if !bytes.Equal(all, want) {
		e.rig.Fatalf("read %d bytes, %.20q; want %d, %.20q", len(all), all, len(want), want)
	}
}

// fill writes until the connection refuses bytes and stays full, and returns
// what it took.
func (e end) fill() []byte {
	e.rig.Helper()
	var taken []byte
	for chunk := pattern(100_003); len(taken) < 256<<20; {
		n := e.Write(chunk)
		if taken = append(taken, chunk[:n]...); n == len(chunk) {
			continue
		}
		if e.rig.lull(); !has[port.Writable](e.probe) {
			return taken
		}
		take[port.Writable](e.probe)
	}
	e.rig.Fatal("the connection takes bytes without limit")
	return nil
}

func TestListenerAcceptsEachDial(t *testing.T) {
	eachWorld(t, func(r *rig) {
		server, client := r.probe(), r.probe()
		l, err := r.Network.Listen("tcp", ":0", server)
		r.must(err)
		if !l.Addr().Addr().IsUnspecified() || l.Addr().Port() == 0 {
			r.Errorf(":0 bound %v", l.Addr())
		}
		want := netip.AddrPortFrom(loopback, l.Addr().Port())
		remotes := map[netip.AddrPort]bool{}
		for _, host := range []string{"127.0.0.1", "localhost"} {
			r.Network.Dial("tcp", fmt.Sprintf("%s:%d", host, want.Port()), client, host)
			dialed := take[port.Dialed](client)
			r.must(dialed.Err)
			far, near := dialed.Conn.Remote(), take[port.Accepted](server).Conn.Remote()
			if dialed.Tag != host || !far.Addr().IsLoopback() || far.Port() != want.Port() {
				r.Errorf("dialing %s gave tag %v and remote %v", host, dialed.Tag, far)
			}
			if !near.Addr().IsLoopback() || near.Addr().Is4In6() || remotes[near] {
				r.Errorf("accepted a connection from %v, after %v", near, remotes)
			}
			remotes[near] = true
		}
		client.expectSilence("a dial posts once")
		server.expectSilence("a connection is accepted once")
	})
}

func TestAnAddressHasOneListenerAtATime(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			eachWorld(t, func(r *rig) {
				address, p := "127.0.0.1:0", r.probe()
				if network == "unix" {
					address = r.socketPath()
				}
				l, err := r.Network.Listen(network, address, p)
				r.must(err)
				if network == "tcp" {
					address = l.Addr().String()
				} else if l.Addr().IsValid() {
					r.Errorf("a Unix listener has the address %v", l.Addr())
				}
				if _, err := r.Network.Listen(network, address, p); err == nil {
					r.Error("a second listener got the address")
				}
				l.Close()
				r.Network.Dial(network, address, p, 7)
				if got := take[port.Dialed](p); got.Err == nil || got.Conn != nil || got.Tag != 7 {
					r.Errorf("dialing a closed listener gave %+v", got)
				}
				_, err = r.Network.Listen(network, address, p)
				r.must(err)
			})
		})
	}
}

func TestBadAddressesAreErrors(t *testing.T) {
	eachWorld(t, func(r *rig) {
		p := r.probe()
		for _, address := range []string{"127.0.0.1", "127.0.0.1:65536", unresolvable + ":1"} {
			if _, err := r.Network.Listen("tcp", address, p); err == nil {
				r.Errorf("listened on %q", address)
			}
			r.Network.Dial("tcp", address, p, nil)
			if got := take[port.Dialed](p); got.Err == nil || got.Conn != nil {
				r.Errorf("dialing %q gave %+v", address, got)
			}
		}
	})
}

func TestUnixConnectionHasNoRemoteAddress(t *testing.T) {
	eachWorld(t, func(r *rig) {
		if a, b := r.connect("unix"); a.Remote().IsValid() || b.Remote().IsValid() {
			r.Errorf("the ends have %v and %v", a.Remote(), b.Remote())
		}
	})
}

func TestBytesWaitForAttachAndNext(t *testing.T) {
	eachWorld(t, func(r *rig) {
		dialer, accepter := r.connect("tcp")
		a := r.attach(dialer, "a")
		a.Write([]byte("1"))
		r.lull()
		b := r.attach(accepter, "b")
		b.expectSilence("nothing was asked for")
		if got := b.next(); got.Tag != "b" || string(got.Data) != "1" {
			r.Errorf("got %+v", got)
		}
		a.Write([]byte("2"))
		b.expectSilence("one Next has one answer")
		b.expect([]byte("2"))
		b.Next()
		b.expectSilence("nothing more was written")
	})
}

func TestWriteDoesNotKeepTheCallersBytes(t *testing.T) {
	eachPair(t, func(_ *rig, a, b end) {
		p := []byte("there")
		a.Write(p)
		copy(p, "back!")
		b.Write(p)
		clear(p)
		b.expect([]byte("there"))
		a.expect([]byte("back!"))
	})
}

func TestReceivedBytesLastUntilNextAndOutliveClose(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		a.Write([]byte("kept"))
		kept := b.next().Data
		want := string(kept)
		a.Write(pattern(50_000))
		r.lull()
		b.Close()
		// A buffer that went back to a pool would be used again here.
		for range 4 {
			c, d := r.connect("tcp")
			r.attach(c, nil).Write([]byte("overwritten"))
			r.attach(d, nil).expect([]byte("overwritten"))
		}
		if string(kept) != want {
			r.Errorf("%q became %q", want, kept)
		}
	})
}

func TestReaderPushesBackAndWriterIsToldOfRoom(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		taken := a.fill()
		if unsent := a.Unsent(); unsent < 0 || unsent > len(taken) || unsent == 0 && runtime.GOOS == "linux" {
			r.Errorf("%d of %d bytes are unsent on a full connection", unsent, len(taken))
		}
		b.expect(taken)
		if got := take[port.Writable](a.probe); got.Tag != "a" {
			r.Errorf("got %+v", got)
		}
		for tries := 0; a.Unsent() != 0; tries++ {
			if r.lull(); tries == 1000 {
				r.Fatalf("%d bytes are unsent after all were read", a.Unsent())
			}
		}
		a.Write([]byte("more"))
		b.expect([]byte("more"))
		a.expectSilence("one short write earns one Writable")
	})
}

func TestMoreIsSetOnlyWhileBytesWait(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		a.Write([]byte("x"))
		if b.next().More {
			r.Error("More is set on the only byte")
		}
		more := false
		for left := len(a.fill()); left > 0; {
			got := b.next()
			r.must(got.Err)
			more, left = more || got.More, left-len(got.Data)
		}
		if !more && !r.plain {
			r.Error("More was never set while a full connection drained")
		}
	})
}

func TestCloseSendsWhatWriteTookAndThenEOF(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		taken := a.fill()
		a.Close()
		b.expect(taken)
		if got := b.next(); !errors.Is(got.Err, io.EOF) || got.Tag != "b" {
			r.Errorf("after the last byte came %+v", got)
		}
	})
}

func TestCloseWithBytesUnreadStillSendsWhatWriteTook(t *testing.T) {
	eachPair(t, func(_ *rig, a, b end) {
		b.Write([]byte("never read"))
		taken := a.fill()
		a.Close()
		b.Write([]byte("nor this"))
		b.expect(taken)
	})
}

func TestAtMostOneEventFollowsClose(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		a.Next()
		b.Write([]byte("late"))
		a.Close()
		b.Write([]byte("later"))
		if r.lull(); len(a.events) > 1 {
			r.Errorf("after Close came %v", a.events)
		}
	})
}

func TestFailedConnectionTakesEverythingAndFailsItsReaderLast(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		b.Write([]byte("last words"))
		a.fill()
		r.exit()
		take[port.Writable](a.probe)
		big := make([]byte, 16<<20)
		for tries := 0; a.Write(big) != len(big); tries++ {
			if take[port.Writable](a.probe); tries == 100 {
				r.Fatal("the failed connection goes on refusing bytes")
			}
		}
		a.expect([]byte("last words"))
		if got := a.next(); got.Err == nil {
			r.Errorf("after the last byte came %+v", got)
		}
	})
}

func TestConnectionMovesToAnotherSink(t *testing.T) {
	eachPair(t, func(r *rig, a, b end) {
		a.Write([]byte("1"))
		b.expect([]byte("1"))
		a.Write([]byte("2"))
		moved := r.attach(b.Conn, "moved")
		if got := moved.next(); got.Tag != "moved" || string(got.Data) != "2" {
			r.Errorf("the new sink got %+v", got)
		}
		a.expect(moved.fill())
		if got := take[port.Writable](moved.probe); got.Tag != "moved" {
			r.Errorf("the new sink got %+v", got)
		}
		b.expectSilence("the old sink has given the connection up")
	})
}
