package history

import (
	"fmt"
	"time"
)

// What may happen to a member or a monitor of a group.
const (
	// Joins follows each connection, and Departs is a process that ends or leaves.
	Joins    = "joins"
	Departs  = "departs"
	Reweighs = "changes its weight"
	// Blocks is a callback that takes long enough to stop the heartbeats.
	Blocks = "is held up"

	Prepare    = "is told PREPARE"
	Activate   = "is told ACTIVATE"
	Deactivate = "is told DEACTIVATE"
	// Stops ends what Activate began: the program has stood down or, by its own
	// clock, its lease has ended. A lease outlasts a process that is killed.
	Stops = "stops"

	Counts = "counts"
)

// GroupEvent is a note about a member or a monitor.
type GroupEvent struct {
	Client, What string
	// Group has the name and the service. An ordinary group is also confined to a
	// Segment, which is equal for those that should hear each other.
	Group, Segment string

	Weight, Goal int
	Activation   time.Duration
	Strict       bool
	// Token is for Activate, Deactivate and Stops, and Active for Counts.
	Token  uint64
	Active int
}

func (e GroupEvent) String() string {
	switch {
	case e.What == Counts:
		return fmt.Sprintf("%s counts %d active", e.Client, e.Active)
	case e.Strict && e.Token != 0:
		return fmt.Sprintf("%s %s, token %d", e.Client, e.What, e.Token)
	}
	return fmt.Sprintf("%s (weight %d) %s", e.Client, e.Weight, e.What)
}

// Settling is how long a group may take to be right again after a change or a
// fault. That covers a reconnection, an election of arbiters, a stale member's
// time running out, and a handover.
func Settling(activation time.Duration) time.Duration { return 3*activation + 4*time.Second }
