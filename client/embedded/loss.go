package embedded

import (
	"math/rand/v2"
	"net/netip"
	"sync/atomic"

	"github.com/rvbus/rvbus/actors/port"
)

// lossyNetwork drops a share of what its sockets send.
type lossyNetwork struct {
	port.Network
	share float64
	lost  atomic.Uint64
}

func (n *lossyNetwork) Open(spec port.SocketSpec, sink port.Sink) (port.Socket, error) {
	socket, err := n.Network.Open(spec, sink)
	if err != nil {
		return nil, err
	}
	return lossySocket{socket, n}, nil
}

type lossySocket struct {
	port.Socket
	network *lossyNetwork
}

// Send passes on the runs between the losses, so that they stay bursts.
func (s lossySocket) Send(to netip.AddrPort, data []byte, size int) (int, error) {
	all := (len(data) + size - 1) / size
	for from := 0; from < all; {
		end := from
		for end < all && rand.Float64() >= s.network.share {
			end++
		}
		if end > from {
			n, err := s.Socket.Send(to, data[from*size:min(end*size, len(data))], size)
			if err != nil {
				return all, err
			}
			if from+n < end {
				return from + n, nil
			}
		}
		if end < all {
			s.network.lost.Add(1)
		}
		from = end + 1
	}
	return all, nil
}
