package segment

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/packet"
)

const (
	firstLocateRetry = 4 * time.Millisecond
	lastLocateRetry  = 2 * time.Second
	// directTries is how many questions go only to the host that the transport's
	// id names, which nearly always has it.
	directTries = 2
	// locatePatience is how long publishers wait for an inbox that nobody claims.
	locatePatience = time.Second
	// maxSearches bounds the transports being looked for. Past it publishers wait,
	// and searches that have outlasted their patience are given up.
	maxSearches = 4096
)

// directory knows which daemon each transport is connected to.
type directory struct {
	*station
	// streamTo returns the inbox stream to a daemon, and has it flushed.
	streamTo func(now port.Time, p *peer) *sender
	// local has the epoch of each transport on this daemon.
	local map[string]uint32
	// known has the transports that were sent to lately, and order lists them.
	known map[string]*location
	order []*location
	// searches lists those being looked for, oldest first.
	searches []*location
	pending  int // bytes that wait for them
}

// location is where one remote transport is.
type location struct {
	appointment
	dir       *directory
	transport string
	// at is its daemon, or nil while that is not known.
	at    *peer
	epoch uint32
	// sentTo is the daemon that its messages last went to.
	sentTo packet.ID
	// dropped says that some were given up on.
	dropped bool
	usedAt  port.Time

	// waiting is its frames while it is being looked for.
	waiting         []byte
	lane            uint8
	since, locateAt port.Time
	tries           int
}

// outlet is where a publisher's frames have gone.
type outlet interface {
	congested(now port.Time) bool
}

// send passes on frames for one transport's inboxes.
func (d *directory) send(now port.Time, run bus.Run, lane uint8) outlet {
	l := d.known[run.To]
	if l == nil {
		l = &location{dir: d, transport: run.To, locateAt: port.Never}
		d.known[run.To], d.order = l, append(d.order, l)
	}
	l.usedAt = now
	if l.at != nil && !l.at.left && !d.silent(now, l.at) {
		s := d.streamTo(now, l.at)
		s.append(run.Frames, lane)
		return s
	}
	d.search(now, l)
	l.waiting, l.lane = append(l.waiting, run.Frames...), lane
	d.pending += len(run.Frames)
	d.memory.Add(len(run.Frames))
	d.trim(now)
	return l
}

// trim makes room at the cost of the inboxes that are most likely gone: those
// that nobody has claimed in time, and of them those with the most waiting.
func (d *directory) trim(now port.Time) {
	for len(d.searches) > maxSearches && d.searches[0].overdue(now) {
		d.giveUp(d.searches[0])
	}
	for d.pending > d.cfg.RepairBuffer || d.memory.Excess() > 0 {
		var largest *location
		for _, l := range d.searches {
			if !l.overdue(now) {
				break
			}
			if largest == nil || len(l.waiting) > len(largest.waiting) {
				largest = l
			}
		}
		if largest == nil || len(largest.waiting) == 0 {
			return
		}
		d.drop(largest)
	}
}

func (l *location) overdue(now port.Time) bool { return now.Sub(l.since) >= locatePatience }

func (l *location) searching() bool { return l.locateAt != port.Never }

func (l *location) congested(now port.Time) bool {
	d := l.dir
	full := len(l.waiting) > maxQueue || d.pending > d.cfg.RepairBuffer || len(d.searches) > maxSearches
	return full && l.searching() && !l.overdue(now)
}

func (d *directory) search(now port.Time, l *location) {
	l.at = nil
	if l.searching() {
		return
	}
	l.since, l.locateAt, l.tries, d.searches = now, now, 0, append(d.searches, l)
	l.expire(now)
	d.agenda.book(l)
}

func (d *directory) endSearch(l *location) {
	if l.searching() {
		l.locateAt = port.Never
		d.searches = slices.DeleteFunc(d.searches, func(other *location) bool { return other == l })
	}
}

func (d *directory) takeWaiting(l *location) []byte {
	waiting := l.waiting
	l.waiting = nil
	d.pending -= len(waiting)
	d.memory.Add(-len(waiting))
	return waiting
}

// drop discards what waits for a transport. It is told, if it is ever found.
func (d *directory) drop(l *location) {
	if size := len(d.takeWaiting(l)); size > 0 {
		l.dropped = true
		d.Warn(inboxesNotFound, "dropped messages for an inbox that no daemon has claimed", "transport", l.transport, "bytes", size)
	}
}

