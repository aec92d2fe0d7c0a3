package main

import (
	"fmt"
	"time"
)

func init() {
	register(benchCase{
		name:       "local/subscriptions",
		title:      "A million four-part subscriptions",
		rank:       60,
		contenders: []*contender{rvd, nats},
		units:      []unit{"seconds", "added memory, MiB"},
		linux:      true,
		prepare: func(t *trial, c *contender) func() []float64 {
			return func() (figures []float64) {
				// A used server would hide its memory in the last round's heap.
				t.scope(func() { figures = subscribeMillion(t, c.alone(t)) })
				return figures
			}
		},
	})
}

func subscribeMillion(t *trial, server server) []float64 {
	const million = 1_000_000
	name := func(i int) string { return fmt.Sprintf("FEED.REC.S%06d.X%d", i, i%10) }
	c := server.dial()
	var frames []byte
	for i := range million {
		frames = c.subscribe(frames, name(i))
	}

	before, _ := server.process.Memory()
	start := time.Now()
	_, err := c.Write(frames)
	t.check(err)
	t.check(c.sync())
	elapsed := time.Since(start)
	after, _ := server.process.Memory()

	// The server earns its figures only if the subscriptions work.
	var sample []string
	for i := 999; i < million; i += 1000 {
		sample = append(sample, name(i))
	}
	s := newStream(t, server.dial(), 64, sample...)
	s.toAll(c)
	s.run(func() error { return s.send(time.Time{}) }, (*listener).receive)

	return []float64{elapsed.Seconds(), float64(after-before) / (1 << 20)}
}
