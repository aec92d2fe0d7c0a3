//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/properties/rawclient"
)

// fiveListeners is a daemon whose fifth listener does not read, which is all
// that a daemon can see of a frozen process.
type fiveListeners struct {
	daemon  *daemon
	series  series
	sender  *app
	healthy []*tally
	frozen  *rawclient.Client
}

func newFiveListeners(t *testing.T, flags ...string) fiveListeners {
	d := startDaemon(t, newLAN(t).Host("a"), append(flags, "-max-consumer-buffer", "33554432")...)
	s := newSeries(400_000, 1000)
	return fiveListeners{d, s, d.connect(), s.listen(connectAll([]*daemon{d, d, d, d})...), d.raw(s.subject)}
}

// thaw checks that the frozen listener is told exactly what it missed, and
// that the daemon did not keep it all.
func (f fiveListeners) thaw(t *testing.T) {
	t.Helper()
	var delivered, reported, next int64
	for next <= int64(f.series.count) {
		frame, err := f.frozen.Next()
		check(t, err)
		if strings.HasSuffix(frame.Subject(), "CLIENT.SLOWCONSUMER") {
			messages, err := frame.Field("messages").Int64()
			check(t, err)
			reported += messages
			continue
		}
		n, err := frame.Field("N").Int64()
		check(t, err)
		if n < next || n != delivered+reported {
			t.Fatalf("message %d came after %d were delivered and %d reported lost", n, delivered, reported)
		}
		delivered, next = delivered+1, n+1
	}
	_, peak := f.daemon.Memory()
	t.Logf("%d delivered, %d reported lost; the daemon's peak was %d MiB", delivered, reported, peak>>20)
	if reported == 0 || peak > 200<<20 {
		t.Errorf("400 MB went into a backlog of 32 MiB; %d messages were dropped and the daemon grew to %d MiB", reported, peak>>20)
	}
}

func TestAFrozenListenerIsNamedOnceAndToldWhatItMissed(t *testing.T) {
	f := newFiveListeners(t)
	check(t, f.series.send(f.sender))
	awaitWhole(t, f.healthy)
	// Each naming ends one pause, so one naming means that there was one pause.
	named := `laggard.*` + f.frozen.ID
	f.daemon.Await(named)
	if n := strings.Count(f.daemon.Output(), "laggard"); n != 1 {
		t.Errorf("the log names a laggard %d times, want once", n)
	}
	f.thaw(t)
}

func TestWithoutPacingAFrozenListenerNeverPausesTheOthers(t *testing.T) {
	// With no minimum pace, a daemon that did wait would wait 5 s. That is far
	// enough from a step's few milliseconds to tell apart on a busy machine.
	f := newFiveListeners(t, "-pacing", "none", "-min-pace", "0")
	const step, pause = 1000, 4 * time.Second
	var longest time.Duration
	// Nothing paces the sender now, so it keeps in step with the four itself.
	for first := 0; first < f.series.count; first += step {
		start := time.Now()
		check(t, f.series.sendRange(f.sender, first, first+step))
		for _, tl := range f.healthy {
			eventually(t, "the listeners that are not frozen", func() bool { return int(tl.next.Load()) == first+step })
		}
		longest = max(longest, time.Since(start))
	}
	check(t, f.series.sendRange(f.sender, f.series.count, f.series.count+1))
	awaitWhole(t, f.healthy)
	t.Logf("the longest step took %v", longest)
	if longest > pause {
		t.Errorf("the others were paused for %v", longest)
	}
	f.thaw(t)
}
