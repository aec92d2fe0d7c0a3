package packet

import "time"

// Heartbeat is a sender's account of its stream. It announces the daemon,
// exposes a lost tail, answers a request for packets that are gone, and
// welcomes a newcomer.
type Heartbeat struct {
	// Head is the first packet that has not been sent.
	Head Seq
	// Oldest is the first packet that can still be repaired.
	Oldest Place
	// Start is where a newcomer begins, if Welcome is set.
	Start Place
	// Interval is the longest time between heartbeats, and Reliability the
	// longest that a packet is kept. Both travel as milliseconds.
	Interval, Reliability time.Duration
	// Members is the number of receivers that the sender knows.
	Members uint16

	// Poll asks for a report.
	Poll bool
	// Aside marks one that came by unicast while the data did not, and so may
	// have overtaken it.
	Aside bool
	// Closed says that the stream has ended at Head.
	Closed bool
	// Starving says that some receiver is idle while the sender waits.
	Starving bool
	// Watching says that a client of the sender listens for LISTEN advisories.
	Watching bool
	// Welcome answers a report that has Joining set.
	Welcome bool
	// Clipped says that Start would be earlier, had those packets been kept.
	Clipped bool
	// Missed says that this cost the newcomer messages that were its due.
	Missed bool
}

const heartbeatSize = 51

// Append writes the body.
func (h *Heartbeat) Append(dst []byte) []byte {
	dst = h.Start.append(h.Oldest.append(be.AppendUint64(dst, uint64(h.Head))))
	dst = be.AppendUint32(be.AppendUint32(dst, uint32(h.Interval.Milliseconds())), uint32(h.Reliability.Milliseconds()))
	dst = be.AppendUint16(dst, h.Members)
	return append(dst, flags(h.Poll, h.Aside, h.Closed, h.Starving, h.Watching, h.Welcome, h.Clipped, h.Missed))
}

// Parse reads the body, ignoring what a later version may have added.
func (h *Heartbeat) Parse(body []byte) error {
	if len(body) < heartbeatSize {
		return ErrMalformed
	}
	w := words(body)
	h.Head, h.Oldest, h.Start = Seq(w.u64()), w.place(), w.place()
	h.Interval, h.Reliability = time.Duration(w.u32())*time.Millisecond, time.Duration(w.u32())*time.Millisecond
	h.Members = w.u16()
	unpack(w.u8(), &h.Poll, &h.Aside, &h.Closed, &h.Starving, &h.Watching, &h.Welcome, &h.Clipped, &h.Missed)
	if h.Head.Before(h.Oldest.Packet) || h.Interval == 0 {
		return ErrMalformed
	}
	return nil
}
