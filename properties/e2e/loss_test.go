//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/rvbus/rvbus/properties/testhost"
)

func TestEverythingArrivesOnceAndInOrderAtFivePercentLoss(t *testing.T) {
	for _, m := range modes {
		t.Run(m.name+", losing whole bursts", func(t *testing.T) {
			crossLossyLAN(t, m, func(*testhost.Host, string) {})
		})
		t.Run(m.name+", losing real packets", func(t *testing.T) {
			crossLossyLAN(t, m, (*testhost.Host).RealPackets)
		})
	}
	t.Run("multicast, without offloads", func(t *testing.T) {
		crossLossyLAN(t, multicast, (*testhost.Host).NoOffloads, "-no-offload")
	})
}

func crossLossyLAN(t *testing.T, m mode, setUp func(h *testhost.Host, device string), flags ...string) {
	hosts := newLAN(t).Hosts(3)
	var losses []testhost.Rule
	for _, h := range hosts {
		setUp(h, "eth0")
		losses = append(losses, h.Lose(5))
	}
	daemons := m.start(t, hosts, flags...)
	listeners, servers, askers := connectAll(daemons), connectAll(daemons), connectAll(daemons)
	sender := daemons[0].connect()
	acquaint(t, listeners...)

	s := newSeries(200_000, 0)
	s.size = func(n int) int {
		switch {
		case n == 123_456:
			return largest
		case n%400 == 399:
			return 100_001 + n/4
		case n < 5000:
			return n // every way in which a message can meet a packet's end
		}
		return n % 300
	}
	tallies := s.listen(listeners...)

	// Each host asks the next while the stream runs.
	start, answered := time.Now(), make(chan error, len(hosts))
	for i, asker := range askers {
		subject := servers[(i+1)%len(servers)].serve()
		go func() { answered <- asker.ask(subject, 200) }()
	}
	check(t, s.send(sender))
	awaitWhole(t, tallies)
	streamed := time.Since(start)
	for range askers {
		check(t, <-answered)
	}

	noAdvisories(t, append(append(listeners, askers...), sender)...)
	for i, loss := range losses {
		lost := loss.Packets()
		t.Logf("%s lost %d packets", hosts[i].Name, lost)
		if lost == 0 {
			t.Errorf("%s lost nothing, so the run shows nothing", hosts[i].Name)
		}
	}
	t.Logf("the stream took %v", streamed)
}
