package bus

import (
	"github.com/rvbus/rvbus/actors/loop"
	"github.com/rvbus/rvbus/proto/lease"
)

// Petition has the daemon's link to the arbiters pass on a strict member's
// heartbeat. Each *lease.Verdict for that member then goes to From, until a
// petition withdraws it.
type Petition struct {
	lease.Request
	From *loop.Ref
}
