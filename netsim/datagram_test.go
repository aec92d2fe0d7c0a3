package netsim_test

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/netsim"
)

func TestWhoSharesALoss(t *testing.T) {
	const n = 4000
	for _, tc := range []struct {
		name               string
		set                func(s *site, from, a *station)
		lossA, lossB, both float64
	}{
		{"none by default", func(*site, *station, *station) {}, 0, 0, 0},
		{"a LAN's loss is each receiver's own", func(s *site, _, _ *station) { s.lan.Link.Loss = 0.2 }, 0.2, 0.2, 0.04},
		{"shared loss hits all", func(s *site, _, _ *station) { s.lan.SharedLoss = 0.2 }, 0.2, 0.2, 0.2},
		{"so does the sender's", func(_ *site, from, _ *station) { from.Machine().NICs()[0].Out.Loss = 0.2 }, 0.2, 0.2, 0.2},
		{"a receiver's is its alone", func(_ *site, _, a *station) { a.Machine().NICs()[0].In.Loss = 0.2 }, 0.2, 0, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSite(t, 1)
			from, a, b := s.station(), s.station(), s.station()
			tc.set(s, from, a)
			from.count(group, n)
			either := slices.Compact(slices.Sorted(slices.Values(append(a.numbers(), b.numbers()...))))
			s.near("the first's loss", 1-float64(len(a.heard))/n, tc.lossA, tc.lossA/8)
			s.near("the second's loss", 1-float64(len(b.heard))/n, tc.lossB, tc.lossB/8)
			s.near("the loss in common", 1-float64(len(either))/n, tc.both, tc.both/4)
			s.near("what the sender heard of itself", float64(len(from.heard)), n, 0)
		})
	}
}

func TestBurstLossComesInRuns(t *testing.T) {
	s := newSite(t, 1)
	from, to := s.station(), s.station()
	s.lan.Link.Burst, s.lan.Link.BurstTime = 0.01, 4*time.Millisecond
	from.count(to.address(), 10000)
	gaps, got := 0, to.numbers()
	for i := 1; i < len(got); i++ {
		if got[i] != got[i-1]+1 {
			gaps++
		}
	}
	s.near("the mean run", float64(10000-len(got))/float64(gaps), 20, 4)
	s.near("the tap's count", float64(s.drops[netsim.LostInBurst]), float64(10000-len(got)), 0)
}

func TestOnlyReorderReorders(t *testing.T) {
	for _, link := range []netsim.Link{{Jitter: 5 * time.Millisecond}, {Reorder: 0.1}} {
		s := newSite(t, 1)
		from, to := s.station(), s.station()
		s.lan.Link = link
		from.count(group, 1000)
		if got := to.numbers(); len(got) != 1000 || slices.IsSorted(got) != (link.Reorder == 0) {
			t.Errorf("%+v: %d arrived, in order: %v", link, len(got), slices.IsSorted(got))
		}
	}
}

func TestLatencyAndJitterBoundTheDelay(t *testing.T) {
	s := newSite(t, 1)
	from, to := s.station(), s.station()
	s.lan.Link = netsim.Link{Latency: 3 * time.Millisecond, Jitter: 2 * time.Millisecond}
	var delays []time.Duration
	for range 100 {
		sent := s.Now()
		from.count(group, 1)
		delays = append(delays, to.last-sent)
	}
	if slices.Min(delays) != 3*time.Millisecond || slices.Max(delays) != 5*time.Millisecond {
		t.Errorf("delays ran from %v to %v", slices.Min(delays), slices.Max(delays))
	}
}

func TestDuplicatesComeTwice(t *testing.T) {
	s := newSite(t, 1)
	from, to := s.station(), s.station()
	s.lan.Link.Duplicate = 0.25
	from.count(group, 2000)
	s.near("the number that arrived", float64(len(to.heard)), 2500, 70)
	s.near("the number that differ", float64(len(slices.Compact(slices.Sorted(slices.Values(to.numbers()))))), 2000, 0)
}

