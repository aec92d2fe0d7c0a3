package sim

import (
	"errors"

	"github.com/rvbus/rvbus/sim/history"
)

func init() {
	registerFault("freeze", new(Freeze), func(g *generator) { g.add(&Freeze{g.target(), g.when()}) })
	registerFault("kill", new(Kill), func(g *generator) { g.add(&Kill{g.target(), g.when()}) })
	registerFault("stop", new(Stop), func(g *generator) { g.add(&Stop{g.daemonHost(), g.when()}) })
	registerFault("crash", new(Crash), func(g *generator) { g.add(&Crash{HostNames{oneOf(g, g.Hosts...).Name}, g.when()}) })
}

// Target is the daemons of some hosts, some clients, or both.
type Target struct {
	Daemon HostNames
	Client ClientNames
}

func (t *Target) check() error {
	if len(t.Daemon)+len(t.Client) == 0 {
		return errors.New("name a `client`, or the host of a `daemon`")
	}
	return nil
}

func (g *generator) target() Target {
	if g.chance(50) {
		return Target{Daemon: g.daemonHost()}
	}
	return Target{Client: ClientNames{g.client().Name}}
}

func (t *Target) strike(w *world, f Fault, effect history.Effect, onDaemon func(*node) func(), onClient func(*client) func()) {
	if len(t.Daemon) > 0 {
		hosts := w.hostsNamed(t.Daemon)
		w.strike(f, effect, hosts, func() func() { return each(nodesOf(hosts), onDaemon) })
	}
	for _, c := range w.clientsNamed(t.Client) {
		w.strikeClient(f, effect, c, func() func() { return onClient(c) })
	}
}

// Freeze stops processes for a time, as SIGSTOP or a long pause for garbage does.
type Freeze struct {
	Target
	When
}

func (f *Freeze) inject(w *world) { f.strike(w, f, history.Outage, (*node).freeze, (*client).freeze) }

// Kill is SIGKILL. The processes start again at its end.
type Kill struct {
	Target
	When
}

func (k *Kill) inject(w *world) { k.strike(w, k, history.Ending, killDaemon, killClient) }

func killDaemon(n *node) (restart func()) {
	n.kill() // even if another fault has it stopping gracefully
	return n.down.take(func() {}, n.start)
}

func killClient(c *client) (restart func()) { return c.down.take(c.kill, c.start) }

// Stop is SIGTERM for the daemons of some hosts. They start again at its end.
type Stop struct {
	Daemon HostNames `sim:"required"`
	When
}

func (s *Stop) inject(w *world) {
	hosts := w.hostsNamed(s.Daemon)
	w.strike(s, history.Ending, hosts, func() func() {
		return each(nodesOf(hosts), func(n *node) func() { return n.down.take(n.stop, n.start) })
	})
}

// Crash cuts the hosts' power, which tells their peers nothing. All their
// processes start again at its end.
type Crash struct {
	Host HostNames `sim:"required"`
	When
}

func (c *Crash) inject(w *world) {
	hosts := w.hostsNamed(c.Host)
	w.strike(c, history.Ending, hosts, func() func() {
		return each(hosts, func(h *host) func() {
			boot := h.off.take(h.machine.Crash, h.machine.Boot)
			daemons, clients := each(h.nodes, killDaemon), each(h.clients, killClient)
			return func() {
				boot()
				daemons()
				clients()
			}
		})
	})
}
