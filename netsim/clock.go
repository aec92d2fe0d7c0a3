package netsim

import (
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// wallOrigin is what a wall clock that nobody has stepped shows at the start.
var wallOrigin = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

const million = 1_000_000

// crystal is a machine's oscillator. It uses integers because floating point
// rounds differently where the compiler fuses operations.
type crystal struct {
	since   time.Duration // world time of the last change of rate
	reading time.Duration // at that moment
	ppm     int64
}

func (c *crystal) read(now time.Duration) time.Duration {
	return c.reading + scale(now-c.since, million+c.ppm, million)
}

// scale is d*num/den, rounded down, without overflow in the product.
func scale(d time.Duration, num, den int64) time.Duration {
	if num == den {
		return d
	}
	return time.Duration(int64(d)/den*num + int64(d)%den*num/den)
}

// SetDrift makes the machine's clocks gain ppm parts per million from now on,
// or lose them if it is negative. It must be above -1,000,000.
func (m *Machine) SetDrift(ppm int) {
	w := m.world
	m.crystal = crystal{since: w.now, reading: m.crystal.read(w.now), ppm: int64(ppm)}
	var alarms []*alarm
	for _, e := range w.agenda.heap {
		if a, ok := e.timer.owner.(*alarm); ok && a.process.machine == m {
			alarms = append(alarms, a)
		}
	}
	for _, a := range alarms {
		a.arm()
	}
}

// StepWall moves the machine's wall clock, and leaves its monotonic clock alone.
func (m *Machine) StepWall(by time.Duration) { m.wallStep += by }

type clock struct{ process *Process }

func (c clock) Now() port.Time {
	p := c.process
	return p.origin.Add(p.machine.crystal.read(p.world.now))
}

func (c clock) Wall() time.Time {
	m := c.process.machine
	return wallOrigin.Add(m.crystal.read(m.world.now) + m.wallStep)
}

func (c clock) NewAlarm(sink port.Sink, event any) port.Alarm {
	a := &alarm{sink: sink, event: event}
	a.activity = c.process.newActivity("an alarm", a)
	a.timer.owner = a
	return a
}

type alarm struct {
	activity
	timer timer
	sink  port.Sink
	event any
	at    port.Time
	rings int // on their way
}

func (a *alarm) Set(at port.Time) {
	if at == a.at && a.timer.slot != 0 {
		return
	}
	a.at = at
	if at == port.Never {
		a.process.world.agenda.cancel(&a.timer)
		return
	}
	a.arm()
}

func (a *alarm) arm() {
	// A far deadline is approached in stages, so that the sums cannot overflow.
	const farthest = 1000 * time.Hour
	p := a.process
	var wait time.Duration
	if now := (clock{p}).Now(); a.at > now {
		wait = max(1, scale(min(a.at.Sub(now), farthest), million, million+p.machine.crystal.ppm))
	}
	p.world.agenda.set(&a.timer, p.world.now+wait)
}

func (a *alarm) fire() {
	if (clock{a.process}).Now() < a.at {
		a.arm()
		return
	}
	a.rings++
	a.wake()
}

func (a *alarm) run() {
	if a.rings--; a.rings > 0 {
		a.wake()
	}
	a.sink.Post(a.event)
}
