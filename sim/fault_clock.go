package sim

import (
	"errors"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

func init() {
	registerFault("clock", new(Clock), func(g *generator) {
		g.add(&Clock{
			Host: g.daemonHost(), Drift: sometimes[Percent](g, 70, 0.01, 2), Step: sometimes(g, 50, time.Hour),
			Behind: g.chance(50), When: g.when(),
		})
	})
}

// Clock makes the hosts' clocks run fast by Drift, and steps their wall clocks
// ahead; or, with Behind, the other way. The step is taken back at its end.
type Clock struct {
	Host   HostNames `sim:"required"`
	Drift  Percent
	Step   time.Duration
	Behind bool
	When
}

func (c *Clock) check() error {
	if c.Drift > 5 {
		return errors.New("drift is over 5%, beyond which nothing is promised")
	}
	return nil
}

func (c *Clock) inject(w *world) {
	ppm, step := int(c.Drift*10000), c.Step
	if c.Behind {
		ppm, step = -ppm, -step
	}
	hosts := w.hostsNamed(c.Host)
	w.strike(c, history.Noise, hosts, func() func() {
		return each(hosts, func(h *host) func() {
			h.machine.SetDrift(ppm)
			h.machine.StepWall(step)
			return func() {
				h.machine.SetDrift(0)
				h.machine.StepWall(-step)
			}
		})
	})
}
