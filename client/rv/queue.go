package rv

import (
	"cmp"
	"context"
	"errors"
)

// Policy says what a full [Queue] discards.
type Policy uint8

// The policies are those of Rendezvous.
const (
	// DiscardNone is for a queue with no limit. When it falls behind, its
	// transports stop reading, as they do for a slow callback.
	DiscardNone Policy = iota
	// DiscardNew discards the message that arrives.
	DiscardNew
	// DiscardFirst discards the oldest messages.
	DiscardFirst
	// DiscardLast discards the newest of the messages that are waiting.
	DiscardLast
)

// QueueConfig describes a queue. The zero value is one with no limit.
type QueueConfig struct {
	// Name appears in the advisory QUEUE.LIMIT_EXCEEDED, as ADV_DESC.
	Name string
	// Limit is the most messages that may wait, and needs a Policy. Such a queue
	// never slows a sender. Warnings and errors from the bus do not count.
	Limit  int
	Policy Policy
	// Discard is how many messages DiscardFirst and DiscardLast take at a time.
	// The default is 1.
	Discard int
}

// Queue holds messages until the program dispatches them, so that callbacks run
// on goroutines of its choosing. Listeners of any number of transports may
// share one, and their messages keep their order of arrival.
type Queue struct {
	cfg   QueueConfig
	box   mailbox
	ready chan struct{}
}

// NewQueue returns an empty queue. It needs no closing.
func NewQueue(cfg QueueConfig) (*Queue, error) {
	switch {
	case cfg.Policy > DiscardLast || cfg.Limit < 0 || cfg.Discard < 0:
		return nil, errors.New("a queue's Policy must be one of those listed, and its Limit and Discard cannot be negative")
	case (cfg.Limit == 0) != (cfg.Policy == DiscardNone):
		return nil, errors.New("a queue needs both a Limit and a Policy, or neither")
	case cfg.Discard > cfg.Limit:
		return nil, errors.New("a queue cannot Discard more than its Limit")
	}
	cfg.Name, cfg.Discard = cmp.Or(cfg.Name, "queue"), max(cfg.Discard, 1)
	return &Queue{cfg: cfg, ready: make(chan struct{}, 1)}, nil
}

// Listen is [Transport.Listen] for callbacks that Dispatch and Poll run. A panic
// in one goes to their caller.
func (q *Queue) Listen(t *Transport, subj string, callback func(*Message)) (*Listener, error) {
	return t.listen(subj, callback, q)
}

// Dispatch waits for a message and runs its callback, or returns ctx's error.
// Several goroutines may dispatch one queue; their callbacks then overlap.
func (q *Queue) Dispatch(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for !q.Poll() {
		select {
		case <-q.ready:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Poll runs the callback of the oldest message, and reports whether there was one.
func (q *Queue) Poll() bool {
	q.box.mu.Lock()
	d := q.box.head
	if d != nil {
		if q.box.discard(d); q.box.head != nil {
			offer(q.ready, struct{}{})
		}
	}
	q.box.mu.Unlock()
	if d != nil {
		d.listener.callback(&d.Message)
	}
	return d != nil
}

// Len returns the number of messages that are waiting.
func (q *Queue) Len() int {
	q.box.mu.Lock()
	defer q.box.mu.Unlock()
	return q.box.length
}

// enforce applies the limit after d has been put last, and returns how many
// messages it discarded.
func (q *Queue) enforce(d *delivery) (discarded int) {
	box := &q.box
	if q.cfg.Limit == 0 || box.length-box.warnings <= q.cfg.Limit {
		return 0
	}
	if q.cfg.Policy == DiscardNew {
		box.discard(d)
		return 1
	}
	victim := d.prev
	if q.cfg.Policy == DiscardFirst {
		victim = box.head
	}
	for victim != nil && discarded < q.cfg.Discard {
		next := victim.prev
		if q.cfg.Policy == DiscardFirst {
			next = victim.next
		}
		if !victim.warning {
			box.discard(victim)
			discarded++
		}
		victim = next
	}
	return discarded
}
