package embedded_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func Example() {
	daemon, err := embedded.Start(embedded.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer daemon.Close()
	bus, err := daemon.Dial(context.Background(), rv.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer bus.Close()

	heard := make(chan string)
	if _, err := bus.Listen("LOT.*", func(m *rv.Message) { heard <- m.Subject() }); err != nil {
		log.Fatal(err)
	}
	if err := bus.Send("LOT.STARTED", nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(<-heard)
	// Output: LOT.STARTED
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, config embedded.Config) (*embedded.Daemon, *rv.Transport) {
	t.Helper()
	daemon, err := embedded.Start(config)
	check(t, err)
	t.Cleanup(func() { check(t, daemon.Close()) })
	bus, err := daemon.Dial(t.Context(), rv.Config{})
	check(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return daemon, bus
}

func TestZeroConfigIsPrivateAndEndsWithClose(t *testing.T) {
	first, bus := start(t, embedded.Config{})
	second, _ := start(t, embedded.Config{})
	if first.Address() == second.Address() || !strings.HasPrefix(first.Address(), "tcp:127.0.0.1:") || first.PeerAddr().IsValid() {
		t.Errorf("the daemons are at %s and %s, with peers at %v", first.Address(), second.Address(), first.PeerAddr())
	}
	check(t, errors.Join(bus.Close(), first.Close()))
	if _, err := first.Dial(t.Context(), rv.Config{}); !errors.Is(err, rv.ErrNoDaemon) {
		t.Errorf("dialling a closed daemon: %v", err)
	}
}

func TestMessagesCrossALossyLink(t *testing.T) {
	const count = 1000
	near, listener := start(t, embedded.Config{PeerListen: "127.0.0.1:0", Loss: 0.1})
	far, sender := start(t, embedded.Config{PeerListen: "127.0.0.1:0", Peers: []string{near.PeerAddr().String()}, Loss: 0.1})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()

	numbers := make(chan int64, count)
	_, err := listener.Listen("DATA", func(m *rv.Message) {
		n, _ := m.Int64("N")
		numbers <- n
	})
	check(t, err)
	_, err = listener.Listen("HELLO", func(m *rv.Message) { _ = listener.Reply(m, nil) })
	check(t, errors.Join(err, listener.Flush(ctx)))
	for met := false; !met && ctx.Err() == nil; { // until the daemons have found each other
		attempt, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		_, err := sender.Request(attempt, "HELLO", nil)
		cancel()
		met = err == nil
	}

	type data struct {
		N       int64
		Padding []byte
	}
	for n := range int64(count) {
		check(t, sender.Send("DATA", data{n, make([]byte, 1000)}))
	}
	for want := range int64(count) {
		select {
		case got := <-numbers:
			if got != want {
				t.Fatalf("got message %d, want %d", got, want)
			}
		case <-ctx.Done():
			t.Fatalf("message %d never came; the sender counted %v", want, far.Counters())
		}
	}
	if counters := far.Counters(); counters["embedded.datagrams_lost"] == 0 || counters["segment.packets_repaired"] == 0 {
		t.Errorf("nothing was lost and repaired: %v", counters)
	}
}

func TestWrongConfigIsRefused(t *testing.T) {
	taken, _ := start(t, embedded.Config{})
	for want, config := range map[string]embedded.Config{
		"Loss of 5":   {Loss: 5},
		"Loss of NaN": {Loss: math.NaN()},
		"not a port":  {Listen: []string{"nowhere"}},
		"PeerListen":  {PeerListen: "host:1"},
		"fair":        {Pacing: "fast"},
		"bind":        {Listen: []string{"127.0.0.1:0", taken.Address()}},
	} {
		if _, err := embedded.Start(config); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("Start(%+v) failed with %v, want %q", config, err, want)
		}
	}
}
