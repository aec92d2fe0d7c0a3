//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
)

func TestProgramsOutliveTheirDaemons(t *testing.T) {
	t.Parallel()
	for _, m := range modes {
		for how, end := range map[string]func(*testhost.Process){"killed": (*testhost.Process).Kill, "stopped": (*testhost.Process).Stop} {
			t.Run(m.name+", "+how, func(t *testing.T) {
				t.Parallel()
				hosts := newLAN(t).Hosts(2)
				daemons := m.start(t, hosts)
				apps := connectAll(daemons)
				converse(t, apps[0], apps[1])
				// All three are made before the restarts, and used only after them.
				s, subject := newSeries(1000, 500), apps[1].serve()
				tallies := s.listen(apps...)
				tool := rvTool(t, hosts[1], "listen", "AFTER")
				tool.Await("Listening")

				for i, d := range daemons {
					end(d.Process)
					apps[i].awaitAdvisory("RVD.DISCONNECTED")
					d.start()
					apps[i].awaitAdvisory("RVD.CONNECTED")
					if err := apps[i].Flush(t.Context()); !errors.Is(err, rv.ErrUnconfirmed) {
						check(t, err)
					}
					acquaint(t, apps...)
				}

				check(t, s.send(apps[0]))
				awaitWhole(t, tallies)
				check(t, apps[0].ask(subject, 20))
				eventually(t, "rv listen to hear again", func() bool {
					check(t, apps[0].Send("AFTER", nil))
					return strings.Contains(tool.Output(), "subject=AFTER")
				})
			})
		}
	}
}

func TestAFrozenOrCutOffHostCatchesUp(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func([]*daemon) (heal func()){
		"frozen": func(d []*daemon) func() {
			d[2].Freeze()
			return d[2].Thaw
		},
		"cut off": func(d []*daemon) func() {
			return testhost.Partition([]*testhost.Host{d[0].host, d[1].host}, []*testhost.Host{d[2].host})
		},
	} {
		t.Run(name, func(t *testing.T) {
			daemons := multicast.start(t, newLAN(t).Hosts(3))
			apps := connectAll(daemons)
			acquaint(t, apps...)
			// This is more than any window or socket holds, so the sender has to
			// go on without the third host.
			s := newSeries(40_000, 1000)
			tallies := s.listen(apps[1], apps[2])
			heal := fault(daemons)
			check(t, s.send(apps[0]))
			awaitWhole(t, tallies[:1])
			daemons[0].Await(`laggard.*` + daemons[2].host.Addr.String())
			heal()
			awaitWhole(t, tallies[1:])
		})
	}
}

func TestADaemonStartedBeforeItsInterfaceNeedsNoRestart(t *testing.T) {
	t.Parallel()
	for _, m := range []mode{multicast, broadcast} {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			lan := newLAN(t)
			late := testhost.New(t, "late")
			daemons := m.start(t, []*testhost.Host{lan.Host("a"), late})
			// A client may be refused for now, or kept waiting for the interface.
			early, err := daemons[1].tryConnect("")
			if !errors.Is(err, rv.ErrRefused) {
				check(t, err)
			}
			lan.Attach(late, "eth0")
			late.IP("route add default dev eth0")
			if err != nil {
				early = daemons[1].connect()
			}
			converse(t, daemons[0].connect(), early)
		})
	}
}

func TestClientsCarryOnWhenAnInterfaceChanges(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*testhost.LAN, *testhost.Host){
		"new address": func(_ *testhost.LAN, h *testhost.Host) {
			h.IP("address flush dev eth0", "address add 10.0.0.99/24 broadcast + dev eth0")
		},
		"down and up": func(_ *testhost.LAN, h *testhost.Host) {
			h.IP("link set dev eth0 down", "link set dev eth0 up")
		},
		"replaced": func(lan *testhost.LAN, h *testhost.Host) {
			h.IP("link delete dev eth0")
			lan.Attach(h, "eth0")
		},
	} {
		for _, m := range []mode{multicast, broadcast} {
			t.Run(m.name+", "+name, func(t *testing.T) {
				t.Parallel()
				lan := newLAN(t)
				hosts := lan.Hosts(2)
				apps := connectAll(m.start(t, hosts))
				converse(t, apps[0], apps[1])
				change(lan, hosts[1])
				hosts[1].IP("route replace default dev eth0")
				converse(t, apps[0], apps[1])
			})
		}
	}
}
