package main

import (
	"encoding/binary"
	"fmt"
)

// A payload ends with its sequence number. Numbers start at 1.
const (
	// probe numbers the messages that look for a route before the first burst.
	probe = 0
	// last marks each listener's last message of a burst.
	last = 1 << 63
)

func stamp(upToPayloadEnd []byte, number uint64) {
	binary.BigEndian.PutUint64(upToPayloadEnd[len(upToPayloadEnd)-8:], number)
}

// sequence is the numbers that one listener must get: next, and every step-th
// after it.
type sequence struct {
	next, step uint64
	begun      bool
}

// accept checks one message, and reports whether it ends the burst.
func (s *sequence) accept(message []byte) (done bool, err error) {
	if len(message) < 8 {
		return false, fmt.Errorf("got %q where message %d was due", message, s.next)
	}
	number := binary.BigEndian.Uint64(message[len(message)-8:])
	switch {
	case number&^last == s.next:
		s.next += s.step
		s.begun = true
		return number&last != 0, nil
	case number == probe && !s.begun:
		return false, nil
	}
	return false, fmt.Errorf("got message %d where %d was due: %.160q", number&^last, s.next, message)
}
