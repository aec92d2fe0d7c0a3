package netsim

import (
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// Machine is one computer.
type Machine struct {
	// MaxSocketBuffer caps the buffers that new datagram sockets are granted,
	// as net.core.rmem_max does.
	MaxSocketBuffer int
	// StreamBuffer is the size of each connection's send and receive buffers.
	StreamBuffer int
	Disk         *Disk

	world    *World
	name     string
	index    int
	seed     random
	down     bool
	crystal  crystal
	wallStep time.Duration

	loopback *NIC
	nics     []*NIC
	cuts     []int32 // by the far machine's index: the partitions that stop what this one sends
	nextPort uint16

	starts    map[string]random
	processes []*Process
	sockets   []*socket
	listeners []*listener
	conns     []*Conn // all that the kernel still tends, closed ones included
}

// AddMachine returns a running machine, with loopback and an interface on each
// of lans: eth0, which has the default route, eth1 and so on. Its name resolves
// to their addresses.
func (w *World) AddMachine(name string, lans ...*LAN) *Machine {
	m := &Machine{
		MaxSocketBuffer: 8 << 20,
		StreamBuffer:    256 << 10,
		world:           w,
		name:            name,
		index:           len(w.machines),
		seed:            w.seed.derive(name),
		starts:          map[string]random{},
	}
	m.Disk = newDisk(m)
	m.loopback = &NIC{
		MTU: 65536, machine: m, name: "lo", index: 1, addrs: []netip.Addr{localhost},
		rand: m.seed.derive("lo"),
		lan:  &LAN{prefix: netip.PrefixFrom(localhost, 8).Masked()},
	}
	for i, lan := range lans {
		m.AddNIC("eth"+strconv.Itoa(i), lan)
	}
	w.machines = append(w.machines, m)
	return m
}

// Machines returns the machines in the order in which they were added.
func (w *World) Machines() []*Machine { return slices.Clone(w.machines) }

// Name is the machine's host name.
func (m *Machine) Name() string { return m.name }

// NICs returns the interfaces other than loopback.
func (m *Machine) NICs() []*NIC { return slices.Clone(m.nics) }

// Addr is the address of the first interface, or of loopback if there is no other.
func (m *Machine) Addr() netip.Addr {
	if len(m.nics) == 0 {
		return localhost
	}
	return m.nics[0].Addr()
}

// Up reports whether the machine is running.
func (m *Machine) Up() bool { return !m.down }

// Crash cuts the power. Processes die, their peers are told nothing, and the
// disk loses any part of what was not synced.
func (m *Machine) Crash() {
	if m.down {
		return
	}
	m.down = true
	for _, c := range slices.Clone(m.conns) {
		c.vanish()
	}
	for _, p := range slices.Clone(m.processes) {
		p.Kill()
	}
	m.Disk.crash()
	m.world.reviewConns()
}

// Boot brings a crashed machine back, with no processes.
func (m *Machine) Boot() {
	if m.down {
		m.down = false
		m.world.reviewConns()
	}
}

// PartitionOneWay loses all that the machines in from send to those in to,
// until heal is called. Partitions may overlap, and each heals separately.
func (w *World) PartitionOneWay(from, to []*Machine) (heal func()) {
	from, to = slices.Clone(from), slices.Clone(to)
	change := func(by int32) {
		for _, a := range from {
			a.cuts = append(a.cuts, make([]int32, len(w.machines)-len(a.cuts))...)
			for _, b := range to {
				a.cuts[b.index] += by
			}
		}
		w.reviewConns()
	}
	change(1)
	return func() {
		change(-1)
		from = nil
	}
}

// Partition is PartitionOneWay in both directions.
func (w *World) Partition(a, b []*Machine) (heal func()) {
	there, back := w.PartitionOneWay(a, b), w.PartitionOneWay(b, a)
	return func() {
		there()
		back()
	}
}

func (m *Machine) cutFrom(far *Machine) bool {
	return far.index < len(m.cuts) && m.cuts[far.index] > 0
}

// pickPort returns a free port from Linux's ephemeral range.
func (m *Machine) pickPort(taken func(uint16) bool) (uint16, error) {
	const first, count = 32768, 28232
	for range count {
		m.nextPort = (m.nextPort + 1) % count
		if number := first + m.nextPort; !taken(number) {
			return number, nil
		}
	}
	return 0, ErrAddrInUse
}
