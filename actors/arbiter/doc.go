// Package arbiter grants the leases of strict groups. It is not API.
//
// Every daemon that is given -arbiters runs the actor, which connects to all of
// them and passes on its strict members' heartbeats. On a daemon that listens as
// one, the actor is also a voter in etcd's raft.
//
// The log holds only grants and their ends. When a lease runs out is known to
// the leader alone, by its own clock, and three rules keep that safe:
//
//   - A lease is ended only when its holder has given it up, or a term and a
//     tenth after it was last renewed.
//   - A new leader counts every lease as just renewed.
//   - A renewal is answered only after a majority has confirmed the leader, so
//     the next leader's count starts later than the holder's.
//
// A voter's id is drawn when its file is made, and lives only there. One that
// has lost its disk is therefore a stranger, whom the leader puts in the place
// of the voter that has gone.
//
// Raft draws its election timeouts from a source that cannot be seeded, so only
// the leader is ticked, and elections are started by a timer here.
package arbiter
