package sim

import (
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

func init() {
	registerFault("reset", new(Reset), func(g *generator) {
		g.add(&Reset{Client: ClientNames{g.client().Name}, At: g.upTo(g.Duration)})
	})
	registerFault("black-hole", new(BlackHole), func(g *generator) { g.add(&BlackHole{ClientNames{g.client().Name}, g.when()}) })
	registerFault("forget", new(Forget), nil)
}

// Reset breaks the clients' connections.
type Reset struct {
	Client ClientNames   `sim:"required"`
	At     time.Duration `sim:"halve,max=24h"`
}

func (r *Reset) timing() When { return When{At: r.At} }

func (r *Reset) inject(w *world) {
	for _, c := range w.clientsNamed(r.Client) {
		w.strikeClient(r, history.Ending, c, func() func() {
			if c.conn != nil {
				c.conn.Reset()
			}
			return nil
		})
	}
}

// BlackHole makes the clients' present connections carry nothing either way, as
// a firewall does that has forgotten them. New connections work.
type BlackHole struct {
	Client ClientNames `sim:"required"`
	When
}

func (b *BlackHole) inject(w *world) {
	for _, c := range w.clientsNamed(b.Client) {
		w.strikeClient(b, history.Outage, c, func() func() {
			if c.conn == nil {
				return nil
			}
			return c.conn.BlackHole()
		})
	}
}

// Forget makes the clients' connections lose whole messages and say nothing.
// TCP never does, so no promise survives it, and no seed draws it. It is there
// to show what a violation looks like.
type Forget struct {
	Client ClientNames `sim:"required"`
	Rate   Percent     `sim:"required"`
	When
}

func (f *Forget) inject(w *world) {
	for _, c := range w.clientsNamed(f.Client) {
		w.strikeClient(f, history.Noise, c, func() func() {
			c.forgets = func() bool { return c.rand.Float64() < f.Rate.chance() }
			return func() { c.forgets = nil }
		})
	}
}
