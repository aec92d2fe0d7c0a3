package main

import "fmt"

// A server that remembers its last subject shines on one subject alone, so
// this case stands next to that one.
func init() {
	register(benchCase{
		name:       "local/wildcard",
		title:      "1 to 1, 64 B, 1,000 subjects in turn to a wildcard",
		rank:       20,
		contenders: contenders,
		units:      []unit{millionMessages},
		prepare: func(t *trial, c *contender) func() []float64 {
			server := c.alone(t)
			s := newStream(t, server.dial(), 64, numberedSubjects(1000)...)
			s.toAll(server.dial("BENCH.>"))
			return s.warm(1)
		},
	})
}

func numberedSubjects(n int) []string {
	subjects := make([]string, n)
	for i := range subjects {
		subjects[i] = fmt.Sprintf("BENCH.%04d", i)
	}
	return subjects
}
