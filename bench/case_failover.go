package main

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/rvbus/rvbus/properties/testhost"
)

func init() {
	registerFailover("failover/kill", "Standby active after kill -9, 20 kills", 0)
	registerFailover("failover/kill/loss", "The same at 5% loss", 5)
}

func registerFailover(name, title string, loss float64) {
	register(benchCase{
		name: name, title: title, rank: 300, contenders: []*contender{rvd}, linux: true,
		units: []unit{"ms, median (less is better)", "ms, slowest (less is better)"},
		prepare: func(t *trial, c *contender) func() []float64 {
			t.check(testhost.Build(t.programs, c.module, "./cmd/rv"))
			hosts := testhost.NewLAN(t, "10.0.0.0/24").Hosts(3)
			servers := c.across(t, hosts)
			for i := 0; loss > 0 && i < len(hosts); i++ {
				hosts[i].Lose(loss)
			}
			return failovers(t, servers)
		},
	})
}

// failovers times each kill from just before the signal until the standby's
// ACTIVATE has been read from its output. The standby is always on another host.
func failovers(t *trial, servers []server) func() []float64 {
	const activated = `(?m)^ACTIVATE$`
	joined := 0
	join := func() *testhost.Process {
		s := servers[joined%len(servers)]
		joined++
		p := s.host.Start(filepath.Join(t.programs, "rv"), "member", "-daemon", s.address, "-group", "BENCH", "-weight", "1")
		p.Await("Listening")
		return p
	}
	active := join()
	active.Await(activated)
	return func() []float64 {
		var times []float64
		for range 20 {
			standby := join()
			time.Sleep(200 * time.Millisecond) // a standby in service has long since met its group
			start := time.Now()
			active.Kill()
			standby.Await(activated)
			times, active = append(times, time.Since(start).Seconds()*1000), standby
		}
		return []float64{median(times), slices.Max(times)}
	}
}
