//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/rvbus/rvbus/properties/rawclient"
)

const (
	desks        = 100
	perDesk      = 10_000
	churnPerDesk = 2000
)

func instrument(desk, n int) string { return fmt.Sprintf("FEED.REC.S%d.X%d", n, desk) }

// eachDesk does something for all desks at once.
func eachDesk(t *testing.T, do func(desk int) error) {
	t.Helper()
	outcomes := make(chan error, desks)
	for desk := range desks {
		go func() { outcomes <- do(desk) }()
	}
	for range desks {
		check(t, <-outcomes)
	}
}

// change listens on a desk's instruments from first to end, and cancels as
// many of the lowest as are given.
func change(c *rawclient.Client, desk, first, end, cancels int) error {
	var frames []byte
	for n := first; n < end; n++ {
		frames = rawclient.Listen(frames, instrument(desk, n))
		if n-first < cancels {
			frames = rawclient.Cancel(frames, instrument(desk, n-first))
		}
	}
	if _, err := c.Write(frames); err != nil {
		return err
	}
	_, err := c.Sync()
	return err
}

// tick publishes on every hundredth instrument, of which most have no
// listener, and checks that each desk gets just those from first on.
func tick(t *testing.T, feed *rawclient.Client, clients []*rawclient.Client, first int) {
	t.Helper()
	const every = 100
	var frames []byte
	for n := 0; n < 10*perDesk; n += every {
		for desk := range desks {
			frames = rawclient.Publish(frames, instrument(desk, n), "", nil)
		}
	}
	write(t, feed, frames)
	_, err := feed.Sync()
	check(t, err)
	eachDesk(t, func(desk int) error {
		arrived, err := clients[desk].Sync()
		if err != nil || len(arrived) != perDesk/every {
			return fmt.Errorf("desk %d got %d ticks, want %d (%w)", desk, len(arrived), perDesk/every, err)
		}
		for i, frame := range arrived {
			if got, want := frame.Subject(), instrument(desk, first+i*every); got != want {
				return fmt.Errorf("desk %d got %s, want %s", desk, got, want)
			}
		}
		return nil
	})
}

// newcomers connects new clients, one after another, until stop is called,
// which returns the longest that one took to connect and hear itself.
func newcomers(t *testing.T, d *daemon) (stop func() time.Duration) {
	ctx, cancel := context.WithCancel(t.Context())
	var longest time.Duration
	done := make(chan error, 1)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil {
			start := time.Now()
			var a *app
			if a, err = d.tryConnect(""); err == nil {
				err = a.Close()
			}
			longest = max(longest, time.Since(start))
			time.Sleep(10 * time.Millisecond)
		}
		done <- err
	}()
	return func() time.Duration {
		cancel()
		check(t, <-done)
		return longest
	}
}

func TestAMillionSubjectsChurnAndAllClientsReconnectTogether(t *testing.T) {
	d := multicast.start(t, newLAN(t).Hosts(1))[0]
	feed := d.raw()
	stop := newcomers(t, d)
	clients := make([]*rawclient.Client, desks)
	for storm := range 2 {
		for desk := range clients {
			if storm > 0 {
				check(t, clients[desk].Close())
			}
		}
		for desk := range clients {
			clients[desk] = d.raw()
		}
		eachDesk(t, func(desk int) error { return change(clients[desk], desk, 0, perDesk, 0) })
		tick(t, feed, clients, 0)
		eachDesk(t, func(desk int) error { return change(clients[desk], desk, perDesk, perDesk+churnPerDesk, churnPerDesk) })
		tick(t, feed, clients, churnPerDesk)
	}

	// A client gives up on a handshake after 10 s, which bounds the wait.
	longest := stop()
	_, peak := d.Memory()
	t.Logf("the slowest newcomer took %v; the daemon's peak was %d MiB", longest, peak>>20)
	if peak > 512<<20 {
		t.Errorf("the daemon grew to %d MiB", peak>>20)
	}
}
