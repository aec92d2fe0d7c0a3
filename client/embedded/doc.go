// Package embedded runs the daemon inside a Go program: for tests, and for
// programs that should need nothing installed beside them.
//
// It is the daemon that rvd runs. With the zero [Config] it opens no fixed port,
// console or data folder, and its messages stay within it.
package embedded
