package osport

import (
	"errors"
	"os"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"

	"github.com/rvbus/rvbus/actors/port"
)

func prepareSocket(fd uintptr, spec port.SocketSpec) error {
	if !spec.Shared {
		return nil
	}
	return os.NewSyscallError("setsockopt", errors.Join(
		unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 1),
		unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)))
}

func setMulticastInterface(fd uintptr, via port.Interface) error {
	return unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MULTICAST_IFINDEX, via.Index)
}

func forceBuffers(uintptr, int) bool { return false }

func newBatchCarrier(*socket, port.SocketSpec) carrier { return nil }

func receiveBuffer(fd uintptr) int { return socketOption(fd, unix.SO_RCVBUF) }

func sendQueue(fd uintptr) int { return socketOption(fd, unix.SO_NWRITE) }

func receiveQueue(fd uintptr) int { return socketOption(fd, unix.SO_NREAD) }

func socketOption(fd uintptr, option int) int {
	n, _ := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, option)
	return n
}

// syncData relies on Go's Sync, which here is F_FULLFSYNC: fsync would leave the
// bytes in the drive's cache.
func syncData(file *os.File) error { return file.Sync() }

// defaultRoute returns the index of the default route's interface, or 0.
func defaultRoute() int {
	table, _ := route.FetchRIB(unix.AF_INET, route.RIBTypeRoute, 0)
	messages, _ := route.ParseRIB(route.RIBTypeRoute, table)
	for _, message := range messages {
		r, ok := message.(*route.RouteMessage)
		if !ok || r.Flags&(unix.RTF_GATEWAY|unix.RTF_IFSCOPE) != unix.RTF_GATEWAY || len(r.Addrs) <= unix.RTAX_DST {
			continue
		}
		if to, ok := r.Addrs[unix.RTAX_DST].(*route.Inet4Addr); ok && to.IP == [4]byte{} {
			return r.Index
		}
	}
	return 0
}
