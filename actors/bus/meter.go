package bus

import (
	"slices"
	"sync/atomic"
)

// Counter names something that a daemon counts. Counters are also the
// simulator's marks: a sweep reports any that never moved.
type Counter int

var counterNames []string

// NewCounter registers a counter. Call it only to set a package variable.
func NewCounter(name string) Counter {
	counterNames = append(counterNames, name)
	return Counter(len(counterNames) - 1)
}

// CounterNames lists every counter, sorted.
func CounterNames() []string { return slices.Sorted(slices.Values(counterNames)) }

// The counters that HOST.STATUS reports, which two actors share.
var (
	PacketsSent     = NewCounter("segment.packets_sent")
	PacketsReceived = NewCounter("segment.packets_received")
	PacketsRepaired = NewCounter("segment.packets_repaired")
	PacketsMissed   = NewCounter("segment.packets_missed")
	InboundLoss     = NewCounter("segment.packets_lost_inbound")
	OutboundLoss    = NewCounter("segment.packets_lost_outbound")
)

// Meter holds a value for every counter. Any goroutine may use it.
type Meter struct {
	values []atomic.Uint64
	parent *Meter
}

// NewMeter returns a meter that also adds to its parent, if that is not nil.
func NewMeter(parent *Meter) *Meter {
	return &Meter{values: make([]atomic.Uint64, len(counterNames)), parent: parent}
}

// Add counts n more.
func (m *Meter) Add(c Counter, n int) {
	for ; m != nil && n > 0; m = m.parent {
		m.values[c].Add(uint64(n))
	}
}

// Count counts one more.
func (m *Meter) Count(c Counter) { m.Add(c, 1) }

// Value reads one counter.
func (m *Meter) Value(c Counter) uint64 { return m.values[c].Load() }

// Values reads all counters, by name.
func (m *Meter) Values() map[string]uint64 {
	values := make(map[string]uint64, len(counterNames))
	for c, name := range counterNames {
		values[name] = m.values[c].Load()
	}
	return values
}
