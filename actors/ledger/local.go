package ledger

import (
	"time"

	"github.com/rvbus/rvbus/actors/loop"
	"github.com/rvbus/rvbus/proto/subject"
)

// This file is what other actors of the service use. They find this one in
// bus.Site.Others, under FeatureName.

// FeatureName is the second element of the feature's calls.
const FeatureName = "CM"

// Hold makes its Owner the holder of a listener name, which asks for old
// messages. A further Hold changes the subjects and the window. A ledger serves
// one holder of a name at a time: the one that asked last, once the one before
// has had a second. What an earlier holder may have been given is marked.
type Hold struct {
	Name     string
	Owner    *loop.Ref
	Subjects []subject.Subject
	// Messages and Bytes bound what has been offered and not confirmed. The
	// rest stays in the ledgers. Zero is a client's window.
	Messages, Bytes int
}

// Drop undoes a Hold. The agreements stay, and what was not confirmed goes to
// the next holder.
type Drop struct {
	Name string
}

// Offer gives a holder messages, which it may keep.
type Offer struct {
	Name       string
	Deliveries []Delivery
}

// Delivery is one certified message.
type Delivery struct {
	// Tag confirms it. No other delivery of this actor has the same.
	Tag     uint64
	Subject subject.Subject
	Reply   string
	Data    []byte

	Sender string
	// Seqno is 0 if the sender has disallowed the name.
	Ledger, Seqno uint64
	Redelivered   bool
}

// Advice gives a holder one whole RVCM advisory frame.
type Advice struct {
	Name  string
	Frame []byte
}

// Confirm confirms deliveries, in any order. Unknown tags are ignored.
type Confirm struct {
	Name string
	Tags []uint64
}

// Submit sends a message from this daemon's durable ledger of that Name, which
// is made if need be. It comes back to its Owner, with Seqno or Err set, once the
// message is synced or has failed. Until then it must not be touched.
type Submit struct {
	Name    string
	Owner   *loop.Ref
	Tag     any
	Subject subject.Subject
	Reply   string
	Data    []byte
	// To, if set, is a listener that is owed the message, registered or not.
	To        string
	TimeLimit time.Duration

	Seqno uint64
	Err   error
}
