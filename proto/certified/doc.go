// Package certified is the calls of certified messaging, and a client's side of
// them. It is not API.
//
// A [Client] is pure state on a link. It keeps what the daemon has not answered
// and repeats it on each connection, so its driver only has to pass on what the
// program asks and what the handler is given. docs/certified.md describes the
// calls.
package certified
