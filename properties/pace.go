package properties

import (
	"slices"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

func init() { register("Fair pace", fairPace) }

// laggardAfter is how long a receiver that takes nothing may hold a sender back.
const laggardAfter = 5 * time.Second

// fairPace checks that a sender waits for every receiver that keeps pace, that
// only those that do not are named, and that they hold nobody back for long.
func fairPace(h *history.History, f *findings) {
	x := newExposure(h)
	for i := range h.Conns {
		c := &h.Conns[i]
		x.checkDrops(c, f)
		x.checkStalls(c, f)
	}
	for i := range h.Daemons {
		x.checkLaggards(i, f)
	}
}

// mayDrop says whether a client's daemon may drop its oldest messages.
func (x *exposure) mayDrop(c *history.Conn) bool {
	return x.mayAge(c) || x.mayFill(c) && (x.unpaced(c) || x.mayLag(c) && x.Daemons[c.Daemon].Limits.Pacing == "fair")
}

func (x *exposure) mayFill(c *history.Conn) bool {
	return x.total > x.Daemons[c.Daemon].Limits.MaxBacklog/2 || x.shortOfMemory(c.Daemon)
}

// mayAge says whether a message may have waited for the client past the limit.
func (x *exposure) mayAge(c *history.Conn) bool {
	return x.mayLag(c) && x.Daemons[c.Daemon].Limits.MaxBacklogAge <= x.Calm+recovery
}

// unpaced says whether some sender was not waiting for the client's daemon.
func (x *exposure) unpaced(c *history.Conn) bool {
	address := x.Hosts[x.Daemons[c.Daemon].Host].Addr.String()
	return slices.ContainsFunc(x.Daemons, func(d history.Daemon) bool { return d.Limits.Pacing == "none" || named(&d, "host", address) })
}

func (x *exposure) checkDrops(c *history.Conn, f *findings) {
	i := slices.IndexFunc(c.Advisories, func(a history.Advisory) bool { return a.Name == history.SlowConsumer })
	if i < 0 {
		return
	}
	switch at := c.Advisories[i].At; {
	case !x.mayDrop(c):
		f.add("dropped instead of pacing", at, c.Host, "%s lost %d messages, and its senders should have waited for it", c.Client, dropped(c))
	case !x.mayAge(c) && !x.unpaced(c) && !named(&x.Daemons[c.Daemon], "client", c.Transport):
		f.add("laggard not named", at, c.Host, "%s lost %d messages, and the log does not call it a laggard", c.Client, dropped(c))
	}
}

func (x *exposure) checkLaggards(daemon int, f *findings) {
	d := &x.Daemons[daemon]
	for _, line := range d.Log {
		if line.Message != "laggard" {
			continue
		}
		if transport, ok := line.Attrs["client"]; ok {
			i := slices.IndexFunc(x.Conns, func(c history.Conn) bool { return c.Daemon == daemon && c.Transport == transport })
			if i >= 0 && !x.mayLag(&x.Conns[i]) {
				f.add("false laggard", line.At, d.Host, "%s was called a laggard, and nothing slowed it", x.Conns[i].Client)
			}
			continue
		}
		host := slices.IndexFunc(x.Hosts, func(h history.Host) bool { return h.Addr.String() == line.Attrs["host"] })
		// A daemon that waits even for a laggard client takes nothing itself.
		waits := func(c history.Conn) bool {
			home := &x.Daemons[c.Daemon]
			return home.Host == host && home.Limits.Pacing == "slowest" && x.mayLag(&c)
		}
		if host >= 0 && !x.troubled[host] && !x.troubled[d.Host] && !slices.ContainsFunc(x.Conns, waits) {
			f.add("false laggard", line.At, d.Host, "%s was called a laggard, and nothing slowed it", x.Hosts[host].Name)
		}
	}
}

// checkStalls checks how long a sender's daemon left it unread. Each receiver
// that stops may cost one wait. One that is merely slow may set the pace for as
// long as it is the only receiver, so such runs are not judged.
func (x *exposure) checkStalls(c *history.Conn, f *findings) {
	d := &x.Daemons[c.Daemon]
	if len(c.Stalls) == 0 || x.mayLag(c) || len(x.blocked[d.Host]) > 0 || x.shortOfMemory(c.Daemon) ||
		slices.ContainsFunc(x.Daemons, func(d history.Daemon) bool { return d.Limits.Pacing == "slowest" }) {
		return
	}
	for _, stall := range c.Stalls {
		allowed := recovery
		for _, fault := range x.Faults {
			switch {
			case d.Limits.Pacing == "none" || fault.Effect == history.Noise || fault.From > stall.To:
			case fault.Effect == history.Slowdown:
				allowed += x.End
			default:
				allowed += laggardAfter
			}
		}
		if waited := stall.To - stall.From; waited > allowed {
			f.add("sender held back", stall.To, c.Host, "%s was not read for %v, where %v is the most that the faults explain",
				c.Client, waited.Round(time.Millisecond), allowed)
		}
	}
}
