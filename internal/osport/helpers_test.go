package osport

import (
	"bytes"
	"net"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/actors/port"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only ends a test that has already failed.
const patience = 30 * time.Second

type sinkFunc func(event any)

func (f sinkFunc) Post(event any) { f(event) }

type taskFunc struct{ step func(message any) }

func (t *taskFunc) Step(message any) { t.step(message) }

// mailbox keeps copies of events for a test to wait on.
type mailbox chan any

func newMailbox() mailbox { return make(mailbox, 1<<14) }

func (m mailbox) Post(event any) {
	switch e := event.(type) {
	case *port.Received:
		m <- port.Received{Tag: e.Tag, Data: bytes.Clone(e.Data), More: e.More, Err: e.Err}
	case *port.Datagrams:
		for _, d := range e.List {
			m <- port.Datagram{From: d.From, Data: bytes.Clone(d.Data)}
		}
	default:
		m <- event
	}
}

func await[T any](t testing.TB, events <-chan any) T {
	t.Helper()
	select {
	case event := <-events:
		value, ok := event.(T)
		if !ok {
			t.Fatalf("got event %#v, want a %T", event, value)
		}
		return value
	case <-time.After(patience):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

func newSystem(t testing.TB, options Options) *System {
	s := New(options)
	t.Cleanup(s.Close)
	return s
}

func onBothPaths(t *testing.T, test func(*testing.T, *System)) {
	t.Run("tuned", func(t *testing.T) { test(t, newSystem(t, Options{})) })
	t.Run("portable", func(t *testing.T) { test(t, newSystem(t, Options{Portable: true})) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect returns the two ends of a TCP connection over loopback.
func connect(t testing.TB, s *System) (port.Conn, *net.TCPConn) {
	accepted := newMailbox()
	listener := must(s.Host().Network.Listen("tcp", "127.0.0.1:0", accepted))
	defer listener.Close()
	far := must(net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(listener.Addr())))
	t.Cleanup(func() { _ = far.Close() })
	_ = far.SetDeadline(time.Now().Add(patience))
	return await[*port.Accepted](t, accepted).Conn, far
}

func pattern(size int) []byte {
	p := make([]byte, size)
	for i := range p {
		p[i] = byte(i % 251)
	}
	return p
}

// allocationsCount is false under the race detector, where sync.Pool drops at random.
func allocationsCount() bool {
	info, _ := debug.ReadBuildInfo()
	return !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
