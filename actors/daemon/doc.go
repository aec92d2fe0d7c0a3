// Package daemon wires the actors into a daemon. It is not API.
//
// One root actor accepts connections, reads each up to its first init, and hands
// it to the service that it names. Each service is a hub and, unless it is kept
// local, a segment, together on a loop of their own.
package daemon
