//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
)

// contains fails unless the text names each of the words.
func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not mention %q", text, word)
		}
	}
}

// refusal returns the reason for which the daemon turns a client away.
func (d *daemon) refusal(network string) string {
	d.t.Helper()
	_, err := d.tryConnect(network)
	if !errors.Is(err, rv.ErrRefused) {
		d.t.Fatalf("connecting to network %q gave %v, want a refusal", network, err)
	}
	return err.Error()
}

func TestGroupsThatShareAPortStayApart(t *testing.T) {
	t.Parallel()
	hosts := newLAN(t).Hosts(2)
	var tallies []*tally
	var senders []func() error
	var bystanders []*net.UDPConn
	for i, group := range []string{"239.1.1.1", "239.2.2.2"} {
		// Another program's membership makes Linux hand both groups to every
		// socket on the port.
		check(t, hosts[1].Do(func() error {
			conn, err := net.ListenMulticastUDP("udp4", nil, &net.UDPAddr{IP: net.ParseIP(group), Port: 7500})
			bystanders = append(bystanders, conn)
			return err
		}))
		defer bystanders[i].Close()

		flags := []string{"-listen", fmt.Sprint("127.0.0.1:", 7501+i), "-default-network", ";" + group}
		from, to := startDaemon(t, hosts[0], flags...).connect(), startDaemon(t, hosts[1], flags...).connect()
		acquaint(t, from, to)
		s := newSeries(5000, 300)
		s.subject, s.salt = "SAME.SUBJECT", i
		tallies = append(tallies, s.listen(from, to)...)
		senders = append(senders, func() error { return s.sendRange(from, 0, s.count) }, func() error { return s.sendRange(from, s.count, s.count+1) })
	}
	// Both groups send all before either ends, so a crossing comes before an end.
	for _, i := range []int{0, 2, 1, 3} {
		check(t, senders[i]())
	}
	awaitWhole(t, tallies)
	for _, conn := range bystanders {
		check(t, conn.SetDeadline(time.Now().Add(testhost.Patience)))
		_, err := conn.Read(make([]byte, 1))
		check(t, err)
	}
}

func TestAllTrafficUsesTheChosenInterface(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name           string
		network        func(eth1 netip.Addr) string
		chosen, unused string
	}{
		{"none is the default route's", func(netip.Addr) string { return "" }, "eth0", "eth1"},
		{"by name", func(netip.Addr) string { return "eth1;" + group }, "eth1", "eth0"},
		{"by address", func(a netip.Addr) string { return a.String() + ";" + group }, "eth1", "eth0"},
		{"by subnet", func(netip.Addr) string { return "10.1.0.0;" + group }, "eth1", "eth0"},
		{"by subnet, with broadcast", func(netip.Addr) string { return "10.1.0.0" }, "eth1", "eth0"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			office, plant := newLAN(t), testhost.NewLAN(t, "10.1.0.0/24")
			var apps []*app
			var strays, losses []testhost.Rule
			for _, name := range []string{"a", "b"} {
				h := testhost.New(t, name)
				// Made first, the bridge has the lowest index.
				h.IP("link add name docker0 up type bridge", "address add 172.17.0.1/16 dev docker0")
				office.Attach(h, "eth0")
				h.IP("route add default dev eth0")
				eth1 := plant.Attach(h, "eth1")
				h.RealPackets(tc.chosen)
				strays = append(strays, h.Count("iif "+tc.unused+" ip protocol udp"))
				losses = append(losses, h.Lose(5)) // so that there are requests for repair too
				d := startDaemon(t, h, "-default-network", "auto")
				contains(t, d.refusal("eth9;"+group), "eth9", "eth0", "eth1", "docker0")
				apps = append(apps, d.connectTo(tc.network(eth1)))
				d.Await(`interface=` + tc.chosen)
			}
			converse(t, apps[0], apps[1])
			for i := range apps {
				if stray, lost := strays[i].Packets(), losses[i].Packets(); stray > 0 || lost == 0 {
					t.Errorf("%s: %d packets came by %s, and %d were lost; want none and some", apps[i].name, stray, tc.unused, lost)
				}
			}
		})
	}
}

func TestAnInterfacesNameNeedsNoNameServer(t *testing.T) {
	t.Parallel()
	h := newLAN(t).Host("a")
	h.SilentNameServer()
	// A lookup would outlast the handshake.
	startDaemon(t, h, "-handshake-timeout", "3").connectTo("eth0;" + group)
}

func TestDeliveryResumesWhenMulticastReturns(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, reliability string
		mayLose           bool
	}{
		{"within the reliability, nothing is lost", "60", false},
		{"beyond it, any loss is reported", "1", true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			hosts := newLAN(t).Hosts(3)
			apps := connectAll(multicast.start(t, hosts, "-reliability", tc.reliability))
			acquaint(t, apps...)
			s := newSeries(3000, 100)
			tallies := s.listen(apps[1], apps[2])
			check(t, s.sendRange(apps[0], 0, 1000))

			// This is what a snooping switch does when no querier renews a membership.
			cut := hosts[2].Drop("ip daddr 224.0.0.0/4")
			check(t, s.sendRange(apps[0], 1000, 2000))
			time.Sleep(4 * time.Second) // the length of the outage
			if cut.Packets() == 0 {
				t.Fatal("no multicast was cut")
			}
			cut.Remove()

			acquaint(t, apps...)
			check(t, s.sendRange(apps[0], 2000, s.count+1))
			awaitWhole(t, tallies[:1])
			if missed := tallies[1].await(t); missed > 0 && !tc.mayLose {
				t.Errorf("%d messages were lost", missed)
			} else if missed > 0 {
				apps[2].awaitAdvisory("DATALOSS")
			}
			converse(t, apps[0], apps[2])
		})
	}
}

