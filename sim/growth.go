package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

// GrowthRow is the traffic of one sender's stream to a group of one size.
type GrowthRow struct {
	Daemons int
	// Report and Feed are from a run in which each receiver misses 1% of the
	// packets on its own. Feed has the packets of and about the sender's stream.
	Report Report
	Feed   map[string]Traffic
	// RepairsPerMiss is from a run in which all receivers miss the same packets.
	RepairsPerMiss float64
}

// Growth runs the workload of large-segment with each number of daemons. A
// violation, or any loss, is an error.
func Growth(daemons []int, seed uint64, o Options) ([]GrowthRow, error) {
	src, err := Load("large-segment")
	if err != nil {
		return nil, err
	}
	var rows []GrowthRow
	for _, n := range daemons {
		if n < 2 || n > mostHosts {
			return nil, fmt.Errorf("a group has 2 to %d daemons, not %d", mostHosts, n)
		}
		s := mustParse(src.Scenario(seed).YAML())
		s.Hosts[1].Count = n - 1
		report, feed, err := runFeed(s, seed, o)
		if err != nil {
			return nil, err
		}
		s.Network.Loss = 0
		// A short feed will do, and a large group is slow to simulate.
		s.Clients[0].Do[0].(*Publish).Count = 250
		s.Faults = []Fault{&Drop{Host: HostNames{s.Hosts[0].Name}, Packets: "data", Count: 50, Every: 5, When: When{At: 2 * time.Second}}}
		_, shared, err := runFeed(s, seed, o)
		if err != nil {
			return nil, err
		}
		rows = append(rows, GrowthRow{n, report, feed.Traffic, float64(shared.RepairsForAll) / float64(shared.MissedByAll)})
	}
	return rows, nil
}

// runFeed also returns the stream of the first daemon.
func runFeed(s *Scenario, seed uint64, o Options) (report Report, feed history.Stream, err error) {
	r := Run(s, seed, o)
	switch {
	case len(r.Violations) > 0:
		return report, feed, fmt.Errorf("with %s: %v", s.Size(), r.Violations[0])
	case r.Report.Lost > 0:
		return report, feed, fmt.Errorf("with %s: %d lost", s.Size(), r.Report.Lost)
	}
	streams := r.History.Streams
	return r.Report, streams[slices.IndexFunc(streams, func(s history.Stream) bool { return s.Daemon == 0 })], nil
}

// GrowthTable writes the rows as a Markdown table.
func GrowthTable(rows []GrowthRow) string {
	var b strings.Builder
	b.WriteString("| Daemons | Data | Requests | Repairs | Reports | Heartbeats | Other streams | p99 latency | Repairs for a packet that all miss |\n")
	b.WriteString("|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range rows {
		others := 0
		for kind, all := range r.Report.Traffic {
			others += all.Packets - r.Feed[kind].Packets
		}
		t := r.Feed
		fmt.Fprintf(&b, "| %d | %d | %d | %d | %d | %d | %d | %.1f ms | %.2f |\n", r.Daemons, t["data"].Packets, t["request"].Packets,
			t["repair"].Packets, t["report"].Packets, t["heartbeat"].Packets, others, r.Report.Latency.P99.Seconds()*1000, r.RepairsPerMiss)
	}
	return b.String()
}
