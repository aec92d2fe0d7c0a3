package segment

import (
	"time"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/packet"
)

// reporting is a receiver's state for pacing its sender.
type reporting struct {
	// reported and limit are the position and the end of the window that the
	// sender was last told.
	reported, limit packet.Seq
	reportAt        port.Time
	polled          bool
	shut, excused   bool
	crowdMark       port.Time

	// wanted has the lanes that reached a client in the last second of traffic,
	// and in the one before.
	wanted   [2]uint64
	wantedAt port.Time
	told     uint64

	lostPackets, lostMessages uint64
}

// inFlight is how many packets may be on their way: what the path has shown
// that it carries, and this stream's share of the socket buffer.
func (r *receiver) inFlight() int {
	share := r.flow.window
	if r.wire.own != nil {
		share = r.wire.own.Buffer() / r.wire.size * 3 / 4 / r.crowd.size()
	}
	return max(min(r.flow.window, share), minWindow/4)
}

// offer is the limit that could be given now. It runs from the head and not
// from the position, so that a gap under repair does not stop the stream.
func (r *receiver) offer() packet.Seq {
	if r.shut {
		return r.limit
	}
	room := max(r.inFlight()-r.onRequest, r.inFlight()/4) // repairs share the path
	return packet.Later(r.limit, packet.Earlier(r.window.head.Plus(room), r.window.next.Plus(reach)))
}

// hold takes the hub's word on whether its clients can take more.
func (r *receiver) hold(h *bus.Hold) {
	if h.Shut && !r.shut {
		r.Count(windowsShut)
	}
	r.progress = r.progress || !h.Shut
	r.shut, r.excused, r.polled = h.Shut, h.Excused, r.polled || !h.Shut
}

// unpaced says that the sender is going on although the window is shut. What it
// sent before it knew of this daemon does not count.
func (r *receiver) unpaced() bool {
	return r.shut && r.welcomed && packet.Later(r.limit, r.metAt).Before(r.window.head)
}

// delivered takes the hub's word on whether a batch had listeners.
func (r *receiver) delivered(now port.Time, b *bus.Inbound) {
	if now.Sub(r.wantedAt) > time.Second {
		r.wanted, r.wantedAt = [2]uint64{0, r.wanted[0]}, now
	}
	if b.Wanted {
		r.wanted[0] |= 1 << b.Lane
	}
	if r.wanted[0]|r.wanted[1] != r.told && r.reportAt == port.Never && r.welcomed {
		r.reportAt = now.Add(reportDelay(r.members))
		r.agenda.book(r)
	}
}

// report sends one if it is due, and otherwise plans one if there is news.
func (r *receiver) report(now port.Time) {
	if !r.welcomed {
		return
	}
	next, offer := r.window.next, r.offer()
	step := r.inFlight() / reportsPerWindow(r.members)
	busy := next.Since(r.reported) >= step || offer.Since(r.limit) >= step && r.window.head != r.reported
	if !busy && !r.polled && now < r.reportAt {
		if next != r.reported && r.reportAt == port.Never {
			r.reportAt = now.Add(reportDelay(r.members))
		}
		return
	}
	if busy {
		r.crowd.note(now, &r.crowdMark)
	}
	r.reported, r.limit, r.told = next, offer, r.wanted[0]|r.wanted[1]
	r.reportAt, r.polled = port.Never, false
	r.send(now, &packet.Report{
		Next: next, Window: uint32(max(offer.Since(next), 0)), Wanted: r.told,
		LostPackets: r.lostPackets, LostMessages: r.lostMessages,
		Held: r.shut && r.excused, Lossy: r.flow.lossy(now),
	})
}

func (r *receiver) sayLeaving(now port.Time) { r.send(now, &packet.Report{Leaving: true}) }

func (r *receiver) send(now port.Time, report *packet.Report) {
	r.Count(reportsSent)
	r.wire.control(now, report.Append(r.wire.begin(packet.KindReport, r.origin.Stream, 0)), r.from.addr)
}