func TestCorruptionFlipsOneBitForOneReceiver(t *testing.T) {
	s := newSite(t, 1)
	from, a, b := s.station(), s.station(), s.station()
	a.Machine().NICs()[0].In.Corrupt = 1
	from.count(group, 100)
	for i := range 100 {
		if flipped := bits.OnesCount64(binary.BigEndian.Uint64(a.heard[i]) ^ uint64(i)); flipped != 1 || b.numbers()[i] != i {
			t.Fatalf("datagram %d came as %x and %x", i, a.heard[i], b.heard[i])
		}
	}
}

func TestMTUIsAnErrorAtTheSenderAndSilenceBeyond(t *testing.T) {
	s := newSite(t, 1)
	from, wide, narrow := s.station(), s.station(), s.station()
	narrow.Machine().NICs()[0].MTU = 1400
	if n, err := from.Send(group, pattern(2000), 1473); n != 2 || !errors.Is(err, netsim.ErrTooLong) {
		t.Errorf("Send past the MTU = %d, %v", n, err)
	}
	_, err := from.Send(group, pattern(1472+1372), 1472)
	s.must(err)
	s.pass(time.Second)
	if len(wide.heard) != 2 || len(narrow.heard) != 1 || len(narrow.heard[0]) != 1372 || s.drops[netsim.OverMTU] != 1 {
		t.Errorf("%d and %d arrived; drops %v", len(wide.heard), len(narrow.heard), s.drops)
	}
}

func TestRateFillsTheSendBuffer(t *testing.T) {
	s := newSite(t, 1)
	m := s.machine()
	m.MaxSocketBuffer = 20_000
	from, to := s.stationOn(m), s.station()
	s.lan.Link.Rate = 1_000_000
	if n, _ := from.Send(group, pattern(50*972), 972); n != 21 || from.Buffer() != 20_000 {
		t.Errorf("a buffer of %d took %d datagrams", from.Buffer(), n)
	}
	for left := 1000 - 21; left > 0; s.pass(time.Millisecond) {
		n, err := from.Send(group, pattern(min(left, 50)*972), 972)
		s.must(err)
		left -= n
	}
	s.pass(time.Second)
	s.near("the number that arrived", float64(len(to.heard)), 1000, 0)
	s.near("the seconds that a megabyte took", to.last.Seconds(), 1, 0.001)
}

func TestSlowLinkDropsWhatItsQueueCannotHold(t *testing.T) {
	s := newSite(t, 1)
	from, slow, fast := s.station(), s.station(), s.station()
	slow.Machine().NICs()[0].In = netsim.Link{Rate: 100_000, Queue: 10_000}
	_, err := from.Send(group, pattern(50*972), 972)
	s.must(err)
	s.pass(time.Second)
	if len(slow.heard) != 10 || s.drops[netsim.QueueFull] != 40 || len(fast.heard) != 50 || fast.batches != 1 {
		t.Errorf("%d and %d arrived, the latter in %d batches; drops %v", len(slow.heard), len(fast.heard), fast.batches, s.drops)
	}
	s.near("the seconds that they took", slow.last.Seconds(), 0.1, 0.001)
}

func TestFrozenProcessKeepsABufferfulAndLearnsOfTheRest(t *testing.T) {
	s := newSite(t, 1)
	m := s.machine()
	m.MaxSocketBuffer = 800
	from, to := s.station(), s.stationOn(m)
	to.Freeze()
	from.count(group, 250)
	s.near("what the frozen process heard", float64(len(to.heard)), 0, 0)
	to.Thaw()
	s.pass(0)
	if len(to.heard) != 100 || to.numbers()[99] != 99 || to.dropped != 150 || s.drops[netsim.BufferFull] != 150 {
		t.Errorf("heard %d, was told of %d; drops %v", len(to.heard), to.dropped, s.drops)
	}
}

