package segment

import (
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// The range of a receiver's window, in packets in flight.
const (
	minWindow   = 32
	firstWindow = 512
	maxWindow   = 2048
)

const (
	// epoch is how many packets one estimate of the loss covers. It spans some
	// twenty bursts, since a burst is often lost whole.
	epoch = 1024
	// Loss above one packet in congested is taken for a full queue somewhere on
	// the path. A noisy link stays below that, and keeps its speed.
	congested = 8
	// Loss above one in chronic, for lossyEpochs and at least a second while the
	// window shrinks, is the link's own.
	chronic     = 5
	lossyEpochs = 3
	// lossyFor is how long that verdict stands without new evidence.
	lossyFor = 3 * time.Second
)

// flow sizes a receiver's window by the loss that it sees.
type flow struct {
	window      int
	got, missed int
	badEpochs   int
	badSince    port.Time
	lossyUntil  port.Time
}

// observe counts the first transmissions that did and did not arrive. It says
// whether the window shrank.
func (f *flow) observe(now port.Time, got, missed int) bool {
	f.got, f.missed = f.got+got, f.missed+missed
	total := f.got + f.missed
	if total < epoch {
		return false
	}
	missed, f.got, f.missed = f.missed, 0, 0
	switch {
	case missed*chronic > total:
		f.window = max(f.window/4, minWindow)
		if f.badEpochs++; f.badEpochs == 1 {
			f.badSince = now
		}
		if f.badEpochs >= lossyEpochs && now.Sub(f.badSince) >= time.Second {
			f.lossyUntil = now.Add(lossyFor)
		}
		return true
	case missed*congested > total:
		f.window, f.badEpochs = max(f.window*3/4, minWindow), 0
		return true
	default:
		f.window, f.badEpochs, f.lossyUntil = min(f.window*6/5, maxWindow), 0, 0
		return false
	}
}

func (f *flow) lossy(now port.Time) bool { return now < f.lossyUntil }

// smallGroup is the most receivers that may all ask for a packet at once. Up to
// here a delay would cost more than the requests that it saves.
const smallGroup = 8

// reportsPerWindow and reportDelay keep the reports of a whole group modest: a
// receiver reports when that part of its window has been used, or after that long.
func reportsPerWindow(members int) int {
	if members > 8*smallGroup {
		return 2
	}
	return 4
}

func reportDelay(members int) time.Duration {
	return min(50*time.Millisecond+time.Duration(members)*2*time.Millisecond, 2*time.Second)
}
