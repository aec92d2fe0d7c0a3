//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const (
	largest = 100_000_000
	// offsets is how many different places in noise a payload can start at.
	offsets = 1_000_003
)

// noise holds every payload, so that each byte can be checked without a copy.
var noise = sync.OnceValue(func() []byte {
	b := make([]byte, largest+offsets)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(b) // never fails
	return b
})

// series is numbered messages on one subject. Number count follows them and
// marks the end, so that a late repeat or a lost tail is seen.
type series struct {
	subject string
	count   int
	size    func(n int) int
	// salt tells two series on one subject apart.
	salt int
}

func newSeries(count, size int) series {
	return series{subject: "SERIES." + rand.Text()[:8], count: count, size: func(int) int { return size }}
}

func (s series) payload(n int) []byte {
	return noise()[(n*7919+s.salt)%offsets:][:s.size(n)]
}

// sendRange sends the numbers from first up to but not including end.
func (s series) sendRange(from *app, first, end int) error {
	var message rvmsg.View
	for n := first; n < end; n++ {
		b := rvmsg.NewBuilder(message[:0])
		b.I64("N", int64(n))
		b.Opaque("DATA", s.payload(n))
		message = b.Bytes()
		if err := from.Send(s.subject, message); err != nil {
			return fmt.Errorf("send message %d: %w", n, err)
		}
	}
	return nil
}

func (s series) send(from *app) error { return s.sendRange(from, 0, s.count+1) }

// tally is what one listener has had of a series.
type tally struct {
	series
	app *app
	// next is the number after the last one heard.
	next   atomic.Int64
	missed int
	// ended gets nil at the end of the series, or the first fault.
	ended chan error
}

func (s series) listen(apps ...*app) []*tally {
	var tallies []*tally
	for _, a := range apps {
		a.t.Helper()
		tl := &tally{series: s, app: a, ended: make(chan error, 1)}
		a.listen(s.subject, func(m *rv.Message) {
			if err := tl.take(m.View()); err != nil || int(tl.next.Load()) > s.count {
				select {
				case tl.ended <- err:
				default:
				}
			}
		})
		tallies = append(tallies, tl)
	}
	return tallies
}

func (tl *tally) take(message rvmsg.View) error {
	number, _ := message.Get("N")
	data, _ := message.Get("DATA")
	n, err := number.Int64()
	next := tl.next.Load()
	switch {
	case err != nil:
		return err
	case n < next:
		return fmt.Errorf("message %d came after %d", n, next-1)
	case !bytes.Equal(data.Data, tl.payload(int(n))):
		return fmt.Errorf("message %d, of %d bytes, is not what was sent", n, len(data.Data))
	}
	tl.missed += int(n - next)
	tl.next.Store(n + 1)
	return nil
}

// await returns how many messages never came. The rest came whole, once each
// and in order.
func (tl *tally) await(t *testing.T) (missed int) {
	t.Helper()
	select {
	case err := <-tl.ended:
		if err != nil {
			t.Fatalf("at %s: %v", tl.app.name, err)
		}
	case <-time.After(testhost.Patience):
		t.Fatalf("%s is still waiting for message %d of %d; advisories: %q", tl.app.name, tl.next.Load(), tl.count, tl.app.told(""))
	}
	return tl.missed
}

func awaitWhole(t *testing.T, tallies []*tally) {
	t.Helper()
	for _, tl := range tallies {
		if missed := tl.await(t); missed > 0 {
			t.Fatalf("%s missed %d of %d messages; advisories: %q", tl.app.name, missed, tl.count, tl.app.told(""))
		}
	}
}

// deliver sends the series, all of which must reach every listener.
func (s series) deliver(t *testing.T, from *app, to ...*app) {
	t.Helper()
	tallies := s.listen(to...)
	check(t, s.send(from))
	awaitWhole(t, tallies)
}

// serve has an app answer requests, and returns their subject.
func (a *app) serve() string {
	a.t.Helper()
	subject := "ASK." + rand.Text()[:8]
	a.listen(subject, func(request *rv.Message) {
		_ = a.Reply(request, request.View()) // the asker notices a failure
	})
	return subject
}

// ask makes requests, none of which is repeated, and checks each reply.
func (a *app) ask(subject string, requests int) error {
	ctx, cancel := context.WithTimeout(a.t.Context(), testhost.Patience)
	defer cancel()
	for n := range requests {
		b := rvmsg.NewBuilder(nil)
		b.Opaque("DATA", noise()[n:][:n*37%4000])
		request := rvmsg.View(b.Bytes())
		reply, err := a.Request(ctx, subject, request)
		if err != nil {
			return fmt.Errorf("request %d from %s: %w", n, a.name, err)
		}
		if !bytes.Equal(reply.View(), request) {
			return fmt.Errorf("request %d from %s got another's reply", n, a.name)
		}
	}
	return nil
}

// converse shows that broadcasts and inboxes work both ways between two apps.
func converse(t *testing.T, a, b *app) {
	t.Helper()
	acquaint(t, a, b)
	for _, pair := range [][2]*app{{a, b}, {b, a}} {
		newSeries(1000, 500).deliver(t, pair[0], pair[1])
		check(t, pair[0].ask(pair[1].serve(), 20))
	}
}

// noAdvisories fails if an app was warned of anything: a false alarm is a fault.
func noAdvisories(t *testing.T, apps ...*app) {
	t.Helper()
	for _, a := range apps {
		if told := a.told(""); len(told) > 0 {
			t.Errorf("%s was told %q", a.name, told)
		}
	}
}
