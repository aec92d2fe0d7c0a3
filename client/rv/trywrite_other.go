//go:build !unix

package rv

import "net"

// newTryWrite returns nil: here every write is the writer goroutine's.
func newTryWrite(net.Conn) func([]byte) int { return nil }
