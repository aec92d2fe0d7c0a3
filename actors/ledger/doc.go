// Package ledger is certified messaging: the actor that keeps a service's
// ledgers, and that listens on behalf of its certified listeners. It is not API.
//
// The sender's side is a ledger. Its book says who is owed what, and its
// journal keeps the book and the messages on the Disk port. A message is synced
// before it is sent or accepted. Every other change takes effect at once and
// reaches the disk no later than the next message does, so a crash can only
// undo it, which at worst repeats a message, marked.
//
// The listener's side is a holder, with a source for each ledger and a lane for
// each subject. A lane takes the multicast copy of a message when that is the
// next one and there is room, and otherwise fetches it. Nothing between daemons
// has to arrive: each side repeats its state until the other has acted on it.
package ledger
