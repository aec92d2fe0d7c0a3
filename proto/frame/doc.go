// Package frame is the protocol between a client and its daemon, as bytes: the
// opening records, the init exchange, and the envelopes that follow.
// docs/client-protocol.md describes it. It is not API.
//
// Decoders read in place, so their results alias their input. Encoders append
// to the caller's buffer.
package frame
