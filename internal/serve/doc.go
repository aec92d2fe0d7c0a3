// Package serve is the life of a daemon's process: its command line, log,
// signals and exit status. It is not API.
package serve
