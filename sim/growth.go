package sim

import (
	"fmt"
	"strings"
	"time"
)

// GrowthRow is the traffic of one sender's stream to a group of one size.
type GrowthRow struct {
	Daemons int
	// Lossy is a run in which each receiver misses 1% of the packets on its own.
	Lossy Report
	// Shared is a run in which all of them miss the same packets, Missed in all.
	Shared Report
	Missed int
}

// RepairsPerMiss is what a packet that every receiver missed cost its sender.
func (r GrowthRow) RepairsPerMiss() float64 {
	return float64(r.Shared.Traffic["repair"].Packets) / float64(r.Missed)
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
		row := GrowthRow{Daemons: n, Missed: 20}
		s := mustParse(src.Scenario(seed).YAML())
		s.Hosts[1].Count = n - 1
		if row.Lossy, err = lossless(s, seed, o); err != nil {
			return nil, err
		}
		s.Network.Loss = 0
		s.Faults = []Fault{&Drop{Host: HostNames{s.Hosts[0].Name}, Packets: "data", Count: row.Missed, Every: 20, When: When{At: 2 * time.Second}}}
		if row.Shared, err = lossless(s, seed, o); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func lossless(s *Scenario, seed uint64, o Options) (Report, error) {
	r := Run(s, seed, o)
	switch {
	case len(r.Violations) > 0:
		return r.Report, fmt.Errorf("with %s: %v", s.Size(), r.Violations[0])
	case r.Report.Lost > 0:
		return r.Report, fmt.Errorf("with %s: %d lost", s.Size(), r.Report.Lost)
	}
	return r.Report, nil
}

// GrowthTable writes the rows as a Markdown table.
func GrowthTable(rows []GrowthRow) string {
	var b strings.Builder
	b.WriteString("| Daemons | Data | Requests | Repairs | Reports | Heartbeats | p99 latency | Repairs for a packet that all miss |\n")
	b.WriteString("|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range rows {
		t := r.Lossy.Traffic
		fmt.Fprintf(&b, "| %d | %d | %d | %d | %d | %d | %.1f ms | %.2f |\n", r.Daemons, t["data"].Packets, t["request"].Packets,
			t["repair"].Packets, t["report"].Packets, t["heartbeat"].Packets, r.Lossy.Latency.P99.Seconds()*1000, r.RepairsPerMiss())
	}
	return b.String()
}
