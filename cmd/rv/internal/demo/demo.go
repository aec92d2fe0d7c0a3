package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
	"github.com/rvbus/rvbus/cmd/rv/internal/tally"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const (
	subject     = "DEMO.TICK"
	payloadSize = 100
	// The messages go in bursts, spread out so that there is something to watch.
	burst      = 500
	burstPause = 10 * time.Millisecond
)

// Demo is one showing.
type Demo struct {
	LossPercent, Messages int
	// Patience is how long to wait when nothing arrives.
	Patience time.Duration
	Out      io.Writer
	Progress *show.Progress
	Notes    *show.Notes
}

// host is a daemon with one client.
type host struct {
	name   string
	daemon *embedded.Daemon
	client *rv.Transport
	// arrivals is nil at the sender.
	arrivals *tally.Tally
}

// Run fails unless every message reached every listener whole, once and in order.
func (d Demo) Run(ctx context.Context) error {
	hosts := []*host{{name: "A"}, {name: "B"}, {name: "C"}}
	sender, listeners := hosts[0], hosts[1:]
	defer stop(hosts)

	series := tally.NewSeries(d.Messages, payloadSize)
	var peers []string
	var tallies []*tally.Tally
	for _, h := range listeners {
		h.arrivals = tally.New(series)
		if err := d.start(ctx, h, peers); err != nil {
			return err
		}
		peers, tallies = append(peers, h.daemon.PeerAddr().String()), append(tallies, h.arrivals)
	}
	if err := d.start(ctx, sender, peers); err != nil {
		return err
	}
	d.introduce(hosts)
	for _, h := range listeners {
		if err := tally.Greet(ctx, sender.client, h.client, "DEMO.HELLO."+h.name, d.Patience); err != nil {
			return fmt.Errorf("%s cannot reach %s: %w", sender.name, h.name, err)
		}
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if err := send(ctx, sender.client, series); err != nil {
			cancel(err)
		}
	}()
	err := tally.Wait(ctx, d.Patience, func(arrived int) { d.Progress.Update("arriving", arrived, series.Count) }, tallies...)
	d.Progress.Clear()
	if err != nil {
		return err
	}
	return d.report(hosts)
}

// start names only the daemons that are there already: they learn of this one
// when they hear from it.
func (d Demo) start(ctx context.Context, h *host, peers []string) (err error) {
	h.daemon, err = embedded.Start(embedded.Config{
		PeerListen: "127.0.0.1:0", Peers: peers, Loss: float64(d.LossPercent) / 100,
		Pacing: "slowest", // on a busy laptop any of them may look like a laggard
	})
	if err != nil {
		return err
	}
	if h.client, err = h.daemon.Dial(ctx, rv.Config{OnAdvisory: d.Notes.Advisory}); err != nil || h.arrivals == nil {
		return err
	}
	_, err = h.client.Listen(subject, h.arrivals.Take)
	return errors.Join(err, h.client.Flush(ctx))
}

func send(ctx context.Context, client *rv.Transport, series tally.Series) error {
	pace := time.NewTicker(burstPause)
	defer pace.Stop()
	var body rvmsg.View
	for n := 0; n < series.Count && ctx.Err() == nil; n++ {
		body = series.Append(body[:0], n)
		if err := client.Send(subject, body); err != nil {
			return err
		}
		if (n+1)%burst == 0 {
			<-pace.C
		}
	}
	return nil
}

// stop ignores errors, since the outcome has been judged by what arrived.
func stop(hosts []*host) {
	for _, h := range hosts {
		if h.client != nil {
			_ = h.client.Close()
		}
	}
	var daemons sync.WaitGroup
	for _, h := range hosts {
		if h.daemon != nil {
			daemons.Go(func() { _ = h.daemon.Close() })
		}
	}
	daemons.Wait()
}
