//go:build linux && e2e

package osport

import (
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rvbus/rvbus/actors/port"
)

// die makes the far end look like a host without power: its kernel drops every
// packet for the connection, and so answers none.
func die(t *testing.T, far *net.TCPConn) {
	var err error
	err = errors.Join(far.SetKeepAlive(false), must(far.SyscallConn()).Control(func(fd uintptr) {
		err = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER,
			&unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}})
	}), err)
	if err != nil {
		t.Fatal(err)
	}
}

// This takes a quarter of a minute, so its cases share the wait.
func TestDeadHostIsEndedAndFrozenProcessIsNot(t *testing.T) {
	s, ended := newSystem(t, Options{}), newMailbox()
	open := func(name string) (port.Conn, *net.TCPConn) {
		c, far := connect(t, s)
		c.Attach(sinkFunc(func(event any) {
			if _, ok := event.(*port.Received); ok {
				ended.Post(event)
			}
		}), name)
		c.Next()
		return c, far
	}

	frozen, thawed := open("frozen")
	taken := frozen.Write(make([]byte, 32<<20))
	time.Sleep(3 * time.Second) // so that it has been silent for longer than the others

	_, far := open("dead and quiet")
	die(t, far)
	written, far := open("dead and written to")
	die(t, far)
	written.Write([]byte("anyone there?"))

	start := time.Now()
	for range 2 {
		got := await[port.Received](t, ended)
		if got.Tag == "frozen" || got.Err == nil || errors.Is(got.Err, io.EOF) || time.Since(start) < 10*time.Second {
			t.Errorf("%s: ended after %v with %v", got.Tag, time.Since(start), got.Err)
		}
		t.Logf("%s: ended after %v with %v", got.Tag, time.Since(start), got.Err)
	}

	_ = thawed.SetDeadline(time.Now().Add(patience))
	if n, err := io.CopyN(io.Discard, thawed, int64(taken)); err != nil || len(ended) > 0 {
		t.Errorf("the frozen process read %d of %d bytes on waking: %v", n, taken, err)
	}
}
