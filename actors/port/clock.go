package port

import (
	"math"
	"time"
)

// Time is a reading of the monotonic clock, in nanoseconds. It is above zero,
// and means nothing to another process.
type Time int64

// Never is later than every reading.
const Never Time = math.MaxInt64

// Add returns the time d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// Clock tells the time and keeps alarms.
type Clock interface {
	// Now never goes back, and runs on while the process is frozen.
	Now() Time
	// Wall is for showing to people. It may step either way.
	Wall() time.Time
	// NewAlarm returns an alarm, not yet set, that posts event to sink.
	NewAlarm(sink Sink, event any) Alarm
}

// Alarm rings once for each time that it is set, and never early. A ring may
// already be on its way when Set is called, so whoever handles one
// checks the clock.
type Alarm interface {
	// Set replaces the time at which the alarm rings. Set(Never) stops it.
	Set(at Time)
}
