package segment

import (
	"slices"
	"sort"
	"sync"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/packet"
)

// reach is how many packets past a gap a receiver keeps. At a gigabyte a second
// it gives a repair 10 ms to arrive before the sender has to wait.
const reach = 8192

// gap is a run of missing packets.
type gap struct {
	from, end packet.Seq
	// dueAt is when to ask for it; it is 0 until that has been planned.
	dueAt, askedAt port.Time
	round          uint8
}

// heldPacket is a copy of a packet that came before its turn.
type heldPacket struct{ packet.Data }

var heldPackets = sync.Pool{New: func() any { return new(heldPacket) }}

func holdPacket(d *packet.Data, memory *bus.Account) *heldPacket {
	h := heldPackets.Get().(*heldPacket)
	payload := append(h.Payload[:0], d.Payload...)
	h.Data = *d
	h.Payload = payload
	memory.Add(len(payload))
	return h
}

func (h *heldPacket) release(memory *bus.Account) {
	memory.Add(-len(h.Payload))
	heldPackets.Put(h)
}

// reader takes a stream from its window, in order.
type reader interface {
	// read takes the next packet, which is valid only during the call.
	read(d *packet.Data)
	// skip says that so many packets are lost, and with them so many messages.
	skip(packets, messages int)
}

// window puts a stream's packets in order. Each packet from next to known is
// either held or in a gap; those from known to head are too far ahead to keep.
type window struct {
	reader reader
	memory *bus.Account

	next, known, head packet.Seq
	// message is the first message that has been neither passed on whole nor
	// counted as lost.
	message packet.Seq
	gaps    []gap
	held    map[packet.Seq]*heldPacket
	// unplanned says that some gap has no dueAt.
	unplanned bool
}

// fate is what became of a packet.
type fate uint8

const (
	fresh fate = iota
	repaired
	duplicate
	tooFar
)

func (w *window) startAt(p packet.Place) {
	w.next, w.known, w.head, w.message = p.Packet, p.Packet, p.Packet, p.Message
}

// accept takes a packet. If that repairs a gap, it also returns the gap as it was.
func (w *window) accept(d *packet.Data) (fate, gap) {
	seq, result, filled := d.Packet, fresh, gap{}
	switch {
	case seq.Before(w.next):
		return duplicate, filled
	case seq.Since(w.next) >= reach:
		w.learn(seq + 1)
		return tooFar, filled
	case seq.Before(w.known):
		i := w.gapAt(seq)
		if i == len(w.gaps) || seq.Before(w.gaps[i].from) {
			return duplicate, filled
		}
		result, filled = repaired, w.gaps[i]
		w.fill(i, seq)
	default:
		w.learn(seq)
		w.known, w.head = seq+1, seq+1
	}
	if seq != w.next {
		if w.held == nil {
			w.held = map[packet.Seq]*heldPacket{}
		}
		w.held[seq] = holdPacket(d, w.memory)
		return result, filled
	}
	w.pass(d)
	w.drain()
	return result, filled
}

// gapAt returns the index of the first gap that ends after seq.
func (w *window) gapAt(seq packet.Seq) int {
	return sort.Search(len(w.gaps), func(i int) bool { return seq.Before(w.gaps[i].end) })
}

// learn notes that every packet before head has been sent.
func (w *window) learn(head packet.Seq) {
	w.head = packet.Later(w.head, head)
	end := packet.Earlier(w.head, w.next.Plus(reach))
	if !w.known.Before(end) {
		return
	}
	if last := len(w.gaps) - 1; last >= 0 && w.gaps[last].end == w.known && w.gaps[last].round == 0 {
		w.gaps[last].end = end
	} else {
		w.gaps, w.unplanned = append(w.gaps, gap{from: w.known, end: end}), true
	}
	w.known = end
}

func (w *window) fill(i int, seq packet.Seq) {
	if seq != w.gaps[i].from {
		w.split(i, seq)
		i++
	}
	if w.gaps[i].from++; w.gaps[i].from == w.gaps[i].end {
		w.gaps = slices.Delete(w.gaps, i, i+1)
	}
}

// split cuts a gap in two, of which the second starts at seq.
func (w *window) split(i int, seq packet.Seq) {
	w.gaps = slices.Insert(w.gaps, i, w.gaps[i])
	w.gaps[i].end, w.gaps[i+1].from = seq, seq
}

func (w *window) pass(d *packet.Data) {
	w.reader.read(d)
	w.next++
	w.message = packet.Later(w.message, d.Unfinished())
}

// drain passes on the held packets whose turn has come.
func (w *window) drain() {
	for len(w.held) > 0 {
		h := w.held[w.next]
		if h == nil {
			break
		}
		delete(w.held, w.next)
		w.pass(&h.Data)
		h.release(w.memory)
	}
	w.learn(w.head)
}

// abandon gives up on every packet before oldest, and passes on what lies between.
func (w *window) abandon(oldest packet.Place) {
	w.learn(oldest.Packet)
	for w.next.Before(oldest.Packet) {
		resume := oldest
		if h := w.firstHeld(); h != nil && h.Packet.Before(oldest.Packet) {
			resume = h.Place
		}
		w.reader.skip(resume.Packet.Since(w.next), max(resume.Message.Since(w.message), 0))
		w.next, w.message = resume.Packet, packet.Later(w.message, resume.Message)
		w.known = packet.Later(w.known, w.next)
		w.gaps = slices.Delete(w.gaps, 0, w.gapAt(w.next))
		if len(w.gaps) > 0 {
			w.gaps[0].from = packet.Later(w.gaps[0].from, w.next)
		}
		w.drain()
	}
}

// firstHeld returns the earliest packet that is held, or nil.
func (w *window) firstHeld() *heldPacket {
	end := w.next
	for _, g := range w.gaps {
		if g.from != end {
			break
		}
		end = g.end
	}
	return w.held[end]
}

// clear drops what is held.
func (w *window) clear() {
	for _, h := range w.held {
		h.release(w.memory)
	}
	w.held, w.gaps, w.known, w.head = nil, nil, w.next, w.next
}
