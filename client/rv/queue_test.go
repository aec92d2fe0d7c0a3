package rv_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/frame"
)

const limitExceeded = "_RV.WARN.SYSTEM.QUEUE.LIMIT_EXCEEDED"

func newQueue(t *testing.T, cfg rv.QueueConfig) *rv.Queue {
	t.Helper()
	q, err := rv.NewQueue(cfg)
	check(t, err)
	return q
}

func (c *client) listenOn(q *rv.Queue, bus *rv.Transport, subj string, callback func(*rv.Message)) *rv.Listener {
	c.t.Helper()
	l, err := q.Listen(bus, subj, callback)
	check(c.t, err)
	c.want(frame.Listen, subj)
	return l
}

func dispatchAll(q *rv.Queue) (count int) {
	for q.Poll() {
		count++
	}
	return count
}

// The advisories come through the very queue that overflows.
func TestQueuePolicies(t *testing.T) {
	for _, tc := range []struct {
		policy  rv.Policy
		discard int
		want    []int64
	}{
		{rv.DiscardNew, 0, []int64{0, 1, 2, 3}},
		{rv.DiscardFirst, 0, []int64{5, 6, 7, 8}},
		{rv.DiscardFirst, 3, []int64{6, 7, 8}},
		{rv.DiscardLast, 0, []int64{0, 1, 2, 8}},
		{rv.DiscardLast, 3, []int64{0, 7, 8}},
	} {
		t.Run(fmt.Sprint(tc.policy, tc.discard), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				bus, _, _, c := dialFake(t, rv.Config{MaxBacklog: 4096})
				q := newQueue(t, rv.QueueConfig{Name: "ticks", Limit: 4, Policy: tc.policy, Discard: tc.discard})
				var got []int64
				var reported, advisories int64
				c.listenOn(q, bus, "A", func(m *rv.Message) { got = append(got, number(m, "n")) })
				c.listenOn(q, bus, limitExceeded, func(m *rv.Message) {
					if name, _ := m.Text("ADV_DESC"); name == "ticks" {
						reported, advisories = reported+number(m, "messages"), advisories+1
					}
				})
				_, done := c.flood("A", 9)
				next(t, done)
				time.Sleep(time.Second)
				dispatchAll(q)
				if !slices.Equal(got, tc.want) || reported != int64(9-len(got)) || advisories != 2 {
					t.Errorf("got %v, and %d discards in %d advisories; want %v", got, reported, advisories, tc.want)
				}
			})
		})
	}
}

func TestQueueWithoutALimitPushesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, _, _, c := dialFake(t, smallBacklog)
		q := newQueue(t, rv.QueueConfig{})
		var count int64
		l := c.listenOn(q, bus, "A", func(m *rv.Message) {
			if number(m, "n") == count {
				count++
			}
		})
		taken, done := c.flood("A", 2000)
		for range 1000 {
			check(t, q.Dispatch(t.Context()))
		}
		synctest.Wait()
		if count != 1000 || int64(q.Len()) != taken.Load()-count || q.Len() > 256 {
			t.Errorf("%d in order, %d waiting, %d taken", count, q.Len(), taken.Load())
		}
		l.Close()
		next(t, done)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, q.Dispatch(ctx), context.DeadlineExceeded)
	})
}

func TestQueueIsSharedByTransportsAndDispatchers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(t, rv.QueueConfig{})
		var together, dispatchers sync.WaitGroup
		together.Add(4)
		for range 4 {
			dispatchers.Go(func() { check(t, q.Dispatch(t.Context())) })
		}
		for range 2 {
			bus, _, _, c := dialFake(t, rv.Config{})
			for _, subj := range []string{"A", "*"} {
				c.listenOn(q, bus, subj, func(*rv.Message) { together.Done(); together.Wait() })
			}
			c.send("A", numbered{})
		}
		dispatchers.Wait()
		if left := dispatchAll(q); left != 0 {
			t.Errorf("%d messages were left", left)
		}
	})
}

func TestQueueConfigsThatMakeNoSenseAreRefused(t *testing.T) {
	for _, cfg := range []rv.QueueConfig{
		{Limit: 5}, {Policy: rv.DiscardNew}, {Limit: -1, Policy: rv.DiscardNew}, {Limit: 1, Policy: 9},
		{Limit: 2, Policy: rv.DiscardFirst, Discard: 3},
	} {
		if _, err := rv.NewQueue(cfg); err == nil {
			t.Errorf("%+v was accepted", cfg)
		}
	}
}
