package osport

import (
	"errors"
	"net/netip"
	"os"

	"golang.org/x/sys/windows"

	"github.com/rvbus/rvbus/actors/port"
)

const errRefused = windows.WSAECONNREFUSED

// Go's poller here waits for completions, so there is no call that only tries.
func newDirectStream(c *conn) stream { return newBufferedStream(c) }

func newBatchCarrier(*socket, port.SocketSpec) carrier { return nil }

func (s *socket) sendOne(to netip.AddrPort, data []byte) error {
	_, err := s.udp.WriteToUDPAddrPort(data, to)
	return err
}

func prepareSocket(fd uintptr, spec port.SocketSpec) error {
	if !spec.Shared {
		return nil
	}
	return os.NewSyscallError("setsockopt", windows.SetsockoptInt(windows.Handle(fd), windows.SOL_SOCKET, windows.SO_REUSEADDR, 1))
}

func setMulticastInterface(fd uintptr, via port.Interface) error {
	var address [4]byte
	copy(address[:], via.Addr.Addr().AsSlice())
	return windows.SetsockoptInet4Addr(windows.Handle(fd), windows.IPPROTO_IP, windows.IP_MULTICAST_IF, address)
}

func forceBuffers(uintptr, int) bool { return false }

func receiveBuffer(fd uintptr) int {
	size, _ := windows.GetsockoptInt(windows.Handle(fd), windows.SOL_SOCKET, windows.SO_RCVBUF)
	return size
}

func sendQueue(uintptr) int { return 0 }

// tryLock reports whether it got the lock, which closing the file releases.
func tryLock(file *os.File) (bool, error) {
	err := windows.LockFileEx(windows.Handle(file.Fd()),
		windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("LockFileEx", err)
}

func syncData(file *os.File) error { return file.Sync() }

// syncNames has nothing to call: a folder opened for reading cannot be flushed,
// and NTFS journals its names.
func syncNames(*os.File) error { return nil }

func outOfSpace(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// defaultRoute returns the index of the default route's interface, or 0.
func defaultRoute() int {
	var index uint32
	if windows.GetBestInterfaceEx(&windows.SockaddrInet4{}, &index) != nil {
		return 0
	}
	return int(index)
}
