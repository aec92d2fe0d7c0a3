//go:build !linux

package osport

// hostWatch does nothing here: keepalive and the system's own limit on
// retransmission find a dead host.
type hostWatch struct{}

func newHostWatch(*conn) *hostWatch { return nil }

func (*hostWatch) wrote() {}

func (*hostWatch) stop() {}
