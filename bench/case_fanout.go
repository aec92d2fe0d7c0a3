package main

import "fmt"

func init() {
	registerFanOut(1, 64, millionMessages, 10)
	registerFanOut(1, 1024, millionMessages, 30)
	registerFanOut(8, 64, millionDeliveries, 30)
}

func registerFanOut(listeners, size int, figure unit, rank int) {
	name, title := sizeName(size)
	register(benchCase{
		name:       fmt.Sprintf("local/1to%d/%s", listeners, name),
		title:      fmt.Sprintf("1 to %d, %s", listeners, title),
		rank:       rank,
		contenders: contenders,
		units:      []unit{figure},
		prepare: func(t *trial, c *contender) func() []float64 {
			server := c.alone(t)
			s := newStream(t, server.dial(), size, "BENCH.DATA")
			for range listeners {
				s.toAll(server.dial("BENCH.DATA"))
			}
			return s.warm(listeners)
		},
	})
}