func TestLargeMessagesNeedNoIPFragments(t *testing.T) {
	for _, mtu := range []int{1500, 1400} {
		for _, m := range modes {
			t.Run(fmt.Sprintf("%s, MTU %d", m.name, mtu), func(t *testing.T) {
				hosts := newLAN(t).Hosts(2)
				var fragments []testhost.Rule
				for _, h := range hosts {
					h.SetMTU("eth0", mtu)
					h.RealPackets("eth0")
					fragments = append(fragments, h.Drop("ip frag-off & 0x3fff != 0"))
				}
				apps := connectAll(m.start(t, hosts))
				converse(t, apps[0], apps[1])
				newSeries(10, 1<<20).deliver(t, apps[0], apps[1])
				if n := fragments[0].Packets() + fragments[1].Packets(); n > 0 {
					t.Errorf("%d IP fragments were sent", n)
				}
			})
		}
	}
}

func TestAPacketSizeAboveTheMTUIsRefusedByName(t *testing.T) {
	t.Parallel()
	h := newLAN(t).Host("a")
	h.SetMTU("eth0", 1400)
	contains(t, startDaemon(t, h, "-packet-size", "1472").refusal("eth0;"+group), "1472", "1400", "MTU")
}

func TestABurstSurvivesTheKernelsDefaultSocketBuffer(t *testing.T) {
	hosts := newLAN(t).Hosts(3)
	hosts[0].RealPackets("eth0")
	// The limit belongs to the whole machine, so the daemons ask for no more
	// than a stock kernel would grant.
	apps := connectAll(multicast.start(t, hosts, "-udp-buffer-size", "212992"))
	acquaint(t, apps...)
	newSeries(1, 20_000_000).deliver(t, apps[0], apps[1:]...)
	newSeries(20_000, 1000).deliver(t, apps[0], apps[1:]...)
	noAdvisories(t, apps...)
}

// pods makes three hosts, each on a subnet of its own behind one router, which
// passes neither multicast nor broadcast.
func pods(t *testing.T) []*testhost.Host {
	need(t, noHosts)
	router := testhost.New(t, "router")
	router.Forward()
	var hosts []*testhost.Host
	for i, name := range []string{"a", "b", "c"} {
		lan := testhost.NewLAN(t, fmt.Sprintf("10.%d.0.0/24", i))
		gateway := lan.Attach(router, fmt.Sprint("eth", i))
		h := lan.Host(name)
		h.IP("route replace default via " + gateway.String())
		hosts = append(hosts, h)
	}
	return hosts
}

func TestUnchangedProgramsWorkWithUnicastRoutingAlone(t *testing.T) {
	t.Parallel()
	exchange := func(t *testing.T, hosts []*testhost.Host, flags ...string) {
		run := func(h *testhost.Host, command string, args ...string) *testhost.Process {
			return rvTool(t, h, append(append([]string{command}, flags...), args...)...)
		}
		listeners := []*testhost.Process{run(hosts[1], "listen", "-count", "1", "NEWS"), run(hosts[2], "listen", "-count", "1", "NEWS")}
		for _, p := range append(listeners, run(hosts[2], "reply", "ASK", "pong")) {
			p.Await("Listening")
		}
		run(hosts[0], "send", "NEWS", "hello").Succeed()
		for _, p := range listeners {
			contains(t, p.Succeed(), `DATA="hello"`)
		}
		contains(t, run(hosts[1], "request", "ASK", "ping").Succeed(), `DATA="pong"`)
	}
	t.Run("through a remote daemon", func(t *testing.T) {
		hosts := pods(t)
		startDaemon(t, hosts[0], "-listen", "7500")
		exchange(t, hosts, "-daemon", fmt.Sprintf("tcp:%s:7500", hosts[0].Addr))
	})
	t.Run("through a list of peers", func(t *testing.T) {
		hosts := pods(t)
		peers.start(t, hosts)
		exchange(t, hosts)
	})
}

func TestTwoDaemonsShareAHost(t *testing.T) {
	t.Parallel()
	for _, m := range []mode{multicast, broadcast} {
		t.Run(m.name, func(t *testing.T) {
			hosts := newLAN(t).Hosts(2)
			daemons := append(m.start(t, hosts), m.start(t, hosts[:1], "-listen", "127.0.0.1:7474")...)
			apps := connectAll(daemons)
			acquaint(t, apps...)
			// Were unicast to go to whichever socket bound last, one would starve.
			for i, a := range apps {
				newSeries(1000, 500).deliver(t, a, apps...)
				converse(t, a, apps[(i+1)%len(apps)])
			}
			noAdvisories(t, apps...)
		})
	}
}

func TestClashesOnOneHostFailPlainly(t *testing.T) {
	t.Parallel()
	hosts := newLAN(t).Hosts(2)
	daemons := multicast.start(t, hosts)
	apps := connectAll(daemons)

	second := hosts[0].Start(program(t, "rvd"), "-no-http")
	if status := second.Wait(); status != 1 || !regexp.MustCompile(`7500.*in use`).MatchString(second.Output()) {
		t.Errorf("a second daemon on the port ended with %d: %s", status, second.Output())
	}
	contains(t, daemons[0].refusal("eth0;239.9.9.9"), "7500", group)

	// Another program holds the service's UDP port, and does not share it.
	taken := testhost.NewLAN(t, "10.1.0.0/24").Host("c")
	check(t, taken.Do(func() error {
		conn, err := net.ListenPacket("udp4", ":7500")
		if err == nil {
			t.Cleanup(func() { conn.Close() })
		}
		return err
	}))
	contains(t, startDaemon(t, taken).refusal("eth0;"+group), "7500", "in use")

	converse(t, apps[0], apps[1])
}