func TestWhatReachesWhom(t *testing.T) {
	broadcast := netip.MustParseAddrPort("10.1.255.255:7500")
	for _, tc := range []struct {
		name                              string
		set                               func(s *site, a, b *netsim.Machine)
		multicast, broadcast, there, back int
	}{
		{"all is well", func(*site, *netsim.Machine, *netsim.Machine) {}, 1, 1, 1, 1},
		{"multicast cut", func(_ *site, _, b *netsim.Machine) { b.NICs()[0].NoMulticast = true }, 0, 1, 1, 1},
		{"partition", func(s *site, a, b *netsim.Machine) { s.Partition(one(a), one(b)) }, 0, 0, 0, 0},
		{"one way", func(s *site, a, b *netsim.Machine) { s.PartitionOneWay(one(a), one(b)) }, 0, 0, 0, 1},
		{"healed", func(s *site, a, b *netsim.Machine) { s.Partition(one(a), one(b))() }, 1, 1, 1, 1},
		{"one of two partitions healed, twice", func(s *site, a, b *netsim.Machine) {
			s.PartitionOneWay(one(b), one(a))
			heal := s.Partition(one(a), one(b))
			heal()
			heal()
		}, 1, 1, 1, 0},
		{"dropped by choice", func(s *site, _, b *netsim.Machine) {
			s.Drop = func(p *netsim.Packet) bool {
				return p.Receiver == nil && p.To == broadcast || p.Receiver == b && p.To == group
			}
		}, 0, 0, 1, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSite(t, 1)
			a, b := s.station(), s.station()
			tc.set(s, a.Machine(), b.Machine())
			try := func(from, to *station, addr netip.AddrPort, want int) {
				to.heard = nil
				if from.count(addr, 1); len(to.heard) != want {
					t.Errorf("%d sent to %v arrived, want %d", len(to.heard), addr, want)
				}
			}
			try(a, b, group, tc.multicast)
			try(a, b, broadcast, tc.broadcast)
			try(a, b, b.address(), tc.there)
			try(b, a, a.address(), tc.back)
		})
	}
}

func TestOnlyUnicastIsRouted(t *testing.T) {
	s := newSite(t, 1)
	office := s.AddLAN("office")
	from, far := s.station(), s.stationOn(s.AddMachine("far", office))
	s.Route(s.lan, office).Latency = 40 * time.Millisecond
	for _, to := range []string{group.String(), "10.1.255.255:7500", "255.255.255.255:7500", "10.2.255.255:7500"} {
		from.count(netip.MustParseAddrPort(to), 1)
	}
	sent := s.Now()
	from.count(far.address(), 1)
	if len(far.heard) != 1 || far.from != from.address() || far.last-sent != 40100*time.Microsecond {
		t.Errorf("%d arrived, the last from %v after %v", len(far.heard), far.from, far.last-sent)
	}
}

func TestMulticastUsesTheChosenInterface(t *testing.T) {
	s := newSite(t, 1)
	plant := s.AddLAN("plant")
	first, second := s.station(), s.stationOn(s.AddMachine("second", plant))
	p := s.AddMachine("both", s.lan, plant).Start("p")
	socket, err := p.Host().Network.Open(port.SocketSpec{Interface: port.Interface{Index: 3}}, nil)
	s.must(err)
	_, err = socket.Send(group, []byte("x"), 1)
	s.must(err)
	s.pass(time.Second)
	if len(first.heard) != 0 || len(second.heard) != 1 || second.from.Addr() != p.Machine().NICs()[1].Addr() {
		t.Errorf("%d and %d arrived, from %v", len(first.heard), len(second.heard), second.from)
	}
}

