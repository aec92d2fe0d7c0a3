package sim

import (
	"time"

	"github.com/rvbus/rvbus/netsim"
	"github.com/rvbus/rvbus/sim/history"
)

func init() {
	registerFault("loss", new(Loss), func(g *generator) {
		l := &Loss{Host: g.someHosts(), Rate: oneOf[Percent](g, 1, 5, 10, 10, 30), Outgoing: g.chance(40), When: g.when()}
		if l.Rate <= 5 {
			l.Burst = sometimes(g, 50, time.Millisecond, 20*time.Millisecond)
		}
		g.add(l)
	})
	registerFault("garble", new(Garble), func(g *generator) {
		g.add(&Garble{
			Host: g.someHosts(), Duplicate: sometimes[Percent](g, 60, 2, 30), Reorder: sometimes[Percent](g, 60, 2, 30),
			By: sometimes(g, 30, 50*time.Millisecond, 3*time.Second), Corrupt: sometimes[Percent](g, 40, 1, 5), When: g.when(),
		})
	})
	registerFault("throttle", new(Throttle), func(g *generator) {
		g.add(&Throttle{Host: g.daemonHost(), Rate: oneOf[Speed](g, 500e3, 5e6), When: g.when()})
	})
}

// Loss drops datagrams on their way to the hosts or, if Outgoing, from them,
// which all receivers then miss alike. With Burst, each loss begins an outage
// of up to that long.
type Loss struct {
	Host     HostNames
	Rate     Percent `sim:"required"`
	Outgoing bool
	Burst    time.Duration `sim:"max=1m"`
	When
}

func (l *Loss) inject(w *world) {
	effect := lossEffect(l.Rate)
	if l.Burst > 0 {
		// On a busy link, even rare outages add up to most of the time.
		effect = max(effect, history.Slowdown)
	}
	w.impair(l, effect, l.Host, func(nic *netsim.NIC) {
		link := &nic.In
		if l.Outgoing {
			link = &nic.Out
		}
		if l.Burst == 0 {
			addChance(&link.Loss, l.Rate)
			return
		}
		addChance(&link.Burst, l.Rate)
		link.BurstTime = max(link.BurstTime, l.Burst)
	})
}

// Garble repeats, holds back By up to a time, or damages datagrams on their way
// to the hosts.
type Garble struct {
	Host                        HostNames
	Duplicate, Reorder, Corrupt Percent
	By                          time.Duration `sim:"halve,max=1m"`
	When
}

func (g *Garble) inject(w *world) {
	missing := g.Corrupt
	if g.By > 0 {
		missing += g.Reorder // a packet that comes that late has been asked for
	}
	w.impair(g, lossEffect(missing), g.Host, func(nic *netsim.NIC) {
		addChance(&nic.In.Duplicate, g.Duplicate)
		addChance(&nic.In.Reorder, g.Reorder)
		addChance(&nic.In.Corrupt, g.Corrupt)
		nic.In.ReorderBy = max(nic.In.ReorderBy, g.By)
	})
}

// Throttle slows the way to the hosts. What its queue cannot hold is dropped.
type Throttle struct {
	Host HostNames
	Rate Speed `sim:"required"`
	When
}

func (t *Throttle) inject(w *world) {
	w.impair(t, history.Slowdown, t.Host, func(nic *netsim.NIC) {
		nic.In.Rate, nic.In.Queue = min(nic.In.Rate, int64(t.Rate/8)), 64<<10
	})
}

// impair is strike for a fault that changes some hosts' links.
func (w *world) impair(f Fault, effect history.Effect, names HostNames, change func(*netsim.NIC)) {
	hosts := w.hostsNamed(names)
	w.strike(f, effect, hosts, func() func() {
		return each(hosts, func(h *host) func() { return h.impair(change) })
	})
}
