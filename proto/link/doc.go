// Package link is a client's side of the conversation with its daemon, as a
// state machine with no clock, socket or goroutine. The Go client drives it over
// real sockets and the simulator over simulated ones. It is not API.
//
// A link finds a daemon in a list, shakes hands, keeps the transport's id and
// interests across connections, notices a silent daemon and tries again with
// backoff. It never sends a publish twice: those that a broken connection may
// have lost are covered by the advisory RVD.DISCONNECTED, and fail the next
// barrier.
//
// After every call the driver must, in this order:
//
//  1. act on [Link.Events], until there are none;
//  2. write [Link.Output] to the socket, now or when it has room;
//  3. arrange to call [Link.Tick] at [Link.Deadline].
//
// The driver bounds the output, by not publishing while [Link.Buffered] is high.
package link