func TestAddressComesLateAndChanges(t *testing.T) {
	s := newSite(t, 1)
	a, b := s.station(), s.station()
	nic, old, next := a.Machine().NICs()[0], a.address(), netip.MustParseAddr("10.1.9.9")
	look := func() *port.Lookup {
		query := &port.Lookup{Hosts: []string{a.Machine().Name()}}
		a.Host().Network.Lookup(query, sinkFunc(func(any) {}))
		s.pass(time.Second)
		return query
	}
	nic.SetAddrs()
	if q := look(); len(q.Addrs[0]) != 0 || q.Interfaces[1] != (port.Interface{Name: "eth0", Index: 2, MTU: 1500, Up: true}) {
		t.Errorf("with no address: %+v", q)
	}
	if _, err := a.Send(b.address(), []byte("x"), 1); !errors.Is(err, netsim.ErrUnreachable) {
		t.Errorf("Send with no address: %v", err)
	}
	if _, err := a.Host().Network.Open(port.SocketSpec{Bind: old}, nil); !errors.Is(err, netsim.ErrAddrNotAvailable) {
		t.Errorf("Open on a lost address: %v", err)
	}
	nic.SetAddrs(next)
	if q := look(); q.Addrs[0][0] != next || q.Interfaces[1].Addr.String() != "10.1.9.9/16" || !q.Interfaces[1].Primary {
		t.Errorf("with a new address: %+v", q)
	}
	b.count(old, 1)
	b.count(a.address(), 2)
	if len(a.heard) != 2 || s.drops[netsim.NoReceiver] != 1 {
		t.Errorf("%d arrived; drops %v", len(a.heard), s.drops)
	}
}

func TestBorrowedDatagramsAreGuarded(t *testing.T) {
	s := newSite(t, 1)
	from, m := s.station(), s.machine()
	var kept []byte
	scribble := false
	_, err := m.Start("p").Host().Network.Open(port.SocketSpec{Bind: netip.AddrPortFrom(m.Addr(), 9)}, sinkFunc(func(e any) {
		if kept = e.(*port.Datagrams).List[0].Data; scribble {
			kept[0]++
		}
	}))
	s.must(err)
	from.count(netip.AddrPortFrom(m.Addr(), 9), 1)
	if len(kept) != 8 || slices.Contains(kept, 0) {
		t.Errorf("after the event its bytes are %x", kept)
	}
	scribble = true
	_, err = from.Send(netip.AddrPortFrom(m.Addr(), 9), []byte("x"), 1)
	s.must(err)
	if err := s.Run(time.Hour); !errors.Is(err, netsim.ErrMisuse) {
		t.Errorf("writing into a datagram gave %v", err)
	}
}

// crowd returns a function that multicasts a burst to 500 machines at 1% loss.
func crowd(t testing.TB, delivered *int) func() {
	s := newSite(t, 1)
	s.Taps.Dropped = nil
	s.lan.Link.Loss, s.lan.Link.Jitter = 0.01, 100*time.Microsecond
	spec := port.SocketSpec{Bind: netip.AddrPortFrom(netip.IPv4Unspecified(), group.Port()), Groups: []netip.Addr{group.Addr()}}
	var from port.Socket
	for range 500 {
		var err error
		from, err = s.machine().Start("p").Host().Network.Open(spec, sinkFunc(func(e any) { *delivered += len(e.(*port.Datagrams).List) }))
		s.must(err)
	}
	data := pattern(4 * 1400)
	return func() {
		_, err := from.Send(group, data, 1400)
		if err = errors.Join(err, s.Run(s.Now()+time.Millisecond)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMulticastAllocatesNothing(t *testing.T) {
	delivered := 0
	send := crowd(t, &delivered)
	for range 20 {
		send()
	}
	if allocs := testing.AllocsPerRun(50, send); allocs != 0 || delivered < 70*1950 {
		t.Errorf("%v allocations a burst, and %d datagrams delivered", allocs, delivered)
	}
}

func BenchmarkMulticastTo500(b *testing.B) {
	delivered := 0
	for send := crowd(b, &delivered); b.Loop(); {
		send()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(delivered), "ns/datagram")
}
