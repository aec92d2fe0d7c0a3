package segment

import (
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

// describeHosts returns a message with a field "host" for each other daemon.
func (s *Segment) describeHosts(now port.Time) []byte {
	b := rvmsg.NewBuilder(nil)
	for _, p := range s.peers {
		if p.left {
			continue
		}
		b.Open("host")
		b.Addr("address", p.addr.Addr())
		b.Port("port", p.addr.Port())
		b.Bool("silent", s.silent(now, p))
		b.U64("packets_requested", p.requests)
		b.U64("packets_missed", p.missed)
		if m := s.public.byID[p.id]; m != nil {
			b.U64("packets_behind", uint64(s.public.sent.Since(m.next)))
			b.U64("packets_lost", m.lostPackets)
			b.Bool("laggard", m.pace.Laggard())
			b.Bool("lossy", m.lossy)
		}
		b.Close()
	}
	return b.Bytes()
}
