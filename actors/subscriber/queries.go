package subscriber

import (
	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// daemonSuffix after a host id names a daemon's own inbox.
const daemonSuffix = ".DAEMON"

func (h *Hub) daemonID() string { return h.hostID + daemonSuffix }

// query answers a request to the daemon's inbox. As in RV, one that it does not
// understand gets no answer.
func (h *Hub) query(f frame.Frame) {
	request, reply := f.Message(), string(f.Reply)
	if reply == "" || frame.Text(request, "op") != "get" {
		return
	}
	h.Count(queries)
	b := rvmsg.NewBuilder(nil)
	switch frame.Text(request, "what") {
	case "sessions":
		h.listSessions(&b)
	case "subscriptions":
		h.listSubscriptions(&b, frame.Text(request, "session"))
	case "counters":
		values := h.Values()
		for _, name := range bus.CounterNames() {
			b.U64(name, values[name])
		}
	case "hosts":
		if h.network.Segment != nil {
			h.toSegment(&bus.HostsQuery{Reply: reply})
			return
		}
	default:
		return
	}
	h.answer(reply, b.Bytes())
}

func (h *Hub) answer(reply string, message []byte) {
	sub, err := subject.Parse(reply)
	if err != nil {
		return
	}
	switch f := frame.Append(nil, frame.Data, sub, "", message); string(sub.Element(0)) {
	case frame.CallPrefix, bus.RecordPrefix:
	case "_LOCAL":
		h.emit(sub, f, here)
	default:
		h.emit(sub, f, everywhere)
	}
}

func (h *Hub) listSessions(b *rvmsg.Builder) {
	pooled := false
	for _, c := range h.clients {
		if c != nil && c.ready && (!c.pooled || !pooled) && (!c.trusted || c.listens > 0) {
			pooled = pooled || c.pooled
			b.Field(rvmsg.Field{Type: rvmsg.String, Data: append([]byte(h.accountID(c)), 0)})
		}
	}
}

func (h *Hub) listSubscriptions(b *rvmsg.Builder, session string) {
	listed := map[string]bool{}
	first := true
	for _, c := range h.clients {
		if c == nil || !c.ready || h.accountID(c) != session {
			continue
		}
		if first {
			b.String("user", c.hello.User)
			first = false
		}
		for sub := range h.interests.Each(c.owner) {
			if !public(sub) || listed[string(sub)] {
				continue
			}
			if c.pooled {
				listed[string(sub)] = true
			}
			b.Field(rvmsg.Field{Type: rvmsg.Subject, Data: sub})
		}
	}
	b.I32("end", 1)
}
