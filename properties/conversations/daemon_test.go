package conversations

import (
	"log/slog"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/daemon"
	"github.com/rvbus/rvbus/actors/loop"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/internal/osport"
)

var actors = sync.OnceValue(loop.NewSystem)

// startDaemon returns the address of a fresh daemon, and its clock.
func startDaemon(t *testing.T) (string, *skippingClock) {
	t.Helper()
	system := osport.New(osport.Options{DataDir: t.TempDir()})
	t.Cleanup(func() { system.Close() })
	host := system.Host()
	clock := &skippingClock{Clock: host.Clock}
	host.Clock, host.Network = clock, privateNetwork{host.Network}

	cfg := daemon.Defaults()
	cfg.Listen = []daemon.Endpoint{{Network: "tcp", Address: "127.0.0.1:0"}}
	d, err := daemon.Start(actors(), host, slog.New(slog.NewTextHandler(t.Output(), nil)), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stopped := make(chan struct{})
		d.Shutdown(func() { close(stopped) })
		clock.skip(time.Minute) // past any wait for peers, of which there are none
		<-stopped
		if panics := d.Counters()["daemon.panics"]; panics > 0 {
			t.Errorf("the daemon panicked %d times", panics)
		}
	})
	return d.Addrs()[0].String(), clock
}

// privateNetwork keeps the recordings' fixed service, 7500, away from any real
// daemon on this machine: its sockets take a free port, and send nothing.
type privateNetwork struct{ port.Network }

func (n privateNetwork) Open(spec port.SocketSpec, sink port.Sink) (port.Socket, error) {
	socket, err := n.Network.Open(port.SocketSpec{Bind: netip.MustParseAddrPort("127.0.0.1:0"), Buffer: spec.Buffer}, sink)
	if err != nil {
		return nil, err
	}
	return mute{socket}, nil
}

type mute struct{ port.Socket }

func (mute) Send(_ netip.AddrPort, data []byte, size int) (int, error) {
	return (len(data) + size - 1) / size, nil
}

// skippingClock is the real clock plus the recording's pauses, so that nobody
// waits 90 s for a status message.
type skippingClock struct {
	port.Clock
	mu      sync.Mutex
	skipped time.Duration
	alarms  []*skippingAlarm
}

func (c *skippingClock) Now() port.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Clock.Now().Add(c.skipped)
}

func (c *skippingClock) NewAlarm(sink port.Sink, event any) port.Alarm {
	c.mu.Lock()
	defer c.mu.Unlock()
	alarm := &skippingAlarm{clock: c, real: c.Clock.NewAlarm(sink, event), at: port.Never}
	c.alarms = append(c.alarms, alarm)
	return alarm
}

func (c *skippingClock) skip(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.Clock.Now().Add(c.skipped)
	c.skipped += d
	for _, alarm := range c.alarms {
		if alarm.at > now {
			alarm.arm()
		}
	}
}

type skippingAlarm struct {
	clock *skippingClock
	real  port.Alarm
	at    port.Time
}

func (a *skippingAlarm) Set(at port.Time) {
	a.clock.mu.Lock()
	defer a.clock.mu.Unlock()
	a.at = at
	a.arm()
}

func (a *skippingAlarm) arm() {
	if a.at == port.Never {
		a.real.Set(port.Never)
		return
	}
	a.real.Set(a.at.Add(-a.clock.skipped))
}
