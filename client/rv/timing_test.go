package rv_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/frame"
)

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func wantElapsed(t *testing.T, start time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(start); got != want {
		t.Fatalf("took %v, want %v", got, want)
	}
}

func TestSilentDaemonIsLeftAndNothingIsResent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, advisories, f, first := dialFake(t, rv.Config{})
		start := time.Now()
		first.listen(bus, "A", func(*rv.Message) {})
		check(t, bus.Send("ONCE", nil))
		first.want(frame.Data, "ONCE")
		flushed := background(func() error { return bus.Flush(t.Context()) })

		advisories.want(t, disconnected)
		wantElapsed(t, start, 10*time.Second)
		second := next(t, f.clients)
		second.want(frame.Listen, "A")
		second.answerSync()
		advisories.want(t, connected)
		wantError(t, next(t, flushed), rv.ErrUnconfirmed)
		check(t, bus.Close())
	})
}

func TestCallsWaitForALostDaemonButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, advisories, f, c := dialFake(t, rv.Config{Wait: 3 * time.Second})
		f.down.Store(true)
		check(t, c.Close())
		advisories.want(t, disconnected)

		start := time.Now()
		wantError(t, bus.Send("BIG", sized(1<<20+1)), rv.ErrTooLarge)
		wantError(t, bus.Send("LOST", nil), rv.ErrNoDaemon)
		wantError(t, bus.Flush(t.Context()), rv.ErrNoDaemon)
		_, err := bus.Request(t.Context(), "LOST", nil)
		wantError(t, err, rv.ErrNoDaemon)
		wantElapsed(t, start, 9*time.Second)

		sent := background(func() error { return bus.Send("LATE", nil) })
		synctest.Wait()
		f.down.Store(false)
		c = next(t, f.clients)
		c.want(frame.Data, "LATE")
		check(t, next(t, sent))

		f.down.Store(true)
		check(t, c.Close())
		advisories.want(t, connected, disconnected)
		start = time.Now()
		sent = background(func() error { return bus.Send("NEVER", nil) })
		synctest.Wait()
		wantError(t, bus.Close(), rv.ErrUnconfirmed)
		wantError(t, next(t, sent), rv.ErrClosed)
		wantElapsed(t, start, 0)
	})
}

func TestDialGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := rv.Config{Daemon: "lost:1,mute:2", Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			if address == "lost:1" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			near, _ := net.Pipe()
			return near, nil
		}}
		_, err := rv.Dial(t.Context(), cfg)
		if want := "no daemon at lost:1: no answer for 4s\nno daemon at mute:2: no answer for 10s"; !errors.Is(err, rv.ErrNoDaemon) || err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = rv.Dial(ctx, cfg)
		wantError(t, err, context.DeadlineExceeded)
	})
}

func TestPacedSenderWaitsAsLongAsTheDaemonLives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, rv.Config{})
		c.ping()
		const count = 100
		sent := background(func() (err error) {
			for n := int64(0); n < count && err == nil; n++ {
				err = bus.Send("A", numbered{n, make([]byte, 32<<10)})
			}
			return errors.Join(err, bus.Close())
		})
		time.Sleep(time.Minute)
		if len(sent) > 0 {
			t.Fatalf("3 MiB were taken with nobody reading: %v", <-sent)
		}
		for n := range uint64(count) {
			if got := frame.Number(c.want(frame.Data, "A").Message(), "n"); got != n {
				t.Fatalf("message %d came in place of %d", got, n)
			}
		}
		c.answerSync()
		check(t, next(t, sent))
	})
}

// A backlog of 1 MiB pauses at a quarter of that, which is under 256 of a flood.
var smallBacklog = rv.Config{MaxBacklog: 1 << 20}

func TestSlowCallbackStopsTheReadingAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, advisories, _, c := dialFake(t, smallBacklog)
		got := make(tray)
		c.listen(bus, "A", got.put)
		taken, _ := c.flood("A", 3000)
		time.Sleep(time.Hour)
		if n := taken.Load(); n < 128 || n > 256 {
			t.Errorf("%d messages were taken", n)
		}
		for n := range int64(3000) {
			if m := got.want(t, "A"); number(m, "n") != n {
				t.Fatalf("got %v in place of %d", m, n)
			}
		}
		if len(advisories) > 0 {
			t.Errorf("got %v", <-advisories)
		}
	})
}

