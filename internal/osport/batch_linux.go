package osport

import (
	"encoding/binary"
	"net/netip"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvbus/rvbus/actors/port"
)

// batchSlots is how many datagrams, or merged runs of them, one call receives.
const batchSlots = 16

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

// control is a control message of up to 8 bytes.
type control struct {
	unix.Cmsghdr
	value [8]byte
}

// batch is the memory for one recvmmsg. It is a mebibyte, so sockets share a
// pool and hold none while they wait.
type batch struct {
	headers  [batchSlots]mmsghdr
	vectors  [batchSlots]unix.Iovec
	sources  [batchSlots]unix.RawSockaddrInet4
	controls [batchSlots][2]control
	data     *[batchSlots][maxDatagram]byte
	event    port.Datagrams
}

var batchPool = sync.Pool{New: func() any {
	b := &batch{data: new([batchSlots][maxDatagram]byte)}
	for i := range b.headers {
		b.vectors[i].Base = &b.data[i][0]
		b.vectors[i].SetLen(maxDatagram)
		b.headers[i] = newHeader(&b.sources[i], &b.vectors[i])
		b.headers[i].Control = (*byte)(unsafe.Pointer(&b.controls[i]))
		b.headers[i].SetControllen(int(unsafe.Sizeof(b.controls[i])))
	}
	return b
}}

func newHeader(address *unix.RawSockaddrInet4, vector *unix.Iovec) mmsghdr {
	return mmsghdr{Msghdr: unix.Msghdr{
		Name: (*byte)(unsafe.Pointer(address)), Namelen: unix.SizeofSockaddrInet4, Iov: vector, Iovlen: 1,
	}}
}

// batchCarrier sends a burst in one call, which UDP_SEGMENT keeps as one packet
// down to the driver, and receives many in one, merged again by UDP_GRO.
type batchCarrier struct {
	socket    *socket
	segmented atomic.Bool

	// These belong to the reader goroutine.
	tryReceive func(fd uintptr) bool // bound once, so that reading allocates nothing
	batch      *batch
	count      int
	errno      unix.Errno
	drops      dropCounter
}

// newBatchCarrier returns nil where the kernel, or a sandbox, lacks the calls.
func newBatchCarrier(s *socket, spec port.SocketSpec) carrier {
	for _, call := range []uintptr{unix.SYS_SENDMMSG, unix.SYS_RECVMMSG} {
		if _, errno := mmsg(call, s.fd, nil); errno != 0 {
			return nil
		}
	}
	c := &batchCarrier{socket: s, drops: dropCounter{filtered: filterable(spec.Ignore), buffer: s.buffer}}
	c.tryReceive = c.receiveOnce
	_, err := unix.GetsockoptInt(int(s.fd), unix.IPPROTO_UDP, unix.UDP_SEGMENT)
	c.segmented.Store(err == nil)
	// Without these the control messages never come, and nothing else changes.
	_ = unix.SetsockoptInt(int(s.fd), unix.IPPROTO_UDP, unix.UDP_GRO, 1)
	_ = unix.SetsockoptInt(int(s.fd), unix.SOL_SOCKET, unix.SO_RXQ_OVFL, 1)
	return c
}

func mmsg(call, fd uintptr, headers []mmsghdr) (int, unix.Errno) {
	for {
		n, _, errno := unix.Syscall6(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(headers))), uintptr(len(headers)), 0, 0, 0)
		if errno != unix.EINTR {
			return int(n), errno
		}
	}
}

func (c *batchCarrier) send(to netip.AddrPort, data []byte, size int) (int, error) {
	address := unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: to.Addr().As4()}
	binary.BigEndian.PutUint16(portBytes(&address), to.Port())
	if len(data) > size && !c.segmented.Load() {
		return c.sendEach(&address, data, size)
	}

	vector := unix.Iovec{Base: &data[0]}
	vector.SetLen(len(data))
	header := [1]mmsghdr{newHeader(&address, &vector)}
	if len(data) > size {
		segment := control{Cmsghdr: unix.Cmsghdr{Level: unix.IPPROTO_UDP, Type: unix.UDP_SEGMENT}}
		segment.SetLen(unix.CmsgLen(2))
		binary.NativeEndian.PutUint16(segment.value[:], uint16(size))
		header[0].Control = (*byte)(unsafe.Pointer(&segment))
		header[0].SetControllen(unix.CmsgSpace(2))
	}
	_, errno := mmsg(unix.SYS_SENDMMSG, c.socket.fd, header[:])
	switch {
	case errno == 0:
		return (len(data) + size - 1) / size, nil
	case len(data) <= size:
		return 0, errno
	case errno == unix.EIO || errno == unix.EOPNOTSUPP:
		// The driver or an IPsec route cannot segment, and never will.
		c.segmented.Store(false)
	case errno != unix.EINVAL && errno != unix.EMSGSIZE:
		// Those two mean that this route's MTU is too small, and single
		// datagrams may be fragmented. Any other error would only repeat.
		return 0, errno
	}
	return c.sendEach(&address, data, size)
}

