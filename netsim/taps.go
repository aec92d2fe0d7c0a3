package netsim

import (
	"net/netip"

	"github.com/rvbus/rvbus/actors/port"
)

// Taps let observers watch a run without changing it. Any may be nil. What a
// tap is handed is read-only, and valid only during the call.
type Taps struct {
	// Sent sees each datagram that a socket took.
	Sent func(*Packet)
	// Delivered sees each datagram just before a process does.
	Delivered func(*Packet)
	// Dropped sees each loss: once, with no Receiver, if it is shared by all.
	Dropped func(*Packet, Reason)
	// Wrote sees the bytes that a connection took.
	Wrote func(*Conn, []byte)
	// Read sees a connection's bytes just before its process does.
	Read func(*Conn, []byte)
	// Step sees each message just before its task does.
	Step func(p *Process, loop string, message any)
	// Disk sees each operation once it has run.
	Disk func(*Process, *port.Op, error)
}

// Packet is a datagram on its way.
type Packet struct {
	From, To netip.AddrPort
	Data     []byte
	Sender   *Process
	// Receiver is nil until the datagram has been copied to each machine.
	Receiver *Machine
	// Reader is set on delivery.
	Reader *Process
}

// Reason is why a datagram was dropped.
type Reason string

// The reasons.
const (
	Lost         Reason = "loss"
	LostInBurst  Reason = "burst loss"
	Chosen       Reason = "chosen by the scenario"
	Partitioned  Reason = "partition"
	MulticastCut Reason = "multicast cut"
	OverMTU      Reason = "over the MTU"
	QueueFull    Reason = "link queue full"
	BufferFull   Reason = "receive buffer full"
	NoReceiver   Reason = "no receiver"
)

func (r Reason) String() string { return string(r) }
