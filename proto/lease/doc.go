// Package lease has the bytes that daemons exchange with arbiters, and arbiters
// with each other. It is not API.
//
// A connection starts, each way, with a magic and a version. Records follow: a
// length of 32 bits, a kind, and a body. Numbers are big-endian.
package lease
