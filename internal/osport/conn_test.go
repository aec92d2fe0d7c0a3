package osport

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

// writeAll writes as an actor does: what fits, and the rest when told.
func writeAll(t *testing.T, c port.Conn, events mailbox, data []byte) (waits int) {
	for {
		if data = data[c.Write(data):]; len(data) == 0 {
			return waits
		}
		await[*port.Writable](t, events)
		waits++
	}
}

func TestCloseDeliversEverythingDespiteUnreadInput(t *testing.T) {
	onBothPaths(t, func(t *testing.T, s *System) {
		c, far := connect(t, s)
		events, result := newMailbox(), newMailbox()
		c.Attach(events, nil)
		must(far.Write([]byte("never read")))
		data := pattern(16 << 20)
		taken := c.Write(data)
		if taken == len(data) || c.Unsent() == 0 {
			t.Fatalf("took %d bytes with %d unsent, though nobody reads", taken, c.Unsent())
		}
		go func() {
			got, err := io.ReadAll(far)
			result.Post(port.Dialed{Tag: got, Err: errors.Join(err, far.Close())})
		}()
		await[*port.Writable](t, events)
		writeAll(t, c, events, data[taken:])
		c.Close()
		if got := await[port.Dialed](t, result); got.Err != nil || !bytes.Equal(got.Tag.([]byte), data) {
			t.Errorf("the far end read %d of %d bytes, then %v", len(got.Tag.([]byte)), len(data), got.Err)
		}
	})
}

func TestResetFoundByWriteReachesTheReader(t *testing.T) {
	c, far := connect(t, newSystem(t, Options{}))
	events := newMailbox()
	c.Attach(events, nil)
	_, _ = far.SetLinger(0), far.Close()
	writeAll(t, c, events, make([]byte, 32<<20))
	c.Next()
	if got := await[port.Received](t, events); got.Err == nil || errors.Is(got.Err, io.EOF) {
		t.Errorf("read %v, want the reset", got.Err)
	}
}

func TestMoreIsFalseForAnExactFit(t *testing.T) {
	c, far := connect(t, newSystem(t, Options{}))
	events := newMailbox()
	c.Attach(events, nil)
	must(far.Write(make([]byte, readSizes[0])))
	for left := readSizes[0]; left > 0; {
		c.Next()
		got := await[port.Received](t, events)
		if left -= len(got.Data); left == 0 && got.More {
			t.Error("More is set with nothing waiting")
		}
	}
}

func TestWrapServesAnyConn(t *testing.T) {
	near, far := net.Pipe()
	defer far.Close()
	c, events := newSystem(t, Options{}).Wrap(near), newMailbox()
	c.Attach(events, "tag")
	c.Next()
	must(far.Write([]byte("ping")))
	if got := await[port.Received](t, events); string(got.Data) != "ping" || got.Tag != "tag" {
		t.Errorf("received %+v", got)
	}
	data := pattern(2 * writeBufferSize)
	taken := c.Write(data) // a pipe has no buffer, so this would block if it waited
	c.Close()
	if got := must(io.ReadAll(far)); taken != writeBufferSize || !bytes.Equal(got, data[:taken]) {
		t.Errorf("took %d bytes and delivered %d, want %d", taken, len(got), writeBufferSize)
	}
}

func echo(c port.Conn) {
	c.Attach(sinkFunc(func(event any) {
		if got, ok := event.(*port.Received); ok && got.Err == nil {
			c.Write(got.Data)
			c.Unsent()
			c.Next()
		}
	}), nil)
	c.Next()
}

func TestEchoAllocatesNothing(t *testing.T) {
	c, far := connect(t, newSystem(t, Options{}))
	echo(c)
	ping, pong := pattern(64), make([]byte, 64)
	n := testing.AllocsPerRun(500, func() {
		must(far.Write(ping))
		must(io.ReadFull(far, pong))
	})
	if !bytes.Equal(ping, pong) || n != 0 && allocationsCount() {
		t.Errorf("echoed %x with %v allocations a round", pong, n)
	}
}

func TestIdleConnectionsHoldNoBuffers(t *testing.T) {
	const count = 100
	heap := func() int {
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	s, burst, before := newSystem(t, Options{}), pattern(40<<10), heap()
	for range count {
		c, far := connect(t, s)
		must(far.Write(burst))
		echo(c)
		must(io.ReadFull(far, burst))
	}
	if each := (heap() - before) / count; each > 8<<10 {
		t.Errorf("an idle connection holds %d bytes", each)
	}
}

func TestUnixSocketFiles(t *testing.T) {
	network := newSystem(t, Options{}).Host().Network
	t.Chdir(t.TempDir()) // socket paths are short
	listen := func(path string) error {
		_, err := network.Listen("unix", path, sinkFunc(func(e any) { e.(*port.Accepted).Conn.Close() }))
		return err
	}

	crashed := must(net.ListenUnix("unix", &net.UnixAddr{Name: "bus"}))
	crashed.SetUnlinkOnClose(false)
	_ = crashed.Close()
	if err := listen("bus"); err != nil {
		t.Errorf("a stale socket was not replaced: %v", err)
	}
	if err := listen("bus"); err == nil {
		t.Error("a live socket was replaced")
	}

	notes := filepath.Join(".", "notes")
	if err := os.WriteFile(notes, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := listen(notes); err == nil || !strings.Contains(err.Error(), "not a socket") || string(must(os.ReadFile(notes))) != "kept" {
		t.Errorf("listening on an ordinary file: %v", err)
	}
}

// TestMain finds any goroutine that this leaves.
func TestCloseEndsEverything(t *testing.T) {
	onBothPaths(t, func(t *testing.T, s *System) {
		c, far := connect(t, s)
		events := newMailbox()
		c.Attach(events, nil)
		c.Next()
		c.Write(make([]byte, 32<<20))
		host := s.Host()
		listener := must(host.Network.Listen("tcp", "127.0.0.1:0", events))
		must(host.Network.Open(port.SocketSpec{Bind: loopback}, events))
		s.Close()

		if _, err := io.Copy(io.Discard, far); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("the connection is still open")
		}
		if _, err := host.Network.Listen("tcp", listener.Addr().String(), events); !errors.Is(err, net.ErrClosed) {
			t.Errorf("listening again: %v, want %v", err, net.ErrClosed)
		}
	})
}
