package netsim

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// defaultSocketBuffer is Linux's net.core.rmem_default.
const defaultSocketBuffer = 212992

type socket struct {
	activity
	sink   port.Sink
	addr   netip.AddrPort
	wild   bool // bound to the unspecified address
	shared bool
	nic    *NIC // nil leaves the choice to the default route
	joined *NIC
	groups []netip.Addr
	ignore netip.AddrPort
	buffer int
	closed bool

	drained time.Duration // when all that it has sent will have left
	queue   queue[arrival]
	queued  int // bytes
	dropped int
	batch   port.Datagrams
	lent    []*burst
}

type arrival struct {
	burst *burst
	which set
}

func (n network) Open(spec port.SocketSpec, sink port.Sink) (port.Socket, error) {
	p, m := n.process, n.process.machine
	s := &socket{
		sink: sink, shared: spec.Shared, groups: slices.Clone(spec.Groups),
		buffer: min(cmp.Or(spec.Buffer, defaultSocketBuffer), m.MaxSocketBuffer),
	}
	var err error
	s.addr, err = p.bind(spec.Bind, func(addr netip.AddrPort, picking bool) bool {
		return slices.ContainsFunc(m.sockets, func(o *socket) bool {
			return overlap(o.addr, addr) && (picking || !o.shared || !s.shared)
		})
	})
	if err == nil {
		err = s.join(m, spec.Interface)
	}
	if err != nil {
		return nil, fmt.Errorf("open udp %v: %w", spec.Bind, err)
	}
	s.wild = s.addr.Addr().IsUnspecified()
	// The port may drop these but need not, so actors have to meet both kinds.
	if p.world.schedule.chance(0.75) {
		s.ignore = spec.Ignore
	}
	s.activity = p.newActivity("a socket", s)
	m.sockets = append(m.sockets, s)
	return s, nil
}

func (s *socket) join(m *Machine, on port.Interface) error {
	switch i := on.Index; {
	case i == m.loopback.index:
		s.nic = m.loopback
	case i >= 2 && i-2 < len(m.nics):
		s.nic = m.nics[i-2]
	case i != 0:
		return ErrNoDevice
	}
	s.joined = cmp.Or(s.nic, m.primary())
	for _, group := range s.groups {
		if !group.Is4() || !group.IsMulticast() {
			return fmt.Errorf("%v is not a multicast group", group)
		}
		if s.joined == nil {
			return ErrNoDevice
		}
	}
	return nil
}

func (s *socket) Addr() netip.AddrPort { return s.addr }
func (s *socket) Buffer() int          { return s.buffer }

func (s *socket) Close() {
	if s.closed {
		return
	}
	s.closed = true
	m := s.process.machine
	m.sockets = without(m.sockets, s)
}

func (s *socket) Send(to netip.AddrPort, data []byte, size int) (int, error) {
	p, w := s.process, s.process.world
	if size <= 0 || len(data) > port.MaxBurstBytes || (len(data)+size-1)/size > port.MaxBurstDatagrams {
		p.misuse("sent %d bytes in datagrams of %d with one call", len(data), size)
		return 0, ErrMisuse
	}
	count := (len(data) + size - 1) / size
	if count == 0 {
		return 0, nil
	}
	size = min(size, len(data))
	nic, model, err := s.address(to, size)
	if err != nil {
		return count, fmt.Errorf("send to %v: %w", to, err)
	}

	leaves := w.now
	if rate := nic.portRate(); rate > 0 && p.machine.nicWith(to.Addr()) == nil {
		// As in Linux, the datagram that crosses the limit is still taken.
		room := s.buffer - bytesIn(s.drained-w.now, rate)
		if room <= 0 {
			return 0, nil
		}
		count = min(count, (room+size-1)/size)
		data = data[:min(len(data), count*size)]
		leaves = nic.outState.occupy(w.now, len(data)+count*headerBytes, rate)
		s.drained = leaves
	}

	b := w.newBurst(model, data)
	if w.Taps.Sent != nil {
		for i := range count {
			w.Taps.Sent(b.packet(i, nil))
		}
	}
	w.transmit(b, firstN(count), nic, leaves)
	b.release()
	return count, nil
}

// address picks the interface and the source for datagrams of that size.
func (s *socket) address(to netip.AddrPort, size int) (*NIC, burst, error) {
	m := s.process.machine
	b := burst{sender: s.process, from: s.addr, to: to, size: size}
	var bound, nic *NIC
	if !s.wild {
		bound = m.nicWith(s.addr.Addr())
	}
	switch addr := to.Addr(); {
	case addr.IsMulticast():
		b.scope, nic = multicast, cmp.Or(s.nic, bound, m.primary())
	case addr == everyone:
		b.scope, nic = broadcast, cmp.Or(bound, m.primary())
	default:
		if nic = m.nicTowards(addr); nic != nil && nic.lan.isBroadcast(addr) {
			b.scope = broadcast
		}
	}
	local := b.scope == unicast && m.nicWith(to.Addr()) != nil
	switch {
	case s.closed:
		return nil, b, ErrClosed
	case !s.wild && bound == nil:
		return nil, b, ErrAddrNotAvailable
	case !to.Addr().Is4() || nic == nil, !local && (!nic.usable() || bound == m.loopback && nic != bound):
		return nil, b, ErrUnreachable
	case !local && size+headerBytes > nic.MTU:
		return nil, b, ErrTooLong
	}
	if s.wild {
		b.from = netip.AddrPortFrom(nic.Addr(), s.addr.Port())
	}
	return nic, b, nil
}

func (s *socket) hears(b *burst, on *NIC) bool {
	switch {
	case s.addr.Port() != b.to.Port():
		return false
	case b.scope == multicast:
		return s.wild && s.joined == on && slices.Contains(s.groups, b.to.Addr())
	default:
		return s.wild || s.addr == b.to
	}
}

func (s *socket) enqueue(b *burst, which set) {
	if b.from == s.ignore {
		return
	}
	rest := which
	for ; rest != 0 && s.queued < s.buffer; rest &= rest - 1 {
		s.queued += len(b.datagram(rest.first()))
	}
	if rest != which {
		b.holders++
		s.queue.push(arrival{b, which &^ rest})
		s.wake()
	}
	if rest != 0 {
		s.dropped += rest.len()
		b.reportLoss(rest, s.process.machine, BufferFull)
	}
}

// run posts one batch. It does so even just after Close, as the port allows.
func (s *socket) run() {
	p, w := s.process, s.process.world
	list := s.batch.List[:0]
	for s.queue.len() > 0 && len(list) < port.MaxBurstDatagrams {
		a := s.queue.pop()
		s.lent = append(s.lent, a.burst)
		w.mix(a.burst.sum ^ uint64(a.which))
		for rest := a.which; rest != 0; rest &= rest - 1 {
			data := a.burst.datagram(rest.first())
			s.queued -= len(data)
			list = append(list, port.Datagram{From: a.burst.from, Data: data})
			if w.Taps.Delivered != nil {
				packet := a.burst.packet(rest.first(), p.machine)
				packet.Reader = p
				w.Taps.Delivered(packet)
			}
		}
	}
	s.batch, s.dropped = port.Datagrams{List: list, Dropped: s.dropped}, 0
	if s.queue.len() > 0 && !s.closed {
		s.wake()
	}
	s.sink.Post(&s.batch)
	for _, b := range s.lent {
		b.release()
	}
	s.lent = s.lent[:0]
}
