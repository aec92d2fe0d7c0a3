package rv_test

import (
	"context"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is how long a test waits for what must happen.
const patience = time.Minute

const (
	disconnected = "_RV.WARN.SYSTEM.RVD.DISCONNECTED"
	connected    = "_RV.INFO.SYSTEM.RVD.CONNECTED"
	slowConsumer = "_RV.ERROR.SYSTEM.CLIENT.SLOWCONSUMER"
)

type numbered struct {
	N   int64  `rv:"n"`
	Pad []byte `rv:"pad,omitempty"`
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func dial(t testing.TB, cfg rv.Config) *rv.Transport {
	t.Helper()
	bus, err := rv.Dial(bounded(t), cfg)
	check(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return bus
}

// listen returns once the daemon has the listener.
func listen(t testing.TB, bus *rv.Transport, subject string, callback func(*rv.Message)) *rv.Listener {
	t.Helper()
	l, err := bus.Listen(subject, callback)
	check(t, err)
	check(t, bus.Flush(bounded(t)))
	return l
}

// tray collects messages.
type tray chan *rv.Message

func newTray() tray { return make(tray, 10000) }

func (c tray) put(m *rv.Message) { c <- m }

func collect(t testing.TB, bus *rv.Transport, subject string) tray {
	t.Helper()
	c := newTray()
	listen(t, bus, subject, c.put)
	return c
}

func next[T any](t testing.TB, c chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return v
}

// want checks the subjects of the next messages, and returns the last.
func (c tray) want(t testing.TB, subjects ...string) (m *rv.Message) {
	t.Helper()
	for _, subject := range subjects {
		if m = next(t, c); m.Subject() != subject {
			t.Fatalf("got %s %v, want %s", m.Subject(), m, subject)
		}
	}
	return m
}

// number returns a numeric field, or -1.
func number(m *rv.Message, name string) int64 {
	n, err := m.Int64(name)
	if err != nil {
		return -1
	}
	return n
}

// sized returns a message of exactly that many bytes.
func sized(size int) rvmsg.View {
	for n := max(size-17, 0); ; n++ {
		b := rvmsg.NewBuilder(nil)
		b.Opaque("", make([]byte, n))
		if msg := b.Bytes(); len(msg) >= size {
			return msg
		}
	}
}
