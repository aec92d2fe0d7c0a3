package sim

import (
	"errors"
	"time"
)

func init() { registerActivity("listen", new(Listen), drawListen) }

// Listen listens from At, for good or For a time. With Times, it does so again
// after as long a pause.
type Listen struct {
	Subject Subject       `sim:"required"`
	At      time.Duration `sim:"halve,max=24h"`
	For     time.Duration `sim:"max=1h"`
	Times   int           `sim:"halve,max=100000"`
}

func (l *Listen) check() error {
	if l.Times > 1 && l.For == 0 {
		return errors.New("`times` needs `for`")
	}
	return nil
}

func (l *Listen) begin(c *client) {
	steps := 1
	if l.For > 0 {
		steps = 2 * max(l.Times, 1)
	}
	var current *listener
	c.repeat(steps, func(i int) time.Duration { return l.At + time.Duration(i)*l.For }, func(i int) {
		if i%2 == 0 {
			current = c.listen(string(l.Subject), nil)
		} else {
			c.cancel(current)
		}
	})
}

func drawListen(g *generator) {
	for i := range g.Clients {
		c := &g.Clients[i]
		if g.chance(80) {
			c.Do = append(c.Do, &Listen{Subject: oneOf[Subject](g, ">", "A.>", "A.>", "A.*", "*.X")})
		}
		for range g.IntN(3) {
			l := &Listen{
				Subject: oneOf[Subject](g, "A.X", "A.X", "A.Y", "A.X.Z", "B.X", "A.*", "*.X", "_LOCAL.>", "_LOCAL.X"),
				At:      sometimes(g, 70, g.upTo(g.Duration)),
				For:     sometimes(g, 60, 50*time.Microsecond, 3*time.Millisecond, g.Duration/16),
			}
			if l.For > 0 {
				l.Times = sometimes(g, 60, 2, 6)
			}
			c.Do = append(c.Do, l)
		}
	}
	// Steps that fall due together reach the daemon in one read, where only
	// their order says which messages the client should get back.
	if c := g.client(); g.chance(20) {
		at := c.At + 100*time.Millisecond
		publish := Publish{Subject: "ECHO", Flow: Flow{At: at, Count: 8, Rate: 1000}}
		c.Do = append(c.Do, new(publish), &Listen{Subject: "ECHO", At: at, For: time.Millisecond, Times: 4}, new(publish))
	}
}
