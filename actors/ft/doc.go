// Package ft elects the active members of fault-tolerance groups. It is not API.
//
// [Groups] is the election, as a value that does no I/O. Each daemon decides
// for its own members only, from what it knows of all:
//
//   - A member activates when fewer than its goal outrank it or are active.
//   - It is told to deactivate when as many as its goal outrank it, and counts
//     as active until it says that it has. So a handover has no overlap.
//   - It counts for nothing once it has left, or has been silent for its
//     activation interval.
//
// Daemons tell each other of their members in signals, which may be lost. So
// each change is sent several times, and a daemon that misses a heartbeat asks
// for it until the member's time is up.
//
// The actor from [Feature] serves the libraries' calls. For a strict member it
// passes each heartbeat on to the arbiters, and they decide instead.
package ft
