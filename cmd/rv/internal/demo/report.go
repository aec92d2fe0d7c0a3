package demo

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/rvbus/rvbus/cmd/rv/internal/show"
)

func (d Demo) introduce(hosts []*host) {
	fmt.Fprintf(d.Out, "Three daemons talk over UDP, and each drops %d%% of its packets on purpose.\n\n", d.LossPercent)
	for _, h := range hosts {
		role := "listens to " + subject
		if h.arrivals == nil {
			role = fmt.Sprintf("sends %s numbered messages on %s", show.Count(d.Messages), subject)
		}
		fmt.Fprintf(d.Out, "  %s  %-15v  %s\n", h.name, h.daemon.PeerAddr(), role)
	}
	fmt.Fprintln(d.Out)
}

// report prints the counts, and returns what they show to be wrong.
func (d Demo) report(hosts []*host) error {
	var faults []error
	var dropped, requests, repaired uint64
	table := tabwriter.NewWriter(d.Out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tarrived\tmissing\trepeated\tout of order\tdamaged\t")
	for _, h := range hosts {
		counters := h.daemon.Counters()
		dropped += counters["embedded.datagrams_lost"]
		requests += counters["segment.requests_sent"]
		repaired += counters["segment.packets_repaired"]
		if h.arrivals == nil {
			continue
		}
		c := h.arrivals.Counts()
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t\n", h.name,
			show.Count(c.Arrived), show.Count(c.Missing), show.Count(c.Repeated), show.Count(c.Late), show.Count(c.Damaged))
		if err := c.Err(); err != nil {
			faults = append(faults, fmt.Errorf("at %s: %w", h.name, err))
		}
	}
	faults = append(faults, table.Flush())
	fmt.Fprintf(d.Out, "\nPackets dropped: %s. Repairs asked for: %s. Packets sent again: %s.\n",
		show.Count(dropped), show.Count(requests), show.Count(repaired))
	if err := errors.Join(faults...); err != nil {
		return err
	}
	_, err := fmt.Fprintln(d.Out, "Every message arrived, once and in order.")
	return err
}
