// Package osport is the operating system behind the interfaces of actors/port.
// It is not API.
//
// The goroutine that reads a socket also runs the actors that the bytes are
// for, and they write to other sockets from there, so a message crosses the
// daemon without changing goroutine and without allocating. Whatever would wait
// (a full socket, a name, the disk) gets a goroutine only for as long as it does.
//
// Each path that relies on one kernel has a portable one beside it, which
// [Options.Portable] selects on every system.
package osport
