//go:build linux

package osport

import (
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rvbus/rvbus/actors/port"
)

func TestRefusedSegmentedSendFallsBack(t *testing.T) {
	network, events := newSystem(t, Options{}).Host().Network, newMailbox()
	spec := port.SocketSpec{Bind: loopback, Buffer: 1 << 20}
	from, to := must(network.Open(spec, events)), must(network.Open(spec, events))
	// The kernel does not segment for a socket that sends no checksums.
	if err := unix.SetsockoptInt(int(from.(*socket).fd), unix.SOL_SOCKET, unix.SO_NO_CHECK, 1); err != nil {
		t.Fatal(err)
	}
	checkBurst(t, from, to, events)
}

func TestBurstsAllocateNothing(t *testing.T) {
	for name, segmented := range map[string]bool{"segmented": true, "sendmmsg": false} {
		t.Run(name, func(t *testing.T) {
			network, done := newSystem(t, Options{}).Host().Network, make(chan struct{}, 1)
			count := 0
			s := must(network.Open(port.SocketSpec{Bind: loopback}, sinkFunc(func(event any) {
				if count += len(event.(*port.Datagrams).List); count%10 == 0 {
					done <- struct{}{}
				}
			})))
			s.(*socket).carrier.(*batchCarrier).segmented.Store(segmented)
			to, data := s.Addr(), pattern(10_000)
			n := testing.AllocsPerRun(100, func() {
				must(s.Send(to, data, 1000))
				<-done
			})
			if count != 1010 || n != 0 && allocationsCount() {
				t.Errorf("%d datagrams came, with %v allocations a burst", count, n)
			}
		})
	}
}

func TestOverflowIsCountedAndIgnoredDatagramsAreNot(t *testing.T) {
	network, events := newSystem(t, Options{}).Host().Network, newMailbox()
	self := must(network.Open(port.SocketSpec{Bind: loopback}, events))
	other := must(network.Open(port.SocketSpec{Bind: loopback}, events))
	var dropped atomic.Int64
	gate := make(chan struct{})
	receiver := must(network.Open(port.SocketSpec{Bind: loopback, Ignore: self.Addr(), Buffer: 32 << 10}, sinkFunc(func(event any) {
		dropped.Add(int64(event.(*port.Datagrams).Dropped))
		events.Post(event)
		<-gate
	})))
	send := func(from port.Socket, count int, text string) {
		for range count {
			must(from.Send(receiver.Addr(), []byte(text), len(text)))
		}
	}

	send(self, 10, "echo")
	send(other, 1, "news")
	if got := await[port.Datagram](t, events); string(got.Data) != "news" || dropped.Load() != 0 {
		t.Errorf("got %q after %d drops, want only the other sender's", got.Data, dropped.Load())
	}

	sent, received := 1000, 0
	send(other, sent, "flood")
	close(gate)
	for dropped.Load() == 0 && received < 1000 { // the count comes with the next datagram that finds room
		await[port.Datagram](t, events)
		send(other, 1, "probe")
		sent, received = sent+1, received+1
	}
	if got := int(dropped.Load()); got < 800 || got > sent-received {
		t.Errorf("%d drops, with %d of %d datagrams received", got, received, sent)
	}
}

func TestSharedSocketsHearOnlyTheirOwnGroups(t *testing.T) {
	onBothPaths(t, func(t *testing.T, s *System) {
		network := s.Host().Network
		spec := port.SocketSpec{Bind: netip.AddrPortFrom(netip.IPv4Unspecified(), 0), Shared: true}
		for _, entry := range interfaces() {
			if entry.Loopback {
				spec.Interface = entry
			}
		}
		if !spec.Interface.Loopback {
			t.Fatal("no loopback interface")
		}
		groups := []netip.Addr{netip.MustParseAddr("239.255.77.1"), netip.MustParseAddr("239.255.77.2")}
		var sender port.Socket
		boxes := []mailbox{newMailbox(), newMailbox()}
		for i := range groups {
			spec.Groups = groups[i : i+1]
			sender = must(network.Open(spec, boxes[i]))
			spec.Bind = sender.Addr()
		}
		for _, group := range groups {
			must(sender.Send(netip.AddrPortFrom(group, spec.Bind.Port()), append(group.AsSlice(), group.AsSlice()...), 4))
		}
		for i, group := range groups {
			for range 2 {
				got := await[port.Datagram](t, boxes[i])
				if heard, _ := netip.AddrFromSlice(got.Data); heard != group || !got.From.Addr().IsLoopback() {
					t.Errorf("the member of %v heard %v from %v", group, heard, got.From)
				}
			}
		}
	})
}

func TestHearing(t *testing.T) {
	for _, tc := range []struct {
		name       string
		info       unix.TCPInfo
		silence    time.Duration
		unanswered bool
	}{
		{"retransmitting to a dead host", unix.TCPInfo{Unacked: 3, Last_ack_recv: 15000, Last_data_recv: 90000, Last_data_sent: 2000}, 15 * time.Second, true},
		{"its data counts as hearing", unix.TCPInfo{Last_ack_recv: 90000, Last_data_recv: 1000}, time.Second, false},
		{"frozen, and answering rare probes", unix.TCPInfo{Notsent_bytes: 1, Last_ack_recv: 50000, Last_data_recv: 90000}, 50 * time.Second, false},
		{"frozen, with one probe lost", unix.TCPInfo{Probes: 1, Last_ack_recv: 50000, Last_data_recv: 90000}, 50 * time.Second, false},
		{"frozen, and refusing retransmissions", unix.TCPInfo{Unacked: 1, Last_ack_recv: 20000, Last_data_recv: 90000, Last_data_sent: 20001}, 20 * time.Second, false},
		{"died with its window shut", unix.TCPInfo{Probes: 3, Last_ack_recv: 15000, Last_data_recv: 90000}, 15 * time.Second, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if silence, unanswered := hearing(&tc.info); silence != tc.silence || unanswered != tc.unanswered {
				t.Errorf("got %v, %v; want %v, %v", silence, unanswered, tc.silence, tc.unanswered)
			}
		})
	}
}

func TestCheapestDefaultRoute(t *testing.T) {
	const table = `Iface	Destination	Gateway 	Flags	RefCnt	Use	Metric	Mask		MTU	Window	IRTT
tun0	00000000	00000000	0001	0	0	0	00000080	0	0	0
wlan0	00000000	0101A8C0	0003	0	0	600	00000000	0	0	0
eth1	00000000	0100000A	0003	0	0	100	00000000	0	0	0
eth0	0000010A	00000000	0001	0	0	0	00FFFFFF	0	0	0
`
	if got := cheapestDefault(table); got != "eth1" {
		t.Errorf("got %q, want eth1", got)
	}
}
