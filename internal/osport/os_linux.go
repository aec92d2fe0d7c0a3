package osport

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rvbus/rvbus/actors/port"
)

// prepareSocket sets what must be in place before the first datagram can come.
func prepareSocket(fd uintptr, spec port.SocketSpec) error {
	if spec.Shared {
		if err := unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
			return os.NewSyscallError("setsockopt SO_REUSEADDR", err)
		}
	}
	if filterable(spec.Ignore) {
		_ = ignoreSource(fd, spec.Ignore) // it only saves work
	}
	// By default a socket gets every group that anyone on the host has joined.
	// Sandboxes that lack the option do not have that habit either.
	err := unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MULTICAST_ALL, 0)
	if errors.Is(err, unix.ENOPROTOOPT) {
		return nil
	}
	return os.NewSyscallError("setsockopt IP_MULTICAST_ALL", err)
}

func filterable(source netip.AddrPort) bool { return source.Addr().Is4() }

// ignoreSource drops one sender's datagrams before they can wake the reader.
func ignoreSource(fd uintptr, source netip.AddrPort) error {
	const ipHeader = 1<<32 - 0x100000 // SKF_NET_OFF; plain offsets start at the UDP header
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_H | unix.BPF_ABS, K: 0},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(source.Port()), Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: ipHeader + 12},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: binary.BigEndian.Uint32(source.Addr().AsSlice()), Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1<<32 - 1},
	}
	return unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER,
		&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}

// setMulticastInterface names the address too, which becomes the source.
func setMulticastInterface(fd uintptr, via port.Interface) error {
	request := unix.IPMreqn{Ifindex: int32(via.Index)}
	copy(request.Address[:], via.Addr.Addr().AsSlice())
	return unix.SetsockoptIPMreqn(int(fd), unix.IPPROTO_IP, unix.IP_MULTICAST_IF, &request)
}

// forceBuffers passes net.core.rmem_max, if the process has CAP_NET_ADMIN.
func forceBuffers(fd uintptr, size int) bool {
	return unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, size) == nil &&
		unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_SNDBUFFORCE, size) == nil
}

// receiveBuffer halves what Linux reports, as it doubles what it is asked for.
func receiveBuffer(fd uintptr) int {
	size, _ := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF)
	return size / 2
}

func sendQueue(fd uintptr) int {
	n, _ := unix.IoctlGetUint32(int(fd), unix.SIOCOUTQ)
	return int(n)
}

func receiveQueue(fd uintptr) int {
	n, _ := unix.IoctlGetUint32(int(fd), unix.SIOCINQ)
	return int(n)
}

func syncData(file *os.File) error {
	for {
		if err := unix.Fdatasync(int(file.Fd())); !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("fdatasync "+file.Name(), err)
		}
	}
}

// defaultRoute returns the index of the default route's interface, or 0.
func defaultRoute() int {
	table, _ := os.ReadFile("/proc/net/route")
	via, err := net.InterfaceByName(cheapestDefault(string(table)))
	if err != nil {
		return 0
	}
	return via.Index
}

func cheapestDefault(table string) (name string) {
	const device, metric, mask = 0, 6, 7 // columns
	var least uint64
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		if len(row) <= mask || row[mask] != "00000000" || row[device] == "*" {
			continue
		}
		if cost, _ := strconv.ParseUint(row[metric], 10, 32); name == "" || cost < least {
			name, least = row[device], cost
		}
	}
	return name
}
