package contract

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/internal/osport"
	"github.com/rvbus/rvbus/netsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only ends a test that has already failed.
const patience = 30 * time.Second

// rig is one machine, real or simulated. A test runs alone: events are handled
// only while it waits, so it reads what they recorded without locking.
type rig struct {
	*testing.T
	port.Host
	// plain is set where the port gives no optional hints or counts.
	plain bool
	// start begins another process with the same data folder.
	start func() (host port.Host, exit func())
	// exit ends the first process.
	exit func()
	// until handles events until done, and reports false if patience ran out.
	until func(done func() bool) bool
	// handle is how an event gets its turn.
	handle func(func())
	// together calls each function from outside every loop, at once if it can.
	together func(...func())
}

// eachWorld runs a test on every implementation.
func eachWorld(t *testing.T, test func(*rig)) {
	t.Parallel()
	t.Run("real", func(t *testing.T) { onSystem(t, false, test) })
	t.Run("portable", func(t *testing.T) { onSystem(t, true, test) })
	for seed := range uint64(4) {
		t.Run("simulated"+strconv.FormatUint(seed, 10), func(t *testing.T) { onSimulation(t, seed, test) })
	}
}

func onSimulation(t *testing.T, seed uint64, test func(*rig)) {
	w := netsim.New(seed)
	m := w.AddMachine("machine", w.AddLAN("lan"))
	w.Services["domain"] = 53
	waiting := false
	r := &rig{T: t}
	r.start = func() (port.Host, func()) {
		p := m.Start("process")
		return p.Host(), p.Kill
	}
	r.until = func(done func() bool) bool {
		waiting = true
		ok, err := w.RunUntil(w.Now()+patience, done)
		waiting = false
		if err != nil {
			t.Fatal(err)
		}
		return ok
	}
	r.handle = func(f func()) {
		if !waiting {
			t.Error("a port posted from inside one of its methods")
		}
		f()
	}
	r.together = func(calls ...func()) {
		for _, call := range calls {
			w.After(0, call)
		}
		r.until(func() bool { return true })
	}
	r.Host, r.exit = r.start()
	test(r)
}

func onSystem(t *testing.T, portable bool, test func(*rig)) {
	var turn sync.Mutex
	aside := func(f func()) {
		turn.Unlock()
		defer turn.Lock()
		f()
	}
	changed := make(chan struct{}, 1)
	folder := filepath.Join(t.TempDir(), "data")
	r := &rig{T: t, plain: portable || runtime.GOOS != "linux"}
	r.start = func() (port.Host, func()) {
		system := osport.New(osport.Options{DataDir: folder, Portable: portable})
		exit := sync.OnceFunc(func() { system.Close() })
		t.Cleanup(exit)
		return system.Host(), func() { aside(exit) }
	}
	r.until = func(done func() bool) bool {
		giveUp := time.After(patience)
		for late := false; !done(); {
			if late {
				return false
			}
			aside(func() {
				select {
				case <-changed:
				case <-giveUp:
					late = true
				}
			})
		}
		return true
	}
	r.handle = func(f func()) {
		if bytes.Contains(debug.Stack(), []byte("testing.tRunner")) {
			t.Error("a port posted from inside one of its methods")
			return
		}
		turn.Lock()
		defer turn.Unlock()
		f()
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	r.together = func(calls ...func()) {
		var all sync.WaitGroup
		for _, call := range calls {
			all.Go(call)
		}
		aside(all.Wait)
	}
	turn.Lock()
	defer turn.Unlock()
	r.Host, r.exit = r.start()
	test(r)
}

// lull gives an event that should not come the time to come.
func (r *rig) lull() {
	r.Helper()
	p := r.probe()
	r.Clock.NewAlarm(p, "ring").Set(r.Clock.Now().Add(10 * time.Millisecond))
	take[string](p)
}

// socketPath is short, as a Unix socket's has to be.
func (r *rig) socketPath() string {
	folder, err := os.MkdirTemp("", "port")
	r.must(err)
	r.Cleanup(func() { _ = os.RemoveAll(folder) })
	return filepath.Join(folder, "s")
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// probe is a sink that keeps events, copying just what the port may reuse.
type probe struct {
	rig    *rig
	events []any
}

func (r *rig) probe() *probe { return &probe{rig: r} }

func (p *probe) Post(event any) {
	p.rig.handle(func() {
		switch e := event.(type) {
		case *port.Accepted:
			p.events = append(p.events, *e)
		case *port.Dialed:
			p.events = append(p.events, *e)
		case *port.Received:
			p.events = append(p.events, *e)
		case *port.Writable:
			p.events = append(p.events, *e)
		case *port.Datagrams:
			for _, d := range e.List {
				p.events = append(p.events, port.Datagram{From: d.From, Data: bytes.Clone(d.Data)})
			}
			if e.Dropped > 0 {
				p.events = append(p.events, dropped(e.Dropped))
			}
		default:
			p.events = append(p.events, event)
		}
	})
}

type dropped int

func is[T any](event any) bool {
	_, ok := event.(T)
	return ok
}

func has[T any](p *probe) bool { return slices.ContainsFunc(p.events, is[T]) }

// take waits for the oldest event of a type, and removes it.
func take[T any](p *probe) T {
	p.rig.Helper()
	if !p.rig.until(func() bool { return has[T](p) }) {
		p.rig.Fatalf("gave up waiting for a %T; have %v", *new(T), p.events)
	}
	i := slices.IndexFunc(p.events, is[T])
	event := p.events[i].(T)
	p.events = slices.Delete(p.events, i, i+1)
	return event
}

func (p *probe) expectSilence(why string) {
	p.rig.Helper()
	if p.rig.lull(); len(p.events) > 0 {
		p.rig.Fatalf("%s, but got %.40v", why, p.events)
	}
}

// pattern returns n bytes in which a shift or a swap shows.
func pattern(n int) []byte {
	p := make([]byte, n)
	for i := range p {
		p[i] = byte(i ^ i>>8 ^ i>>16)
	}
	return p
}
