// Rvd is the bus daemon. It serves the clients of one host over RV's client
// protocol, and exchanges their messages with other daemons. Its flags are
// described in docs/rvd.md. The package is not API.
package main
