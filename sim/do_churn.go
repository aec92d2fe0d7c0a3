package sim

import (
	"errors"
	"strconv"
	"time"

	"github.com/rvbus/rvbus/proto/subject"
)

func init() {
	registerActivity("churn", new(Churn), func(g *generator) {
		if c := g.client(); g.chance(15) {
			c.Do = append(c.Do, &Churn{Subject: "A", Holds: oneOf(g, 1, 40), Changes: oneOf(g, 10, 100), Rate: oneOf(g, 0, 100)})
		}
	})
}

// Churn listens on Subject.0, Subject.1 and so on until it Holds that many, and
// then replaces its oldest listener with the next, Changes times at Rate a second.
type Churn struct {
	Subject Subject       `sim:"required"`
	At      time.Duration `sim:"halve,max=24h"`
	Holds   int           `sim:"required,halve,max=2000000"`
	Changes int           `sim:"halve,max=2000000"`
	Rate    int           `sim:"max=100000000"`
}

func (ch *Churn) check() error {
	if _, err := subject.Parse(string(ch.Subject) + ".0"); err != nil {
		return errors.New("the subject must leave room for one more element")
	}
	return nil
}

func (ch *Churn) begin(c *client) {
	held := make([]*listener, ch.Holds)
	pace := Flow{At: ch.At, Rate: ch.Rate}
	c.repeat(ch.Holds+ch.Changes, func(i int) time.Duration { return pace.due(max(i-ch.Holds, 0)) }, func(i int) {
		if i >= ch.Holds {
			c.cancel(held[i%ch.Holds])
		}
		held[i%ch.Holds] = c.listen(string(ch.Subject)+"."+strconv.Itoa(i), nil)
	})
}
