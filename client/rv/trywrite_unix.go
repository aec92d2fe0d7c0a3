//go:build unix

package rv

import (
	"net"
	"syscall"
)

// newTryWrite returns a write that never waits, for one caller at a time. It
// leaves errors for the ordinary write of the rest to find. Only bare sockets
// qualify: a type that wraps one may need to see the bytes.
func newTryWrite(socket net.Conn) func([]byte) int {
	var raw syscall.RawConn
	switch s := socket.(type) {
	case *net.TCPConn:
		raw, _ = s.SyscallConn()
	case *net.UnixConn:
		raw, _ = s.SyscallConn()
	}
	if raw == nil {
		return nil
	}
	var (
		data    []byte
		written int
	)
	once := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(b []byte) int {
		data, written = b, 0
		_ = raw.Write(once)
		data = nil
		return max(written, 0)
	}
}
