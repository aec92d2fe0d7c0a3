package history

import (
	"fmt"
	"time"
)

// What may happen to a member of a queue.
const (
	// Admitted says that a scheduler has it, and Drained that it has left in good order.
	Admitted = "is admitted"
	Drained  = "has drained"
	// Enrols gives its terms, at each connection and each change.
	Enrols    = "enrols"
	Schedules = "becomes the scheduler"
	Retires   = "is no longer the scheduler"
	Overflows = "discards plain tasks"
	Dies      = "ends"

	Starts    = "starts"
	Completes = "completes"
	Fails     = "fails"
	// Buries is the listener that gets a dead letter.
	Buries = "buries"
)

// TaskID names a task. A plain one has only its Message, which is its index in
// History.Messages. That of a certified one is the ID of its Sent.
type TaskID struct {
	Message       int
	Sender        string
	Ledger, Seqno uint64
}

func (id TaskID) String() string {
	if id.Seqno == 0 {
		return fmt.Sprintf("plain task %d", id.Message)
	}
	return fmt.Sprintf("task %d (%d from %s)", id.Message, id.Seqno, id.Sender)
}

// QueueTerms are the terms of a member that bear on the promises.
type QueueTerms struct {
	Subject                          string
	Tasks, SchedulerWeight, Attempts int
	Activation, Complete             time.Duration
}

// QueueEvent is a note about a member of a queue.
type QueueEvent struct {
	Client, Queue, What string
	// Conn is its connection at the time, or -1.
	Conn  int
	Terms QueueTerms

	// Run pairs a Starts with its end. Intact says that the task is what was sent.
	Task           TaskID
	Run            int
	Marked, Intact bool
}

func (e QueueEvent) String() string {
	switch {
	case e.Run == 0:
		return e.Client + " " + e.What
	case e.Marked && e.What == Starts:
		return fmt.Sprintf("%s starts %v, redelivered", e.Client, e.Task)
	}
	return fmt.Sprintf("%s %s %v", e.Client, e.What, e.Task)
}
