package netsim

import (
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"time"

	"github.com/cespare/xxhash/v2"
)

// The errors that end a run.
var (
	ErrLivelock = errors.New("livelock")
	ErrMisuse   = errors.New("a port was misused")
)

// livelockSteps is several times what 500 daemons need to hear each other in
// one instant.
const livelockSteps = 2_000_000

// World is one simulation. Its time is the duration since it began.
type World struct {
	Taps Taps
	// Drop, if set, chooses datagrams to lose. It is asked once with no
	// Receiver, which loses the datagram for all, and then for each receiver.
	Drop func(*Packet) bool
	// Tamper, if set, sees what each Write took, and returns what travels in its
	// place. It must not change p.
	Tamper func(from *Conn, p []byte) []byte
	// PartialReads is the chance that a read stops at an arbitrary byte.
	PartialReads float64
	// Names resolve ahead of the machines' own names.
	Names map[string][]netip.Addr
	// Services are the names of UDP ports.
	Services map[string]uint16

	seed     random
	schedule random
	// eagerness is the chance that ready work goes ahead of an event that is due.
	eagerness float64

	now     time.Duration
	agenda  agenda
	ready   []*activity
	inStep  bool
	stopped bool
	err     error

	steps, stepsBeforeNow uint64
	hash                  uint64
	activities            uint64

	lans     []*LAN
	machines []*Machine
	nics     int
	owners   map[netip.Addr]*NIC
	routes   map[[2]*LAN]*route
	spare    spares
	packet   Packet
}

// New returns an empty world, all of whose luck follows from seed.
func New(seed uint64) *World {
	w := &World{
		PartialReads: 0.1,
		Names:        map[string][]netip.Addr{},
		Services:     map[string]uint16{},
		seed:         random(seed),
		schedule:     random(seed).derive("schedule"),
		owners:       map[netip.Addr]*NIC{},
		routes:       map[[2]*LAN]*route{},
	}
	// An even coin alone would rarely let a mailbox grow deep, or rarely drain one.
	w.eagerness = [...]float64{0.05, 0.5, 0.95}[w.schedule.below(3)]
	return w
}

// Now is the world's time, which no machine's clock shows.
func (w *World) Now() time.Duration { return w.now }

// Steps counts the events and steps so far.
func (w *World) Steps() uint64 { return w.steps }

// Hash sums up the run so far: the time and order of every event and step, and
// every byte sent or stored.
func (w *World) Hash() uint64 { return w.hash }

// Note adds the caller's own bytes to the hash.
func (w *World) Note(p []byte) { w.mix(xxhash.Sum64(p)) }

func (w *World) mix(v uint64) {
	w.hash = bits.RotateLeft64((w.hash^v)*0x9E3779B97F4A7C15, 29) + 1
}

type call func()

func (c call) fire() { c() }

// At calls f at time t, or now if that has passed, from outside every loop.
// Calls for one instant keep their order.
func (w *World) At(t time.Duration, f func()) {
	w.agenda.set(&timer{owner: call(f)}, max(t, w.now))
}

// After calls f after d, as At does.
func (w *World) After(d time.Duration, f func()) { w.At(w.now+d, f) }

// Stop makes the current Run return after the step in hand.
func (w *World) Stop() { w.stopped = true }

// Run does all that is due up to and including until.
func (w *World) Run(until time.Duration) error {
	_, err := w.RunUntil(until, func() bool { return false })
	return err
}

// RunUntil is Run, but returns true as soon as done does. It asks whenever an
// instant's work is finished.
func (w *World) RunUntil(until time.Duration, done func() bool) (bool, error) {
	w.stopped = false
	for w.err == nil && !w.stopped {
		due := w.due(w.now)
		switch {
		case len(w.ready) > 0 && (!due || w.schedule.chance(w.eagerness)):
			w.runReady()
		case due:
			w.fireNext()
		case done():
			return true, nil
		case len(w.ready) > 0: // done itself made work
		case w.due(until):
			w.advance(w.agenda.heap[0].at)
			w.fireNext()
		default:
			w.advance(until)
			return false, nil
		}
	}
	return false, w.err
}

func (w *World) due(by time.Duration) bool {
	return len(w.agenda.heap) > 0 && w.agenda.heap[0].at <= by
}

func (w *World) advance(to time.Duration) {
	if to > w.now {
		w.now, w.stepsBeforeNow = to, w.steps
	}
}

func (w *World) fireNext() {
	next := w.agenda.heap[0]
	w.agenda.cancel(next.timer)
	w.mix(uint64(w.now))
	// The limit is higher here so that a process, which has a name, is blamed first.
	if w.count(next.order) > 2*livelockSteps {
		w.fail(fmt.Errorf("%w: at %v, timed calls keep time from passing", ErrLivelock, w.now))
	}
	next.timer.owner.fire()
}

func (w *World) runReady() {
	i, last := 0, len(w.ready)-1
	if last > 0 {
		i = w.schedule.below(last + 1)
	}
	a := w.ready[i]
	w.ready[i] = w.ready[last]
	w.ready = w.ready[:last]

	switch p := a.process; {
	case p.dead:
	case p.frozen:
		p.parked = append(p.parked, a)
	default:
		a.waiting = false
		if w.count(a.id) > livelockSteps {
			w.fail(fmt.Errorf("%w: at %v, %v keeps time from passing (last in %s)", ErrLivelock, w.now, p, a.name))
		}
		a.owner.run()
	}
}

// count records a step, and returns how many this instant has had.
func (w *World) count(id uint64) uint64 {
	w.mix(id)
	w.steps++
	return w.steps - w.stepsBeforeNow
}

func (w *World) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// poison overwrites bytes that their borrower may no longer use.
func poison(p []byte) {
	if len(p) == 0 {
		return
	}
	p[0] = 0xDB
	for n := 1; n < len(p); n *= 2 {
		copy(p[n:], p[:n])
	}
}
