// Package session is one rv command's stay on the bus: joining, outlasting a
// lost daemon, printing what arrives, and leaving with everything sent. It is
// not API.
//
// Its transport is given no encoding, so subjects and messages here are the
// bus's own bytes. [Charset] and package show convert at the edges, and bytes
// that are not text in any encoding still survive being printed and sent again.
package session
