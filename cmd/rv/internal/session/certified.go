package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rvbus/rvbus/client/rv"
)

// certifying is the state of a session whose Publish is certified.
type certifying struct {
	*rv.Certified
	out *bufio.Writer
	// pending has the sends that have not been reported, and failure is the first that failed.
	pending []*rv.Acceptance
	failure error
}

// inFlight is how many sends Publish lets wait before it reports the oldest.
const inFlight = 1024

// Certify makes Publish certified, and has it write a line for each acceptance.
// The listeners are registered for pattern.
func (s *Session) Certify(ctx context.Context, config rv.CertifiedConfig, listeners []string, pattern string, out io.Writer) error {
	c, err := s.Transport.Certify(ctx, config)
	if err != nil {
		return err
	}
	for _, listener := range listeners {
		if err := c.AddListener(ctx, listener, pattern); err != nil {
			return err
		}
	}
	s.certifying = &certifying{Certified: c, out: bufio.NewWriter(out)}
	return nil
}

func (s *Session) publishCertified(ctx context.Context, to string, body any) error {
	c := s.certifying
	if len(c.pending) == inFlight {
		s.report(inFlight / 2)
	}
	if c.failure != nil {
		return c.failure
	}
	a, err := c.SendAsync(ctx, to, body)
	for errors.Is(err, rv.ErrNoDaemon) {
		s.Notes.Once("still waiting for a daemon")
		a, err = c.SendAsync(ctx, to, body)
	}
	if err == nil {
		c.pending = append(c.pending, a)
	}
	return err
}

// report waits for the oldest sends. After a signal, closing the transport ends the wait.
func (s *Session) report(count int) {
	c := s.certifying
	for _, a := range c.pending[:count] {
		seqno, err := a.Wait(context.Background())
		for errors.Is(err, rv.ErrNoDaemon) {
			_ = c.out.Flush() // the error stays for the last
			s.Notes.Once("still waiting for a daemon")
			seqno, err = a.Wait(context.Background())
		}
		if errors.Is(err, rv.ErrClosed) {
			err = errors.New("stopped before every message was accepted")
		}
		if err == nil {
			fmt.Fprintln(c.out, "accepted", seqno)
		} else if fmt.Fprintln(c.out, "failed"); c.failure == nil {
			c.failure = err
		}
	}
	c.pending = slices.Delete(c.pending, 0, count)
	if err := c.out.Flush(); c.failure == nil {
		c.failure = err
	}
}

// finishCertified warns if what was sent is owed to nobody.
func (s *Session) finishCertified() error {
	c := s.certifying
	s.report(len(c.pending))
	ctx, cancel := context.WithTimeout(context.Background(), lastCall)
	defer cancel()
	ledgers, _ := c.Review(ctx, "") // it is only for a warning
	if len(ledgers) > 0 && !slices.ContainsFunc(ledgers, func(l rv.LedgerSummary) bool { return len(l.Listeners) > 0 || l.Fault != "" }) {
		s.Notes.Say("no certified listener is registered yet, so only those listening now will get these messages; see -add-listener")
	}
	return c.failure
}

// Collect is Watch for a certified listener. A message is confirmed once its
// line has been written.
func (s *Session) Collect(ctx context.Context, name string, config Watch) error {
	c, err := s.Transport.Certify(ctx, rv.CertifiedConfig{Name: name})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_, err = s.Listen("_RV.ERROR.RVCM.REGISTRATION.LOST.>", func(m *rv.Message) {
		reason, _ := m.Text("ADV_DESC")
		stop(errors.New(reason))
	})
	if err != nil {
		return err
	}
	arrived := make(chan *rv.Message, inFlight)
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(config.Subjects))) {
		_, err := c.ListenExplicit(pattern, func(m *rv.Message) {
			select {
			case arrived <- m:
			case <-ctx.Done():
			}
		})
		if err != nil {
			return err
		}
	}
	if err := s.Flush(ctx); err != nil {
		return err
	}
	for _, pattern := range config.Subjects {
		s.Notes.Say("Listening to subject %s", s.Notes.Subject(pattern))
	}

	w := &watcher{Watch: config, notes: s.Notes}
	var printed []*rv.Message
	for !w.done() {
		select {
		case m := <-arrived:
			before := w.printed
			// One that cannot be printed is not confirmed, and so is not lost.
			if w.callback(">")(m); w.printed > before {
				printed = append(printed, m)
			}
		case <-ctx.Done():
			return errors.Join(w.confirm(printed), context.Cause(ctx))
		}
		if len(arrived) == 0 || w.Printer.Full() || w.done() {
			if err := w.confirm(printed); err != nil {
				return err
			}
			printed = nil
		}
	}
	return nil
}

func (w *watcher) confirm(printed []*rv.Message) error {
	if err := w.Printer.Flush(); err != nil {
		return err
	}
	for _, m := range printed {
		m.Confirm()
	}
	return nil
}
