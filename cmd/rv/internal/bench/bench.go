package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
	"github.com/rvbus/rvbus/cmd/rv/internal/tally"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

// Bench is one measurement. A part whose count is zero is left out.
type Bench struct {
	Sender, Listener         *rv.Transport
	Messages, Requests, Size int
	// Patience is how long to wait when nothing arrives.
	Patience time.Duration
	Out      io.Writer
	Progress *show.Progress
}

// Run measures and reports. It fails unless every message came whole, once and in order.
func (b Bench) Run(ctx context.Context) error {
	if limit := min(b.Sender.Status().MaxMessage, b.Listener.Status().MaxMessage); b.Size > limit {
		return fmt.Errorf("-size %d is over the daemon's limit of %d bytes", b.Size, limit)
	}
	// A subject of its own keeps two runs on one service apart.
	subject := "RVBENCH." + rand.Text()[:8]
	if err := tally.Greet(ctx, b.Sender, b.Listener, subject+".HELLO", b.Patience); err != nil {
		return fmt.Errorf("%w; do %s and %s share a network?", err, b.Sender.Status().Daemon, b.Listener.Status().Daemon)
	}
	fmt.Fprintf(b.Out, "From %s to %s, with %s bytes of payload\n", b.Sender.Status().Daemon, b.Listener.Status().Daemon, show.Count(b.Size))
	defer b.Progress.Clear()
	if b.Messages > 0 {
		if err := b.rate(ctx, subject+".RATE"); err != nil {
			return err
		}
	}
	if b.Requests > 0 {
		return b.roundTrips(ctx, subject+".ECHO")
	}
	return nil
}

func (b Bench) listen(ctx context.Context, subject string, callback func(*rv.Message)) error {
	if _, err := b.Listener.Listen(subject, callback); err != nil {
		return err
	}
	return b.Listener.Flush(ctx)
}

// rate is timed from the first send to the last arrival.
func (b Bench) rate(ctx context.Context, subject string) error {
	series := tally.NewSeries(b.Messages, b.Size)
	arrivals := tally.New(series)
	if err := b.listen(ctx, subject, arrivals.Take); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	start := time.Now()
	go func() {
		var body rvmsg.View
		for n := 0; n < series.Count && ctx.Err() == nil; n++ {
			body = series.Append(body[:0], n)
			if err := b.Sender.Send(subject, body); err != nil {
				stop(err)
			}
		}
	}()
	err := tally.Wait(ctx, b.Patience, func(arrived int) { b.Progress.Update("rate", arrived, series.Count) }, arrivals)
	took := time.Since(start).Seconds()
	if err := cmp.Or(err, arrivals.Counts().Err()); err != nil {
		return err
	}
	b.Progress.Clear()
	rate := float64(series.Count) / took
	_, err = fmt.Fprintf(b.Out, "\nRate: %s messages/s, %.1f MB/s of payload\n  %s messages in %.3f s, each whole, once and in order\n",
		show.Count(int(rate)), rate*float64(b.Size)/1e6, show.Count(series.Count), took)
	return err
}

// roundTrips makes one request at a time, which the listener echoes.
func (b Bench) roundTrips(ctx context.Context, subject string) error {
	echo := func(m *rv.Message) { _ = b.Listener.Reply(m, m.View()) } // a failure shows as a missing reply
	if err := b.listen(ctx, subject, echo); err != nil {
		return err
	}
	series := tally.NewSeries(b.Requests, b.Size)
	var body rvmsg.View
	var trips []time.Duration
	for n := range series.Count {
		body = series.Append(body[:0], n)
		limited, cancel := context.WithTimeout(ctx, b.Patience)
		start := time.Now()
		reply, err := b.Sender.Request(limited, subject, body)
		trips = append(trips, time.Since(start))
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("request %d had no reply within %v", n+1, b.Patience)
		}
		if err != nil {
			return err
		}
		if got, whole := series.Number(reply.View()); !whole || got != n {
			return fmt.Errorf("the reply to request %d was not its echo", n+1)
		}
		b.Progress.Update("round trips", n+1, series.Count)
	}
	b.Progress.Clear()
	_, err := io.WriteString(b.Out, "\n"+latencyReport(trips))
	return err
}
