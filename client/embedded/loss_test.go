package embedded

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

// narrowSocket takes three datagrams a call, and keeps the first byte of each.
type narrowSocket struct {
	port.Socket
	sent []byte
}

func (s *narrowSocket) Send(_ netip.AddrPort, data []byte, size int) (n int, _ error) {
	for ; n < 3 && n*size < len(data); n++ {
		s.sent = append(s.sent, data[n*size])
	}
	return n, nil
}

func TestEachDatagramIsSentOnceOrCountedLost(t *testing.T) {
	const count, size = 60, 2
	for _, share := range []float64{0, 0.3, 1} {
		var data []byte
		for i := range byte(count) {
			data = append(data, i, 0xFF)
		}
		inner, network := &narrowSocket{}, &lossyNetwork{share: share}
		for data = data[:len(data)-1]; len(data) > 0; {
			n, _ := lossySocket{inner, network}.Send(netip.AddrPort{}, data, size)
			data = data[min(n*size, len(data)):]
		}
		lost := int(network.lost.Load())
		if distinct := slices.Compact(slices.Clone(inner.sent)); !slices.IsSorted(distinct) || len(distinct) != len(inner.sent) ||
			len(distinct)+lost != count || share == 0 && lost != 0 || share == 1 && lost != count {
			t.Errorf("with a loss of %v, sent %v and counted %d lost", share, inner.sent, lost)
		}
	}
}
