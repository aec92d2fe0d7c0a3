package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
	"github.com/rvbus/rvbus/proto/certified"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const (
	// perWorker is how many tasks each worker may have unconfirmed.
	perWorker = 256
	// ahead is how many tasks the sender may have sent that have not run. As many
	// as a certified sender's window may await their acceptance.
	ahead    = 8192
	taskSize = 256

	thousandTasks unit = "thousand tasks/s"
)

// workQueue starts a server and its workers, which pass each task to run and
// then confirm it. Send does not wait for the server.
type workQueue func(t *trial, workers int, synced bool, run func([]byte)) (send func([]byte) error)

func init() {
	queues := map[*contender]workQueue{rvd: rvQueue, nats: jetStreamQueue}
	for _, durability := range []string{"synced", "unsynced"} {
		for _, workers := range []int{1, 4} {
			register(benchCase{
				name:       fmt.Sprintf("queue/%s/%d", durability, workers),
				title:      fmt.Sprintf("Queue against JetStream, %s, 1 to %d, %d B", durability, workers, taskSize),
				rank:       90,
				contenders: []*contender{rvd, nats},
				units:      []unit{thousandTasks},
				prepare: func(t *trial, c *contender) func() []float64 {
					measure := taskBursts(t, queues[c], workers, durability == "synced")
					measure()
					return measure
				},
			})
		}
	}
}

// taskBursts times tasks from the first send until the last has run, and checks
// that each ran once.
func taskBursts(t *trial, start workQueue, workers int, synced bool) func() []float64 {
	var (
		// A task that was lost or repeated would leave the sums apart.
		sent, sentSum uint64
		ranSum        atomic.Uint64
	)
	outstanding := make(chan struct{}, ahead)
	send := start(t, workers, synced, func(payload []byte) {
		ranSum.Add(binary.BigEndian.Uint64(payload))
		<-outstanding
	})
	admit := func() {
		select {
		case outstanding <- struct{}{}:
			return
		default:
		}
		select {
		case outstanding <- struct{}{}:
		case <-time.After(testhost.Patience):
			t.Fatalf("the workers have stopped")
		}
	}
	return func() []float64 {
		before, began := sent, time.Now()
		for sent == before || sent%64 != 0 || time.Since(began) < t.burst {
			admit()
			payload := make([]byte, taskSize) // nats.go keeps it until it is acknowledged
			sent++
			binary.BigEndian.PutUint64(payload, sent)
			sentSum += sent
			t.check(send(payload))
		}
		for range ahead {
			admit()
		}
		took := time.Since(began)
		for range ahead {
			<-outstanding
		}
		if ranSum.Load() != sentSum {
			t.Fatalf("some task did not run exactly once")
		}
		return []float64{float64(sent-before) / took.Seconds() / 1e3}
	}
}

func rvQueue(t *trial, workers int, synced bool, run func([]byte)) func([]byte) error {
	ctx, dial := context.Background(), startStoringRVD(t)
	for range workers {
		_, err := dial().Work(ctx, "bench", rv.WorkerConfig{Subjects: []string{"BENCH.TASK"}, Tasks: perWorker}, func(m *rv.Message) error {
			payload, err := m.Bytes("DATA")
			if err == nil {
				run(payload)
			}
			return err
		})
		t.check(err)
	}
	sender, err := dial().Certify(ctx, rv.CertifiedConfig{Name: "sender", Volatile: !synced})
	t.check(err)
	t.check(sender.AddListener(ctx, "bench", "BENCH.TASK"))
	var message rvmsg.View
	return func(payload []byte) error {
		b := rvmsg.NewBuilder(message[:0])
		b.Opaque("DATA", payload)
		message = b.Bytes()
		_, err := sender.SendAsync(ctx, "BENCH.TASK", message)
		return err
	}
}

func jetStreamQueue(t *trial, workers int, synced bool, run func([]byte)) func([]byte) error {
	ctx, dial := context.Background(), startJetStream(t, synced)
	sender := dial(jetstream.WithPublishAsyncMaxPending(certified.Window))
	stream, err := sender.CreateStream(ctx, jetstream.StreamConfig{
		Name: "bench", Subjects: []string{"BENCH.TASK"}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage,
	})
	t.check(err)
	_, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "workers", AckPolicy: jetstream.AckExplicitPolicy, AckWait: time.Hour, MaxAckPending: workers * perWorker,
	})
	t.check(err)
	for range workers {
		consumer, err := dial().Consumer(ctx, "bench", "workers")
		t.check(err)
		consuming, err := consumer.Consume(func(m jetstream.Msg) {
			run(m.Data())
			_ = m.Ack() // without it the workers soon stop, which is reported
		}, jetstream.PullMaxMessages(perWorker))
		t.check(err)
		t.Cleanup(consuming.Stop)
	}
	return func(payload []byte) error {
		_, err := sender.PublishAsync("BENCH.TASK", payload, jetstream.WithStallWait(testhost.Patience))
		return err
	}
}
