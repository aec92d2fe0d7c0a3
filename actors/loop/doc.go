// Package loop is how protoactor runs here. It is not API.
//
// Every actor gets a mailbox that keeps no queue and starts no goroutine: it
// hands each message to a [port.Loop], which runs one step at a time. In
// production that is done by whichever I/O goroutine posted; in the simulator
// the seed chooses. Actors therefore use none of protoactor's futures, timers,
// children or supervisors, all of which read the wall clock.
//
// A panic in a step is caught here. The actor is told which message caused it,
// by a [Failed], and ends the one client or link that the message was about.
package loop