func TestStuckOutputReadsOnAndCountsWhatItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, advisories, _, c := dialFake(t, smallBacklog)
		got := make(tray)
		c.listen(bus, "A", got.put)
		const count = 5000
		taken, done := c.flood("A", count)
		synctest.Wait()

		start := time.Now()
		check(t, bus.Send("STUCK", nil))
		next(t, done)
		wantElapsed(t, start, time.Second)
		synctest.Wait()

		var dropped, delivered int64
		for len(advisories) > 0 {
			dropped += number(advisories.want(t, slowConsumer), "messages")
		}
		for last := int64(-1); last < count-1; delivered++ {
			n := number(got.want(t, "A"), "n")
			if n <= last {
				t.Fatalf("%d came after %d", n, last)
			}
			last = n
		}
		if delivered+dropped != taken.Load() || delivered < 512 || delivered > 1024 {
			t.Errorf("of %d, %d were delivered and %d reported dropped", taken.Load(), delivered, dropped)
		}
		c.want(frame.Data, "STUCK")
	})
}

func TestCallbackGetsItsAnswersBehindAFullBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, smallBacklog)
		proceed, result := make(chan struct{}), make(chan error, 1)
		c.listen(bus, "A", func(m *rv.Message) {
			if number(m, "n") == 0 {
				<-proceed
				_, err := bus.Request(t.Context(), "ASK", nil)
				result <- errors.Join(err, bus.Flush(t.Context()))
			}
		})
		_, done := c.flood("A", 400)
		synctest.Wait()
		start := time.Now()
		close(proceed)
		inbox := string(c.want(frame.Data, "ASK").Reply)
		next(t, done)
		c.send(inbox, numbered{})
		c.answerSync()
		check(t, next(t, result))
		wantElapsed(t, start, 0)
	})
}

func TestCloseLetsACallbackFinishAndFlushesWhatItSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, rv.Config{})
		calls := 0
		c.listen(bus, "A", func(*rv.Message) {
			calls++
			time.Sleep(time.Second)
			check(t, bus.Send("LAST.WORD", nil))
		})
		_, done := c.flood("A", 3)
		next(t, done)
		asked := background(func() error { _, err := bus.Request(t.Context(), "ASK", nil); return err })
		c.want(frame.Data, "ASK")
		synctest.Wait()

		closed := background(bus.Close)
		wantError(t, next(t, asked), rv.ErrClosed)
		c.want(frame.Data, "LAST.WORD")
		c.answerSync()
		check(t, next(t, closed))
		if calls != 1 {
			t.Errorf("%d callbacks ran", calls)
		}
		_, err := bus.Listen("A", func(*rv.Message) {})
		wantError(t, err, rv.ErrClosed)
		wantError(t, bus.Send("A", nil), rv.ErrClosed)
		wantError(t, bus.Flush(t.Context()), rv.ErrClosed)
		check(t, bus.Close())
	})
}

func TestCloseNeverHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, rv.Config{})
		c.ping()
		stuck := make(tray)
		c.listen(bus, "A", stuck.put)
		c.send("A", numbered{})
		check(t, bus.Send("UNREAD", nil))
		synctest.Wait()
		start := time.Now()
		err := bus.Close()
		wantElapsed(t, start, 20*time.Second)
		if wantError(t, err, rv.ErrUnconfirmed); !strings.Contains(err.Error(), "a callback was still running") {
			t.Errorf("got %v", err)
		}
		<-stuck
	})
}

func TestCloseFromADeepCallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, rv.Config{})
		var descend func(depth int) error
		descend = func(depth int) error {
			if depth == 0 {
				return bus.Close()
			}
			return descend(depth - 1)
		}
		closed, start := make(chan error, 1), time.Now()
		c.listen(bus, "QUIT", func(*rv.Message) { closed <- descend(200) })
		c.send("QUIT", numbered{})
		check(t, next(t, closed))
		wantElapsed(t, start, 0)
	})
}
