package rv

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"time"
)

// Close ends the transport. Messages that await their callback are discarded,
// and requests fail with [ErrClosed]. Callbacks that are running finish, and
// then what has been sent is flushed; each of these steps has Config.Wait. The
// error is nil only if the daemon has read every message since the last Flush.
//
// No goroutine of the transport is left. Close may also be called from a
// callback, and then waits for none. Later calls return nil.
func (t *Transport) Close() error {
	t.mu.Lock()
	first := t.phase == open
	if first {
		t.phase = draining
		close(t.closing)
		for l := range t.inbound.all() {
			l.stopped.Store(true)
		}
		for l := range t.inbound.all() {
			l.discardWaiting()
		}
		offer(t.backlog.resume, struct{}{})
		t.announce()
	}
	t.mu.Unlock()

	var stuck error
	if !inCallback() {
		stuck = t.awaitCallbacks()
	} else if !first {
		return nil // the first Close may be waiting for this callback
	}
	if !first {
		t.workers.Wait()
		return nil
	}

	t.mu.Lock()
	if t.certified != nil {
		stuck = errors.Join(stuck, t.certified.closeNames())
	}
	err := t.lastFlush()
	t.phase = closed
	t.hangUp()
	t.timer.Stop()
	close(t.done)
	t.announce()
	t.mu.Unlock()
	t.workers.Wait()
	return errors.Join(err, stuck)
}

func (t *Transport) lastFlush() error {
	t.phase = flushing
	if t.link.Settled() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), t.cfg.Wait)
	defer cancel()
	switch err := t.sync(ctx); {
	case errors.Is(err, ErrClosed):
		return ErrUnconfirmed
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the daemon had not read everything after %v: %w", t.cfg.Wait, ErrUnconfirmed)
	default:
		return err
	}
}

func (t *Transport) awaitCallbacks() error {
	finished := make(chan struct{})
	go func() {
		t.callbacks.Wait()
		close(finished)
	}()
	select {
	case <-finished:
		return nil
	case <-time.After(t.cfg.Wait):
		return fmt.Errorf("a callback was still running after %v", t.cfg.Wait)
	}
}

// inCallback says whether the caller is some listener's callback. Asking the
// stack costs Close a few microseconds, and the callbacks nothing.
func inCallback() bool {
	run := runtime.FuncForPC(reflect.ValueOf((*Listener).run).Pointer()).Name()
	serve := runtime.FuncForPC(reflect.ValueOf((*Worker).serve).Pointer()).Name()
	var callers [64]uintptr
	for skip := 0; ; skip += len(callers) {
		n := runtime.Callers(skip, callers[:])
		if n == 0 {
			return false
		}
		frames := runtime.CallersFrames(callers[:n])
		for more := true; more; {
			var f runtime.Frame
			if f, more = frames.Next(); f.Function == run || f.Function == serve {
				return true
			}
		}
	}
}
