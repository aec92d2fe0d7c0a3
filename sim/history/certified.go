package history

import "fmt"

// The notes of certified messaging. A message is known by the ID in its field
// "cm", which is the index of its Sent among all of them.

// Sent is a program's call to send a certified message.
type Sent struct {
	ID              int
	Sender, Subject string
	// Process counts the client's restarts.
	Process int
	// To is the requester, if it is a reply.
	To                string
	Volatile, Limited bool
}

func (s Sent) String() string {
	return fmt.Sprintf("%s sends %d on %s, certified", s.Sender, s.ID, s.Subject)
}

// Accepted is the end of that call. Daemon is a place, which outlives restarts.
type Accepted struct {
	ID            int
	Daemon        string
	Ledger, Seqno uint64
}

func (a Accepted) String() string {
	return fmt.Sprintf("%d is accepted as %d of ledger %x on %s", a.ID, a.Seqno, a.Ledger, a.Daemon)
}

// NotAccepted is its other end.
type NotAccepted struct {
	ID     int
	Reason string
}

func (n NotAccepted) String() string { return fmt.Sprintf("%d is not accepted: %s", n.ID, n.Reason) }

// Agreed says that a sender's process has registered a listener or, if Process
// is 0, that the listener has been told that it is certified.
type Agreed struct {
	Sender, Listener, Pattern string
	Process                   int
	Ledger                    uint64
}

func (a Agreed) String() string {
	return fmt.Sprintf("%s is certified on %s by %s, in ledger %x", a.Listener, a.Pattern, a.Sender, a.Ledger)
}

// Collecting says that a name will take and confirm whatever matches a pattern.
type Collecting struct {
	Listener, Pattern string
	SkipsOld          bool
}

func (c Collecting) String() string { return c.Listener + " collects " + c.Pattern }

// Handled is a certified message in a listener's callback. Its ID is -1 if it is
// not exactly one that was sent.
type Handled struct {
	ID                        int
	Listener, Sender, Subject string
	Ledger, Seqno             uint64
	Redelivered               bool
}

func (h Handled) String() string {
	return fmt.Sprintf("%s handles %d as %s %d of ledger %x, redelivered %v", h.Listener, h.ID, h.Subject, h.Seqno, h.Ledger, h.Redelivered)
}

// Confirmed is a listener's call to confirm what it has handled.
type Confirmed Handled

func (c Confirmed) String() string { return fmt.Sprintf("%s confirms %d", c.Listener, c.ID) }

// GivenUp is DELIVERY.UNAVAILABLE at a listener or, with none, DELIVERY.FAILED at the sender.
type GivenUp struct {
	Listener, Sender, Subject string
	First, Last               uint64
}

func (g GivenUp) String() string {
	return fmt.Sprintf("%s %d to %d of %s are given up, %q is told", g.Subject, g.First, g.Last, g.Sender, g.Listener)
}
