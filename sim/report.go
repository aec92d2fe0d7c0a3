package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

// Report is what an operator wants to know of a run.
type Report struct {
	// Sent counts publishes, and Delivered the copies that reached clients.
	// Lost counts those that a listener was owed and did not get.
	Sent, Delivered, Lost int
	// Advisories counts the warnings and errors that reached clients, by name.
	Advisories map[string]int
	// Latency is from the publish call to delivery. Processing takes no
	// simulated time, so it is that of links, queues, pacing and repair.
	Latency Percentiles
	// Traffic is the datagrams that daemons sent, by their kind in [history.Packet].
	Traffic map[string]Traffic
	// PeakMemory is the most that any one daemon held.
	PeakMemory int
}

// Percentiles sums up some times.
type Percentiles struct {
	P50, P99, P999, Max time.Duration
}

// Traffic is an amount of datagrams.
type Traffic = history.Traffic

func percentiles(times []time.Duration) Percentiles {
	if len(times) == 0 {
		return Percentiles{}
	}
	slices.Sort(times)
	at := func(perMille int) time.Duration { return times[(len(times)*perMille+999)/1000-1] }
	return Percentiles{at(500), at(990), at(999), at(1000)}
}

func (w *world) report() Report {
	h := w.h
	r := Report{Sent: len(h.Messages), Advisories: map[string]int{}, Traffic: w.wire.traffic}
	var latencies []time.Duration
	for i, account := range h.Accounts() {
		c := &h.Conns[i]
		r.Delivered, r.Lost = r.Delivered+len(c.Deliveries), r.Lost+len(account.Missing)
		for _, d := range c.Deliveries {
			if d.Message >= 0 {
				latencies = append(latencies, d.At-h.Messages[d.Message].Made)
			}
		}
		for _, a := range c.Advisories {
			r.Advisories[a.Name]++
		}
		if c.Broken {
			r.Advisories["RVD.DISCONNECTED"]++
		}
	}
	r.Latency = percentiles(latencies)
	for _, d := range h.Daemons {
		for _, s := range d.Memory {
			r.PeakMemory = max(r.PeakMemory, s.Bytes)
		}
	}
	return r
}

// RepairOverhead is the bytes of repairs for each byte of new data.
func (r Report) RepairOverhead() float64 {
	return float64(r.Traffic["repair"].Bytes) / float64(max(r.Traffic["data"].Bytes, 1))
}

func (r Report) String() string {
	var advisories, packets []string
	for _, name := range slices.Sorted(maps.Keys(r.Advisories)) {
		advisories = append(advisories, fmt.Sprintf("%d %s", r.Advisories[name], name))
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Traffic)) {
		packets = append(packets, fmt.Sprintf("%d %s", r.Traffic[kind].Packets, kind))
	}
	list := func(items []string) string {
		if len(items) == 0 {
			return "none"
		}
		return strings.Join(items, ", ")
	}
	round := func(d time.Duration) time.Duration { return d.Round(time.Microsecond) }
	return strings.Join([]string{
		fmt.Sprintf("messages    %d sent, %d delivered, %d lost", r.Sent, r.Delivered, r.Lost),
		"advisories  " + list(advisories),
		fmt.Sprintf("latency     p50 %v, p99 %v, p99.9 %v, max %v",
			round(r.Latency.P50), round(r.Latency.P99), round(r.Latency.P999), round(r.Latency.Max)),
		"packets     " + list(packets),
		fmt.Sprintf("repair      %.1f%% of the data", 100*r.RepairOverhead()),
		fmt.Sprintf("memory      %d KiB at most in one daemon", (r.PeakMemory+1023)/1024),
	}, "\n")
}
