package netsim

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// The network's errors, worded as Linux words them.
var (
	ErrAddrInUse        = errors.New("address already in use")
	ErrAddrNotAvailable = errors.New("cannot assign requested address")
	ErrClosed           = errors.New("use of closed network connection")
	ErrNoDevice         = errors.New("no such device")
	ErrNoSuchHost       = errors.New("no such host")
	ErrRefused          = errors.New("connection refused")
	ErrReset            = errors.New("connection reset by peer")
	ErrTimeout          = errors.New("connection timed out")
	ErrTooLong          = errors.New("message too long")
	ErrUnreachable      = errors.New("network is unreachable")
)

const lookupLatency = 100 * time.Microsecond

type network struct{ process *Process }

func (n network) Lookup(query *port.Lookup, sink port.Sink) {
	p, m, w := n.process, n.process.machine, n.process.world
	w.After(lookupLatency, func() {
		p.soon("a lookup", func() {
			query.Addrs = make([][]netip.Addr, len(query.Hosts))
			for i, name := range query.Hosts {
				query.Addrs[i] = w.resolve(name)
			}
			query.Port = w.Services[query.Service]
			query.Interfaces = m.loopback.describe(nil)
			for _, nic := range m.nics {
				query.Interfaces = nic.describe(query.Interfaces)
			}
			sink.Post(query)
		})
	})
}

func (w *World) resolve(name string) []netip.Addr {
	if addr, err := netip.ParseAddr(name); err == nil && addr.Is4() {
		return []netip.Addr{addr}
	}
	if addrs, ok := w.Names[name]; ok {
		return slices.SortedFunc(slices.Values(addrs), netip.Addr.Compare)
	}
	if strings.EqualFold(name, "localhost") {
		return []netip.Addr{localhost}
	}
	var addrs []netip.Addr
	for _, m := range w.machines {
		if strings.EqualFold(m.name, name) {
			for _, nic := range m.nics {
				addrs = append(addrs, nic.addrs...)
			}
		}
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	return addrs
}

// bind checks a local address, and picks its port if that is 0.
func (p *Process) bind(want netip.AddrPort, clash func(addr netip.AddrPort, picking bool) bool) (netip.AddrPort, error) {
	addr := want.Addr()
	if !addr.IsValid() {
		addr = netip.IPv4Unspecified()
	}
	want = netip.AddrPortFrom(addr, want.Port())
	switch {
	case p.dead:
		return want, ErrClosed
	case !addr.IsUnspecified() && p.machine.nicWith(addr) == nil:
		return want, ErrAddrNotAvailable
	case want.Port() == 0:
		number, err := p.machine.pickPort(func(n uint16) bool { return clash(netip.AddrPortFrom(addr, n), true) })
		return netip.AddrPortFrom(addr, number), err
	case clash(want, false):
		return want, ErrAddrInUse
	}
	return want, nil
}

func overlap(a, b netip.AddrPort) bool {
	return a == b || a.Port() == b.Port() && (a.Addr().IsUnspecified() || b.Addr().IsUnspecified())
}
