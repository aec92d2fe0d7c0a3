// Package node runs a daemon on the operating system's ports, and reads the
// addresses that it is to listen on. rvd and client/embedded share it. It is not
// API.
package node
