package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

// kind is a row of a lane, by the name that the page shows.
type kind string

const (
	published kind = "published"
	delivered kind = "delivered"
	missing   kind = "never came"
	advised   kind = "advisories"
	dataSent  kind = "data packets"
	dropped   kind = "packets lost"
	requested kind = "repair requests"
	repaired  kind = "repairs"
	upkeep    kind = "upkeep packets"
	logged    kind = "log"
)

var kinds = []kind{published, delivered, missing, advised, dataSent, dropped, requested, repaired, upkeep, logged}

var packetKinds = map[string]kind{"data": dataSent, "lost": dropped, "request": requested, "repair": repaired}

// event has its text made only if it is shown: a large run has millions.
type event struct {
	at   time.Duration
	text func() string
}

// gather returns each host's events by kind, earliest first.
func gather(h *history.History) []map[kind][]event {
	g := gatherer{h, make([]map[kind][]event, len(h.Hosts))}
	for i := range g.hosts {
		g.hosts[i] = map[kind][]event{}
	}
	for i := range h.Messages {
		from := &h.Conns[h.Messages[i].Conn]
		g.add(from.Host, published, h.Messages[i].Made, func() string { return from.Client + " published " + g.message(i) })
	}
	for i, account := range h.Accounts() {
		g.addConn(&h.Conns[i], account)
	}
	for i := range h.Daemons {
		g.addDaemon(&h.Daemons[i])
	}
	for i := range h.Packets {
		p := &h.Packets[i]
		g.add(p.Host, cmp.Or(packetKinds[p.Kind], upkeep), p.At, func() string { return fmt.Sprintf("%s (%d bytes)", p.Text, p.Bytes) })
	}
	for _, n := range h.Notes {
		g.add(n.Host, logged, n.At, func() string { return fmt.Sprint(n.What) })
	}
	for _, byKind := range g.hosts {
		for _, list := range byKind {
			slices.SortStableFunc(list, func(a, b event) int { return cmp.Compare(a.at, b.at) })
		}
	}
	return g.hosts
}

type gatherer struct {
	h     *history.History
	hosts []map[kind][]event
}

// add leaves out what never happened, or happened on no host.
func (g gatherer) add(host int, k kind, at time.Duration, text func() string) {
	if at != history.Never && host >= 0 {
		g.hosts[host][k] = append(g.hosts[host][k], event{at, text})
	}
}

func (g gatherer) log(host int, at time.Duration, text string) {
	g.add(host, logged, at, func() string { return text })
}

func (g gatherer) message(i int) string {
	if i < 0 {
		return "a message that nobody sent"
	}
	m := &g.h.Messages[i]
	return fmt.Sprintf("message %d on %s (%d bytes)", i, m.Subject, m.Size)
}

func (g gatherer) addConn(c *history.Conn, account history.Account) {
	g.log(c.Host, c.From, c.Client+" connected")
	if c.Broken {
		g.add(c.Host, advised, c.To, func() string { return c.Client + " was told RVD.DISCONNECTED" })
	} else {
		g.log(c.Host, c.To, c.Client+" left")
	}
	for _, in := range c.Interests {
		g.log(c.Host, in.Listen.Made, c.Client+" listened to "+in.Pattern)
		g.log(c.Host, in.Cancel.Made, c.Client+" cancelled "+in.Pattern)
	}
	for _, d := range c.Deliveries {
		g.add(c.Host, delivered, d.At, func() string { return c.Client + " got " + g.message(d.Message) })
	}
	for _, gap := range account.Missing {
		g.add(c.Host, missing, g.h.Messages[gap.Message].Made, func() string { return c.Client + " never got " + g.message(gap.Message) })
	}
	for _, a := range c.Advisories {
		g.add(c.Host, advised, a.At, func() string {
			text := c.Client + " was told " + a.Name
			if a.Host >= 0 {
				text += " about " + g.h.Hosts[a.Host].Name
			}
			if a.Messages >= 0 {
				text += fmt.Sprintf(" (messages: %d)", a.Messages)
			}
			return text
		})
	}
}

func (g gatherer) addDaemon(d *history.Daemon) {
	g.log(d.Host, d.From, "the daemon started")
	if d.Killed {
		g.log(d.Host, d.To, "the daemon was killed")
	} else {
		g.log(d.Host, d.To, "the daemon was told to stop")
	}
	for _, line := range d.Log {
		g.add(d.Host, logged, line.At, func() string {
			text := line.Level + " " + line.Message
			for _, key := range slices.Sorted(maps.Keys(line.Attrs)) {
				text += " " + key + "=" + line.Attrs[key]
			}
			return text
		})
	}
}
