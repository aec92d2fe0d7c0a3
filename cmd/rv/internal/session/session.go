package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const (
	// grace is how long a command may go on after a signal. Closing the transport
	// then frees one that is stuck behind a slow listener or a lost daemon.
	grace = 5 * time.Second
	// lastCall bounds the wait, at the end, for messages already on their way.
	lastCall = time.Second
)

// Config says where to join. The first three are the flags of the same names.
type Config struct {
	Service, Network, Daemon string
	Description              string
	Notes                    *show.Notes
	// Quiet leaves out the note about a service with no network.
	Quiet bool
}

// Session is a transport, with the notes about it.
type Session struct {
	*rv.Transport
	Notes *show.Notes

	// unconfirmed says that some messages went down with a connection.
	unconfirmed bool
	// refusals holds the daemon's complaints, from the first Publish on, and
	// refused says that there was one.
	refusals *rv.Queue
	refused  bool

	certifying *certifying

	closed chan error
	finish context.CancelFunc
}

// Open joins the bus, or fails if no daemon is there now. Cancelling ctx asks
// the session's methods to wind up.
func Open(ctx context.Context, config Config) (*Session, error) {
	t, err := rv.Dial(ctx, rv.Config{
		Service: config.Service, Network: config.Network, Daemon: config.Daemon,
		Floating: config.Network == "", Description: config.Description,
		OnAdvisory: config.Notes.Advisory,
	})
	if errors.Is(err, rv.ErrNoDaemon) {
		return nil, fmt.Errorf("%w; start rvd, or name another with -daemon", err)
	}
	if err != nil {
		return nil, err
	}
	if t.Status().Local && !config.Quiet {
		config.Notes.Once("this service has no network, so its messages stay on this host; " +
			"to reach others, give -network, or start rvd with -default-network or -peers")
	}
	finished, finish := context.WithCancel(context.WithoutCancel(ctx))
	s := &Session{Transport: t, Notes: config.Notes, closed: make(chan error, 1), finish: finish}
	go func() {
		select {
		case <-finished.Done():
		case <-ctx.Done():
			select {
			case <-finished.Done():
			case <-time.After(grace):
			}
		}
		s.closed <- t.Close()
	}()
	return s, nil
}

// Finish leaves the bus, and returns the outcome of the command whose work
// ended with err. A signal is no failure.
func (s *Session) Finish(err error) error {
	if s.certifying != nil {
		if failure := s.finishCertified(); failure != nil && (err == nil || errors.Is(err, failure) || errors.Is(err, context.Canceled)) {
			err = failure
		}
	}
	if s.refusals != nil {
		for range s.catchUp(s.refusals) {
		}
	}
	s.finish()
	closing := <-s.closed
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	switch {
	case s.refusals == nil:
		return nil // it has published nothing, and a reply that was lost is its requester's to notice
	case s.refused:
		return errors.New("the daemon refused some messages")
	case s.unconfirmed:
		return errors.New("the connection broke before the daemon had confirmed every message, so some may be lost")
	}
	return closing
}

// catchUp dispatches a queue, yielding after each message, until what the daemon
// holds for this session has come in. Flush cannot tell, since its answer
// overtakes the backlog; a message to one's own inbox does not.
func (s *Session) catchUp(queue *rv.Queue) func(yield func() bool) {
	return func(yield func() bool) {
		inbox, back := s.Inbox(), false
		_, err := queue.Listen(s.Transport, inbox, func(*rv.Message) { back = true })
		if err != nil || !s.Status().Connected || s.Send(inbox, nil) != nil {
			return // nothing more can come
		}
		ctx, cancel := context.WithTimeout(context.Background(), lastCall)
		defer cancel()
		for !back && queue.Dispatch(ctx) == nil && yield() {
		}
	}
}

// Ask sends a request, and prints the first reply.
func (s *Session) Ask(ctx context.Context, to string, body rvmsg.View, timeout time.Duration, p *show.Printer) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := s.Request(ctx, to, body)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no reply to %s within %v", s.Notes.Subject(to), timeout)
	}
	if err != nil {
		return err
	}
	if err := p.Add(reply); err != nil {
		return fmt.Errorf("the reply: %w", err)
	}
	return p.Flush()
}
