package osport

import (
	"bytes"
	"net/netip"
	"slices"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

func checkBurst(t *testing.T, from, to port.Socket, events mailbox) {
	t.Helper()
	const size = 1000
	data := pattern(40*size + 17)
	if n, err := from.Send(to.Addr(), data, size); n != 41 || err != nil {
		t.Fatalf("sent %d datagrams (%v), want 41", n, err)
	}
	for want := range slices.Chunk(data, size) {
		if got := await[port.Datagram](t, events); got.From != from.Addr() || !bytes.Equal(got.Data, want) {
			t.Fatalf("got %d bytes from %v, want another %d from %v", len(got.Data), got.From, len(want), from.Addr())
		}
	}
}

func TestBurstsCrossBetweenPaths(t *testing.T) {
	onBothPaths(t, func(t *testing.T, sender *System) {
		onBothPaths(t, func(t *testing.T, receiver *System) {
			events := newMailbox()
			spec := port.SocketSpec{Bind: loopback, Buffer: 1 << 20}
			checkBurst(t, must(sender.Host().Network.Open(spec, events)), must(receiver.Host().Network.Open(spec, events)), events)
		})
	})
}

func TestBufferIsReportedAsAsked(t *testing.T) {
	socket := must(newSystem(t, Options{}).Host().Network.Open(port.SocketSpec{Bind: loopback, Buffer: 96 << 10}, newMailbox()))
	if got := socket.Buffer(); got != 96<<10 {
		t.Errorf("Buffer() = %d, want %d", got, 96<<10)
	}
}

func TestMarkPrimary(t *testing.T) {
	address := netip.MustParsePrefix("10.0.0.1/24")
	for _, tc := range []struct {
		name        string
		route, want int
	}{
		{"the default route wins", 5, 5},
		{"else the first that can carry a packet", 0, 4},
	} {
		t.Run(tc.name, func(t *testing.T) {
			list := []port.Interface{
				{Index: 1, Addr: address, Up: true, Loopback: true},
				{Index: 2, Addr: address},
				{Index: 3, Up: true},
				{Index: 4, Addr: address, Up: true},
				{Index: 5, Addr: address, Up: true},
			}
			markPrimary(list, tc.route)
			for _, entry := range list {
				if entry.Primary != (entry.Index == tc.want) {
					t.Errorf("interface %d has Primary = %v", entry.Index, entry.Primary)
				}
			}
		})
	}
}
