package subscriber

import (
	"slices"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
)

// pacer is the state of holding sources back.
type pacer struct {
	tickAt port.Time
	// watched is the clients that have a backlog or are laggards.
	watched []*client
	// away is the sources that have lately had a batch with the segment.
	away []*source
	// poor is the sources that wait for memory.
	poor []*source
}

// Sources wait for a backlog from when it passes highMark until it is down to
// lowMark. Both are far below the limit, so that waiting starts long before
// anything is at risk, and a message's delay stays short.
func (h *Hub) highMark() int { return min(1<<20, h.cfg.MaxBacklog/4, h.Budget.Limit()/8) }
func (h *Hub) lowMark() int  { return h.highMark() / 2 }

// weigh has a source wait for a client that it has just fed, if it must.
func (h *Hub) weigh(src *source, c *client) {
	switch {
	case c.backlog.size <= h.highMark():
		if !c.pace.Laggard() {
			src.saw(h.now, c)
		}
	case h.cfg.Pacing.WaitsFor(&c.pace) && !slices.Contains(src.holders, c):
		h.Count(publisherWaits)
		src.holders, c.waiters = append(src.holders, c), append(c.waiters, src)
	}
}

func (h *Hub) releaseWaiters(c *client) {
	waiters := c.waiters
	c.waiters = nil
	for _, src := range waiters {
		src.holders = slices.DeleteFunc(src.holders, func(holder *client) bool { return holder == c })
		if src != h.from {
			h.resume(src)
		}
	}
}

// resume lets a source go on, unless something still holds it back.
func (h *Hub) resume(src *source) {
	if r := src.remote; r != nil {
		hold := bus.Hold{Origin: r.origin, Shut: len(r.holders) > 0 || r.poor}
		hold.Excused = len(r.holders) > 0 && !slices.ContainsFunc(r.holders, func(c *client) bool { return c.pace.Laggard() })
		if hold != r.told {
			r.told = hold
			r.origin.Segment.Send(&bus.Hold{Origin: hold.Origin, Shut: hold.Shut, Excused: hold.Excused})
		}
		return
	}
	c := src.client
	if c.away {
		return
	}
	clear(c.out.Runs)
	c.out.Runs = c.out.Runs[:0]
	if !c.closed && !c.reading && len(c.holders) == 0 && !c.poor && !c.paused {
		c.reading = true
		c.conn.Next()
	}
}

func (h *Hub) sampleLater() {
	if h.tickAt == port.Never {
		h.tickAt = h.now.Add(bus.Tick)
	}
}

func (h *Hub) waitForSegment(src *source) {
	if !src.listed {
		src.listed, h.away = true, append(h.away, src)
	}
}

func (h *Hub) watch(c *client) {
	if !c.watched {
		c.watched, c.taken, h.watched = true, c.written-c.conn.Unsent(), append(h.watched, c)
		h.sampleLater()
	}
}

// tick samples the clients that have a backlog.
func (h *Hub) tick() {
	h.tickAt = port.Never
	watched := h.watched
	h.watched = nil
	for _, c := range watched {
		if c.watched = !c.closed && h.judge(c); c.watched {
			h.watched = append(h.watched, c)
		}
	}
	h.away = slices.DeleteFunc(h.away, func(src *source) bool {
		if src.away && src.starvesClient() {
			h.toSegment(&bus.Starving{Lane: src.out.Lane})
		}
		src.listed = src.away
		return !src.away
	})
	h.shareMemory()
	h.answerQueries()
	if len(h.watched)+len(h.away)+len(h.poor)+len(h.unanswered) > 0 {
		h.sampleLater()
	}
}

// judge samples a client, and says whether it needs more samples. Progress is
// what has left the socket: a kernel's buffer would hide a frozen client for seconds.
func (h *Hub) judge(c *client) bool {
	unsent := c.conn.Unsent()
	sample := bus.Sample{
		Backlog: c.backlog.size+unsent > 0, Behind: c.backlog.size > h.lowMark(),
		Took: c.written - unsent - c.taken, Starving: slices.ContainsFunc(c.waiters, h.starves),
	}
	c.taken = c.written - unsent
	switch verdict := c.pace.Judge(sample, h.cfg.MinPace); verdict {
	case bus.Unchanged:
	case bus.Forgiven:
		h.Log.Info("caught up", c.name()...)
	case bus.Stuck, bus.Slow:
		h.Count(laggardClients)
		h.Log.Warn("laggard", append(c.name(), "reason", verdict.String())...)
		if h.cfg.Pacing == bus.Fair {
			h.releaseWaiters(c)
		}
		for _, src := range c.waiters {
			h.resume(src)
		}
	}
	if !h.cfg.Pacing.WaitsFor(&c.pace) {
		h.shed(c, h.cfg.MaxBacklog, 0, "size limit")
		h.shed(c, c.backlog.size, h.now.Add(-h.cfg.MaxBacklogAge), "time limit")
	}
	return sample.Backlog || c.pace.Laggard()
}

// starves says whether some receiver of a waiting source has nothing to take.
func (h *Hub) starves(src *source) bool {
	if src.client != nil && !src.away && h.demand.Lanes&(1<<src.out.Lane) != 0 {
		return true
	}
	return h.now < src.starvedUntil || src.starvesClient()
}
