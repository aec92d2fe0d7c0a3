package contract

import (
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

func TestClockIsPositiveAndNeverGoesBack(t *testing.T) {
	eachWorld(t, func(r *rig) {
		first, wall := r.Clock.Now(), r.Clock.Wall()
		for last, i := port.Time(1), 0; i < 1000; i++ {
			now := r.Clock.Now()
			if now < last {
				r.Fatalf("read %d after %d", now, last)
			}
			last = now
		}
		r.lull()
		if r.Clock.Now() <= first || r.Clock.Wall().Equal(wall) || wall.Year() < 2020 {
			r.Errorf("clocks went from %d and %v to %d and %v", first, wall, r.Clock.Now(), r.Clock.Wall())
		}
	})
}

func TestAlarmRingsOnceForEachSettingAndNeverEarly(t *testing.T) {
	eachWorld(t, func(r *rig) {
		p := r.probe()
		alarm := r.Clock.NewAlarm(p, "wake")
		p.expectSilence("a new alarm is not set")
		for _, d := range []time.Duration{3 * time.Millisecond, time.Microsecond, 0, -time.Millisecond} {
			at := r.Clock.Now().Add(d)
			alarm.Set(at)
			if got := take[string](p); got != "wake" || r.Clock.Now() < at {
				r.Errorf("set for %v ahead: got %q, %v early", d, got, at.Sub(r.Clock.Now()))
			}
		}
		p.expectSilence("each setting rings once")
	})
}

func TestAlarmRingsAgainForTheSameTime(t *testing.T) {
	eachWorld(t, func(r *rig) {
		p := r.probe()
		alarm, at := r.Clock.NewAlarm(p, "wake"), r.Clock.Now().Add(time.Millisecond)
		for range 2 {
			alarm.Set(at)
			take[string](p)
		}
	})
}

func TestSetReplacesTheTime(t *testing.T) {
	eachWorld(t, func(r *rig) {
		p := r.probe()
		sooner := r.Clock.NewAlarm(p, "sooner")
		sooner.Set(r.Clock.Now().Add(time.Hour))
		sooner.Set(r.Clock.Now().Add(time.Millisecond))
		take[string](p)

		for _, instead := range []port.Time{r.Clock.Now().Add(time.Hour), port.Never - 1, port.Never} {
			alarm, at := r.Clock.NewAlarm(p, "replaced"), r.Clock.Now().Add(5*time.Millisecond)
			alarm.Set(at)
			alarm.Set(instead)
			if r.Clock.Now() >= at {
				r.Skip("stalled so long that the ring may be on its way")
			}
			p.expectSilence("the first time was replaced")
		}
	})
}

func TestProcessesDrawDifferentNumbers(t *testing.T) {
	eachWorld(t, func(r *rig) {
		other, _ := r.start()
		seen := map[uint64]bool{}
		var ones, zeros uint64
		for range 100 {
			for _, n := range []uint64{r.Rand.Uint64(), other.Rand.Uint64()} {
				seen[n], ones, zeros = true, ones|n, zeros|^n
			}
		}
		if len(seen) != 200 || ones&zeros != 1<<64-1 {
			r.Errorf("%d of 200 draws differ; the bits that varied are %x", len(seen), ones&zeros)
		}
	})
}
