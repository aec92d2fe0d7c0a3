// Package dq shares tasks among the members of distributed queues. It is not API.
//
// Each daemon keeps a desk for each queue that has a member there. The members
// elect one of themselves with package ft, and its daemon runs the [scheduler]:
// it takes plain tasks from the bus and certified ones from package ledger, and
// gives each to one worker. Every desk, the scheduler's own included, talks to
// it in a session, which is a byte stream each way. A session that has a gap or
// falls silent is dropped, and the desk opens another.
//
// A desk opens each session by saying which tasks its workers hold and which
// they finished last. A new scheduler waits for that before it gives out a task
// that the ledger has marked. So a change of scheduler repeats only the tasks
// whose fate no living desk knows.
//
// Only the actor, in actor.go, touches a port.
package dq
