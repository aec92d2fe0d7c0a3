package main

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const (
	durableSize           = 256
	thousandAccepted unit = "thousand accepted/s"
)

// durableSend begins a send that is stored for a listener that is away, and
// returns the wait for its acceptance and its sequence number.
type durableSend func(payload []byte) (wait func() (uint64, error))

func init() {
	for _, c := range []struct {
		name, title string
		inFlight    int
		natsSyncs   bool
	}{
		{"1", "one at a time, both synced", 1, true},
		{"256", "256 in flight, both synced", 256, true},
		{"256/unsynced-peer", "256 in flight, rvd synced and JetStream not", 256, false},
	} {
		register(benchCase{
			name:       "certified/" + c.name,
			title:      fmt.Sprintf("Certified against JetStream, %s, %d B", c.title, durableSize),
			rank:       80,
			contenders: []*contender{rvd, nats},
			units:      []unit{thousandAccepted},
			prepare: func(t *trial, who *contender) func() []float64 {
				var send durableSend
				if who == rvd {
					send = certifiedSend(t)
				} else {
					send = jetStreamSend(t, c.natsSyncs)
				}
				measure := acceptances(t, send, c.inFlight)
				measure()
				return measure
			},
		})
	}
}

func acceptances(t *trial, send durableSend, inFlight int) func() []float64 {
	payload := newPayload(durableSize)
	var accepted uint64
	return func() []float64 {
		before, start := accepted, time.Now()
		var waits []func() (uint64, error)
		for {
			for len(waits) < inFlight && time.Since(start) < t.burst {
				waits = append(waits, send(payload))
			}
			if len(waits) == 0 {
				return []float64{float64(accepted-before) / time.Since(start).Seconds() / 1e3}
			}
			seqno, err := waits[0]()
			t.check(err)
			if waits, accepted = waits[1:], accepted+1; seqno != accepted {
				t.Fatalf("message %d was accepted as %d", accepted, seqno)
			}
		}
	}
}

func certifiedSend(t *trial) durableSend {
	ctx := context.Background()
	sender, err := startStoringRVD(t)().Certify(ctx, rv.CertifiedConfig{Name: "BENCH"})
	t.check(err)
	t.check(sender.AddListener(ctx, "AWAY", "BENCH.DATA"))
	var message rvmsg.View
	return func(payload []byte) func() (uint64, error) {
		b := rvmsg.NewBuilder(message[:0])
		b.Opaque("DATA", payload)
		message = b.Bytes()
		acceptance, err := sender.SendAsync(ctx, "BENCH.DATA", message)
		t.check(err)
		return func() (uint64, error) { return acceptance.Wait(ctx) }
	}
}

func jetStreamSend(t *trial, synced bool) durableSend {
	js := startJetStream(t, synced)()
	_, err := js.CreateStream(context.Background(), jetstream.StreamConfig{Name: "BENCH", Subjects: []string{"BENCH.DATA"}, Storage: jetstream.FileStorage})
	t.check(err)
	return func(payload []byte) func() (uint64, error) {
		future, err := js.PublishAsync("BENCH.DATA", payload)
		t.check(err)
		return func() (uint64, error) {
			select {
			case ack := <-future.Ok():
				return ack.Sequence, nil
			case err := <-future.Err():
				return 0, err
			}
		}
	}
}
