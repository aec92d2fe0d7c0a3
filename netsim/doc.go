// Package netsim is the ports of actors/port, simulated: networks, clocks, disks
// and loops that one seed repeats exactly. It is not API.
//
// A [World] has LANs and machines, a [Machine] has interfaces, a clock, a disk
// and processes, and a [Process] has a port.Host. Faults are exported fields,
// which may change at any moment, and methods such as [Machine.Crash].
//
// Everything runs on the goroutine that calls [World.Run], in two layers. The
// kernels' work (a datagram arrives, an alarm falls due) happens at set times.
// It makes work ready in processes (a task has a message, a socket has a batch
// to post), and the seed picks which of those goes next. Work takes no time:
// the clock moves only when nothing is ready.
//
// The caller owes determinism in return: no goroutines, real clocks or map
// order in what it runs. Bytes that a port has taken back are overwritten, so
// code that keeps them too long fails here as it would under load.
//
// Not simulated: processor time, IP fragments (a datagram over the MTU is
// refused or lost), multicast routing, IPv6, and TCP's congestion control (loss
// only delays a stream).
package netsim