func (d *directory) giveUp(l *location) {
	d.endSearch(l)
	d.drop(l)
}

func (l *location) deadline() port.Time { return l.locateAt }

// expire asks where the transport is.
func (l *location) expire(now port.Time) {
	d := l.dir
	if now < l.locateAt {
		return
	}
	if now.Sub(l.since) >= d.cfg.Reliability {
		d.giveUp(l)
		return
	}
	var likely, deaf []netip.AddrPort
	for _, p := range d.peers {
		if p.left {
			continue
		}
		if l.hostedBy(p) {
			likely = append(likely, p.addr)
		} else if l.tries >= 2*directTries && !p.hearsUs {
			deaf = append(deaf, p.addr)
		}
	}
	d.tell(now, packet.KindLocate, packet.Location{Direct: true, Transport: l.transport}, append(likely, deaf...)...)
	if len(likely) == 0 || l.tries >= directTries {
		d.tell(now, packet.KindLocate, packet.Location{Transport: l.transport}, d.everyone()...)
	}
	l.locateAt = now.Add(min(firstLocateRetry<<min(l.tries, 16), lastLocateRetry))
	l.tries++
}

func (d *directory) tell(now port.Time, kind packet.Kind, body packet.Location, to ...netip.AddrPort) {
	d.wire.control(now, body.Append(d.wire.begin(kind, 0, d.wire.channel())), to...)
}

// answer tells a daemon that asks for a transport, if it is here.
func (d *directory) answer(now port.Time, to netip.AddrPort, transport string) {
	if epoch, here := d.local[transport]; here {
		d.tell(now, packet.KindLocation, packet.Location{Here: true, Epoch: epoch, Transport: transport}, to)
	}
}

// found notes that a transport is on another daemon.
func (d *directory) found(now port.Time, transport string, epoch uint32, at *peer) {
	l := d.known[transport]
	if l == nil || epoch < l.epoch || at.left {
		return
	}
	l.at, l.epoch = at, epoch
	d.endSearch(l)
	waiting := d.takeWaiting(l)
	if l.astray(at.id) {
		d.streamTo(now, at).append(bus.TransportRecord(bus.Astray, transport, epoch), 0)
	}
	if len(waiting) > 0 {
		d.streamTo(now, at).append(waiting, l.lane)
	}
}

// astray notes the transport's daemon, and says whether messages that were meant
// for it may have missed it. They are not sent again, since some may have arrived.
func (l *location) astray(daemon packet.ID) bool {
	moved := l.sentTo != 0 && l.sentTo != daemon
	if moved {
		l.dir.Count(inboxesMoved)
	}
	astray := moved || l.dropped
	l.sentTo, l.dropped = daemon, false
	return astray
}

// notAt notes that a daemon no longer has a transport.
func (d *directory) notAt(now port.Time, transport string, at *peer) {
	if l := d.known[transport]; l != nil && l.at == at {
		d.search(now, l)
	}
}

// arrived notes that a transport has connected to this daemon. The hub already
// delivers to it directly, so what waited here would now be out of order.
func (d *directory) arrived(transport string, epoch uint32) {
	d.local[transport] = epoch
	l := d.known[transport]
	if l == nil {
		return
	}
	d.giveUp(l)
	if l.astray(0) {
		d.hub.Send(&bus.Loss{Host: d.cfg.Network.Host(), Inbox: true, Transport: transport, Reason: bus.AstrayReason})
	}
	l.at, l.epoch = nil, epoch
}

// sweep forgets the transports whose messages have all arrived or expired.
func (d *directory) sweep(now port.Time) {
	d.trim(now)
	defer func() { d.reunited = nil }()
	d.order = slices.DeleteFunc(d.order, func(l *location) bool {
		keep := 2 * d.cfg.Reliability
		if l.dropped {
			keep *= 5
			if slices.ContainsFunc(d.reunited, l.hostedBy) {
				d.search(now, l) // it may have been cut off, and has a loss to hear of
			}
		}
		stale := !l.searching() && now.Sub(l.usedAt) > keep
		if stale {
			delete(d.known, l.transport)
		}
		return stale
	})
}

// hostedBy says whether a daemon is on the host that the transport's id names.
func (l *location) hostedBy(p *peer) bool { return strings.HasPrefix(l.transport, p.hostID()) }

func (p *peer) hostID() string {
	if p.named != p.addr.Addr() {
		p.named, p.name = p.addr.Addr(), frame.HostID(p.addr.Addr())
	}
	return p.name
}
