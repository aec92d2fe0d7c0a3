package loop

import "github.com/rvbus/rvbus/actors/port"

// Wake is the message that a Timer sends.
type Wake struct{}

// Timer wakes an actor no later than it asks. Deadlines move on with nearly
// every message, and setting a real alarm costs more than an idle wake, so the
// alarm is only ever brought forward.
type Timer struct {
	alarm port.Alarm
	at    port.Time
}

// NewTimer returns a timer that is not set.
func NewTimer(clock port.Clock, self *Ref) *Timer {
	return &Timer{alarm: clock.NewAlarm(self, Wake{}), at: port.Never}
}

// By makes sure of a Wake at or before the given time.
func (t *Timer) By(at port.Time) {
	if at < t.at {
		t.at = at
		t.alarm.Set(at)
	}
}

// Rang must be called on each Wake. It returns the time that the timer was set for.
func (t *Timer) Rang() port.Time {
	at := t.at
	t.at = port.Never
	return at
}

// Stop cancels the next Wake.
func (t *Timer) Stop() {
	t.at = port.Never
	t.alarm.Set(port.Never)
}
