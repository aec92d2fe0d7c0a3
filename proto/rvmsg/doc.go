// Package rvmsg reads and writes RVMSG, the self-describing message format of
// Rendezvous: an ordered list of typed fields, whose names may repeat.
//
// Most programs use [Message], or Go structs through [Marshal] and [Unmarshal].
// Below them, a [View] reads encoded bytes in place and a [Builder] appends
// them to a buffer, both without allocating.
//
// Strings and names are bytes on the wire, with no mark of their character set.
// Where a function takes an encoding, it converts between that and UTF-8; nil
// leaves the bytes as they are.
package rvmsg
