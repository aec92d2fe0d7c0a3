package sim

import (
	"slices"

	"github.com/rvbus/rvbus/netsim"
	"github.com/rvbus/rvbus/sim/history"
)

func init() {
	registerFault("drop", new(Drop), func(g *generator) {
		d := &Drop{Host: g.daemonHost(), Count: oneOf(g, 1, 2, 4), When: When{At: sometimes(g, 70, g.upTo(g.Duration))}}
		d.Packets = g.word(d, "packets")
		g.add(d)
	})
}

// Drop loses chosen packets from each of the hosts, for all receivers: the
// next Count of one kind or, with Every, one in so many; of one Service, or of any.
type Drop struct {
	Host    HostNames `sim:"required"`
	Service int
	Packets string `sim:"required,of=data|repair|request|report|heartbeat|other"`
	Count   int    `sim:"required,halve"`
	Every   int
	When
}

func (d *Drop) inject(w *world) {
	// Losing new data costs one repair each, but a long run of any other kind
	// stops repair itself.
	effect := history.Noise
	if d.Count > 4 && d.Every < 10 {
		effect = history.Outage
	}
	hosts := w.hostsNamed(d.Host)
	machines, kinds := machinesOf(hosts), w.newClassifier()
	seen, active := make([]int, len(hosts)), false
	w.filter(func(p *netsim.Packet) bool {
		if p.Receiver != nil {
			return false
		}
		i := slices.Index(machines, p.Sender.Machine())
		if i < 0 {
			return false
		}
		if kind, header := kinds.kindOf(p); kind != d.Packets || !active || d.Service != 0 && d.Service != int(header.Service) {
			return false
		}
		seen[i]++
		every := max(d.Every, 1)
		return seen[i]%every == 0 && seen[i]/every <= d.Count
	})
	w.strike(d, effect, hosts, func() func() {
		active = true
		return func() { active = false }
	})
}
