package history

import "time"

// Daemon is one life of a daemon process; a restart begins another.
type Daemon struct {
	// Span runs from its start until it was killed or told to stop.
	Span
	Host int
	// Killed is set if it had no chance to say goodbye.
	Killed bool
	Limits Limits
	// Memory is its gauge, read a few times a second and noted when it changed.
	Memory []Sample
	Log    []Line
}

// Limits are the settings on which the promises depend.
type Limits struct {
	// Pacing is "fair", "slowest" or "none".
	Pacing                                          string
	Reliability, MaxBacklogAge                      time.Duration
	RepairBuffer, MaxBacklog, MaxMemory, MaxMessage int
}

// Sample is a reading of a gauge.
type Sample struct {
	At    time.Duration
	Bytes int
}

// Line is one record of a daemon's log, at level Info or above.
type Line struct {
	At      time.Duration
	Level   string
	Message string
	Attrs   map[string]string
}

// Stream is one daemon's output on one service, as the sockets saw it.
type Stream struct {
	// Span runs from its first packet to its last.
	Span
	Daemon  int
	Service uint16
	// Inbox is set for a stream to one other daemon.
	Inbox bool
	// Bytes is the size of its data packets, repairs aside.
	Bytes int
	// Heard has, for each daemon that a packet of it reached, when one last did.
	Heard map[int]time.Duration
}
