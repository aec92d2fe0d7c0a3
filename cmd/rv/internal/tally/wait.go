package tally

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rvbus/rvbus/client/rv"
)

// tick spaces greetings and reports of progress.
const tick = 20 * time.Millisecond

// Greet sends on a subject until the listener has heard one message and its
// answer has come back. Daemons that have only just joined a service do not yet
// know of each other, and a series must not start before they do.
func Greet(ctx context.Context, sender, listener *rv.Transport, subject string, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	greeter, err := listener.Listen(subject, func(m *rv.Message) { _ = listener.Reply(m, nil) }) // a failure shows as silence
	if err != nil {
		return err
	}
	defer greeter.Close()
	for wait := tick; ctx.Err() == nil; wait += tick {
		attempt, cancel := context.WithTimeout(ctx, wait)
		_, err := sender.Request(attempt, subject, nil)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return fmt.Errorf("no greeting was answered within %v", patience)
}

// Wait returns once nothing is missing from the tallies, or once nothing new has
// arrived for as long as patience; their counts tell which. Meanwhile it reports
// how many messages the slowest has. It fails only if ctx ends.
func Wait(ctx context.Context, patience time.Duration, progress func(arrived int), tallies ...*Tally) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	moved, before := time.Now(), 0
	for next := 0; next < len(tallies) && time.Since(moved) < patience; {
		select {
		case <-tallies[next].complete:
			next++
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
			sum, least := 0, tallies[0].series.Count
			for _, t := range tallies {
				arrived := t.Counts().Arrived
				sum, least = sum+arrived, min(least, arrived)
			}
			if sum > before {
				moved, before = time.Now(), sum
			}
			progress(least)
		}
	}
	return nil
}
