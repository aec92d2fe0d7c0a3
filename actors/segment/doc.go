// Package segment carries one service between daemons: reliable, paced streams
// over UDP. docs/segment.md specifies the protocol. It is not API.
//
// The actor only translates messages. A sender owns each stream that leaves,
// with its store of packets and its members; a receiver owns each that arrives,
// with its window and its flow control; the directory finds inboxes. All take
// the time as an argument and report their next deadline.
//
// The segment passes on every byte that is in order, at once. A slow client
// pushes back only by keeping the window shut, so UDP is always read.
package segment
