package rv

import (
	"context"
	"fmt"
	"time"

	"github.com/rvbus/rvbus/proto/link"
)

// announce wakes everything in await.
func (t *Transport) announce() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// await waits until ready holds, giving up the lock meanwhile. Whatever changes
// the answer must announce it. While the daemon is there only ctx bounds the
// wait, since being paced is no fault; without one, Config.Wait does.
func (t *Transport) await(ctx context.Context, ready func() bool) error {
	var expired <-chan time.Time
	for {
		switch {
		case ready():
			return nil
		case t.phase == closed || t.phase != open && !t.link.IsUp():
			return ErrClosed
		case t.link.IsUp():
			expired = nil
		case expired == nil:
			expired = time.After(t.cfg.Wait)
		}
		if t.changed == nil {
			t.changed = make(chan struct{})
		}
		changed := t.changed
		var err error
		t.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			err = ctx.Err()
		case <-expired:
			err = fmt.Errorf("%w for %v", ErrNoDaemon, t.cfg.Wait)
		}
		t.mu.Lock()
		if err != nil && !ready() {
			return err
		}
	}
}

// outcome is how a call to the daemon has ended, if it has.
type outcome struct {
	done bool
	err  error
}

// call waits for the Done event of a ticket, reading on meanwhile however far
// behind the callbacks are: it may be one of them that waits.
func (t *Transport) call(ctx context.Context, ticket link.Ticket) error {
	var o outcome
	t.calls[ticket] = &o
	t.expect()
	t.transmit()
	err := t.await(ctx, func() bool { return o.done })
	t.expecting--
	delete(t.calls, ticket)
	if err != nil {
		return err
	}
	return o.err
}

func (t *Transport) finish(ticket link.Ticket, err error) {
	if o := t.calls[ticket]; o != nil {
		o.done, o.err = true, err
		t.announce()
	}
}

// expect notes that an answer is due. The caller decrements t.expecting.
func (t *Transport) expect() {
	t.expecting++
	offer(t.backlog.resume, struct{}{})
}