func (c *batchCarrier) sendEach(address *unix.RawSockaddrInet4, data []byte, size int) (int, error) {
	var headers [port.MaxBurstDatagrams]mmsghdr
	var vectors [port.MaxBurstDatagrams]unix.Iovec
	count := 0
	for at := 0; at < len(data); at += size {
		vectors[count].Base = &data[at]
		vectors[count].SetLen(min(size, len(data)-at))
		headers[count] = newHeader(address, &vectors[count])
		count++
	}
	for sent := 0; sent < count; {
		n, errno := mmsg(unix.SYS_SENDMMSG, c.socket.fd, headers[sent:count])
		if errno != 0 {
			return sent, errno
		}
		sent += n
	}
	return count, nil
}

func (c *batchCarrier) receive(sink port.Sink) error {
	if err := c.socket.raw.Read(c.tryReceive); err != nil {
		return err
	}
	b := c.batch
	c.batch = nil
	defer batchPool.Put(b)
	if c.errno != 0 {
		return c.errno
	}

	b.event = port.Datagrams{List: b.event.List[:0]}
	for i := range c.count {
		header, source := &b.headers[i], &b.sources[i]
		data := b.data[i][:header.length]
		size, drops := len(data), uint32(0)
		for _, message := range b.controls[i][:uintptr(header.Controllen)/unsafe.Sizeof(control{})] {
			switch value := binary.NativeEndian.Uint32(message.value[:]); {
			case message.Level == unix.IPPROTO_UDP && message.Type == unix.UDP_GRO && value > 0:
				size = int(value)
			case message.Level == unix.SOL_SOCKET && message.Type == unix.SO_RXQ_OVFL:
				drops = value
			}
		}
		header.SetControllen(int(unsafe.Sizeof(b.controls[i])))
		b.event.Dropped += c.drops.received(len(data), drops)

		from := netip.AddrPortFrom(netip.AddrFrom4(source.Addr), binary.BigEndian.Uint16(portBytes(source)))
		for first := true; first || len(data) > 0; first = false {
			end := min(size, len(data))
			b.event.List = append(b.event.List, port.Datagram{From: from, Data: data[:end:end]})
			data = data[end:]
		}
	}
	if c.count < batchSlots {
		c.drops.emptied()
	}
	sink.Post(&b.event)
	return nil
}

func (c *batchCarrier) receiveOnce(fd uintptr) bool {
	b := batchPool.Get().(*batch)
	c.count, c.errno = mmsg(unix.SYS_RECVMMSG, fd, b.headers[:])
	if c.errno == unix.EAGAIN {
		batchPool.Put(b)
		c.drops.emptied()
		return false
	}
	c.batch = b
	return true
}

func portBytes(address *unix.RawSockaddrInet4) []byte {
	return (*[2]byte)(unsafe.Pointer(&address.Port))[:]
}

// dropCounter turns the kernel's running count of drops into overflows. That
// count includes what the socket's filter refused, so on a filtered socket a
// rise is believed only beside a backlog that could have filled the buffer.
type dropCounter struct {
	filtered bool
	buffer   int

	last    uint32
	backlog int  // memory of the datagrams read since the socket was empty
	brimmed bool // the next datagram may follow an overflow
}

// packetOverhead is about what the kernel charges a datagram beside its bytes.
const packetOverhead = 1024

// received returns the overflows just before a datagram that carried count.
func (d *dropCounter) received(size int, count uint32) int {
	rise := int(count - d.last)
	if d.filtered && !d.brimmed {
		rise = 0
	}
	d.last = count
	d.backlog += size + packetOverhead
	d.brimmed = d.backlog >= d.buffer/2
	return rise
}

func (d *dropCounter) emptied() { d.backlog = 0 }
