package main

import (
	"fmt"

	"github.com/rvbus/rvbus/properties/testhost"
)

func init() {
	for _, w := range wires {
		registerLoss(w, 64)
		registerLoss(w, 1024)
	}
}

func registerLoss(w wire, size int) {
	name, title := sizeName(size)
	register(benchCase{
		name:       fmt.Sprintf("loss/1to4/%s/%s", name, w.name),
		title:      fmt.Sprintf("One host to 4 at 1%% loss, %s, %s", title, w.title),
		rank:       110,
		contenders: []*contender{rvd},
		units:      []unit{millionMessages, "% of the rate without loss"},
		linux:      true,
		prepare: func(t *trial, c *contender) func() []float64 {
			s, hosts := streamAcrossHosts(t, c, w, size, 4)
			return func() []float64 {
				clean, lossy := s.rate(), rateUnderLoss(s, hosts)
				return []float64{lossy, 100 * lossy / clean}
			}
		},
	})
}

// rateUnderLoss has each host lose packets by itself, the sender included.
func rateUnderLoss(s *stream, hosts []*testhost.Host) float64 {
	var rules []testhost.Rule
	for _, h := range hosts {
		rules = append(rules, h.Lose(1))
	}
	rate := s.rate()
	var lost uint64
	for _, rule := range rules {
		lost += rule.Packets()
		rule.Remove()
	}
	if lost == 0 {
		s.t.Fatalf("no packet was lost, so the burst is too short to show anything")
	}
	return rate
}
