package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// batchSize is the least that the generator writes at once. A system call
// costs more than forwarding a small message, and must not be what is measured.
const batchSize = 256 << 10

// stream is the generator: one sender, and listeners that check every number.
type stream struct {
	t         *trial
	sender    client
	listeners []*listener

	batch    []byte // frames for the subjects in turn, a whole number of times
	ends     []int  // where each payload ends in batch
	subjects int
	sent     uint64
}

type listener struct {
	client client
	first  uint64
	sequence
}

// newStream encodes the sender's frames, once.
func newStream(t *trial, sender client, size int, subjects ...string) *stream {
	s := &stream{t: t, sender: sender, subjects: len(subjects)}
	payload := newPayload(size)
	for len(s.batch) < batchSize {
		for _, subject := range subjects {
			var end int
			s.batch, end = sender.publish(s.batch, subject, "", payload)
			s.ends = append(s.ends, end)
		}
	}
	return s
}

// newPayload makes a probe, filled with noise.
func newPayload(size int) []byte {
	payload := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(payload) // never fails
	stamp(payload, probe)
	return payload
}

// toAll adds a listener that must get every message.
func (s *stream) toAll(c client) {
	s.listeners = append(s.listeners, &listener{c, 1, sequence{next: 1, step: 1}})
}

// toOne adds a listener that must get the messages of the ith subject alone.
func (s *stream) toOne(c client, i int) {
	s.listeners = append(s.listeners, &listener{c, uint64(i) + 1, sequence{next: uint64(i) + 1, step: uint64(s.subjects)}})
}

// awaitRoutes sends probes until each listener has had one, since no barrier
// says when interest has spread through a cluster.
func (s *stream) awaitRoutes(subject string) {
	frame, _ := s.sender.publish(nil, subject, "", newPayload(8))
	var waiting sync.WaitGroup
	waiting.Add(len(s.listeners))
	ctx, heard := context.WithCancel(context.Background())
	go func() {
		waiting.Wait()
		heard()
	}()
	s.run(func() error {
		for ctx.Err() == nil {
			if _, err := s.sender.Write(frame); err != nil {
				return err
			}
			time.Sleep(10 * time.Millisecond)
		}
		return nil
	}, func(l *listener) error {
		defer waiting.Done()
		_, err := l.client.next()
		return err
	})
}

// burst sends at full speed for the trial's time. The clock stops when the
// last listener has the last message, so a backlog earns nothing.
func (s *stream) burst() (messages, seconds float64) {
	before, start := s.sent, time.Now()
	s.run(func() error { return s.send(start.Add(s.t.burst)) }, (*listener).receive)
	elapsed := time.Since(start)
	for _, l := range s.listeners {
		if l.next <= s.sent {
			s.t.Fatalf("a listener stopped before message %d of %d", l.next, s.sent)
		}
	}
	s.t.check(s.sender.sync())
	return float64(s.sent - before), elapsed.Seconds()
}

// rate is a burst's million messages a second.
func (s *stream) rate() float64 {
	messages, seconds := s.burst()
	return messages / seconds / 1e6
}

// warm runs a burst that does not count, and returns a measure of the rate,
// times copies.
func (s *stream) warm(copies int) func() []float64 {
	s.burst()
	return func() []float64 { return []float64{s.rate() * float64(copies)} }
}

// run runs the sender beside each listener.
func (s *stream) run(send func() error, receive func(*listener) error) {
	jobs := []job{{s.sender, send}}
	for _, l := range s.listeners {
		jobs = append(jobs, job{l.client, func() error { return receive(l) }})
	}
	together(s.t, jobs...)
}

func (s *stream) send(until time.Time) error {
	for {
		final := time.Now().After(until)
		for _, end := range s.ends {
			s.sent++
			stamp(s.batch[:end], s.sent)
		}
		if final {
			s.markLast()
		}
		if _, err := s.sender.Write(s.batch); err != nil || final {
			return err
		}
	}
}

// markLast marks, in the batch just numbered, each listener's last message.
func (s *stream) markLast() {
	for _, l := range s.listeners {
		back := (s.sent - l.first) % l.step
		stamp(s.batch[:s.ends[len(s.ends)-1-int(back)]], (s.sent-back)|last)
	}
}

func (l *listener) receive() error {
	for {
		message, err := l.client.next()
		if err != nil {
			return err
		}
		if done, err := l.accept(message); err != nil || done {
			return err
		}
	}
}
