package rv_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/link"
)

type changes chan rv.Change

func (c changes) want(t *testing.T, action rv.Action) rv.Change {
	t.Helper()
	got := next(t, c)
	if got.Action != action {
		t.Fatalf("told %v, want %v", got.Action, action)
	}
	return got
}

func joinDesk(t *testing.T, bus *rv.Transport, cfg rv.GroupConfig) (*rv.Member, changes) {
	t.Helper()
	c := make(changes, 100)
	cfg.Name, cfg.Heartbeat = "DESK", 20*time.Millisecond
	m, err := bus.Join(bounded(t), cfg, func(change rv.Change) { c <- change })
	check(t, err)
	return m, c
}

// steady returns an active member that no slow machine can time out. Being
// first would have taken it an hour, so it takes over from another.
func steady(t *testing.T, bus *rv.Transport, weight int) (*rv.Member, changes, rv.Change) {
	t.Helper()
	first, told := joinDesk(t, bus, rv.GroupConfig{Weight: 1, Activation: 500 * time.Millisecond})
	defer first.Close()
	told.want(t, rv.Activate)
	m, c := joinDesk(t, bus, rv.GroupConfig{Weight: weight, Activation: time.Hour})
	return m, c, c.want(t, rv.Activate)
}

func TestWeightsDecideAndAClosedTransportIsReplaced(t *testing.T) {
	t.Parallel()
	a, b := pair(t, embedded.Config{})
	mismatches := collect(t, a, "_RV.*.RVFT.>")
	first, toldFirst, role := steady(t, a, 5)
	mismatches.want(t, "_RV.ERROR.RVFT.PARAM_MISMATCH.DESK")
	second, toldSecond := joinDesk(t, b, rv.GroupConfig{Weight: 4, Activation: time.Hour})
	if !first.Active() || second.Active() || role.Token != 0 {
		t.Fatalf("active: %v and %v, with token %d", first.Active(), second.Active(), role.Token)
	}

	check(t, second.SetWeight(6))
	toldSecond.want(t, rv.Activate)
	if len(toldFirst) != 1 || !errors.Is(context.Cause(role.Context), link.ErrReplaced) || first.Active() {
		t.Fatalf("the first had not stopped: %v", context.Cause(role.Context))
	}
	toldFirst.want(t, rv.Deactivate)

	check(t, b.Close())
	toldFirst.want(t, rv.Activate)
	if err := second.SetWeight(7); !errors.Is(err, rv.ErrClosed) || second.Active() {
		t.Errorf("after Close, SetWeight gave %v", err)
	}
}

func TestAProgramThatStopsDispatchingIsReplaced(t *testing.T) {
	t.Parallel()
	a, b := pair(t, embedded.Config{})
	queue, err := rv.NewQueue(rv.QueueConfig{})
	check(t, err)
	_, stuck := joinDesk(t, a, rv.GroupConfig{Weight: 2, Activation: 500 * time.Millisecond, Queue: queue})
	for len(stuck) == 0 {
		check(t, queue.Dispatch(bounded(t)))
	}
	role := stuck.want(t, rv.Activate)
	_, standby := joinDesk(t, b, rv.GroupConfig{Weight: 1, Activation: time.Hour})
	standby.want(t, rv.Activate)
	<-role.Context.Done()
	check(t, queue.Dispatch(bounded(t)))
	stuck.want(t, rv.Deactivate)
}

func TestAMembersTurnGoesAheadOfABacklog(t *testing.T) {
	t.Parallel()
	a, b := pair(t, embedded.Config{})
	queue, err := rv.NewQueue(rv.QueueConfig{})
	check(t, err)
	handled := 0
	_, err = queue.Listen(a, "WORK", func(*rv.Message) { handled++ })
	check(t, errors.Join(err, a.Flush(bounded(t)), b.Send("WORK", nil)))
	awaitLength := func(n int) {
		for ctx := bounded(t); queue.Len() < n; {
			check(t, a.Flush(ctx))
		}
	}
	awaitLength(1)
	joinDesk(t, a, rv.GroupConfig{Weight: 1, Activation: time.Hour, Queue: queue})
	awaitLength(2)
	if queue.Poll(); handled != 0 {
		t.Error("the heartbeat waited behind a message")
	}
}

func TestLosingTheDaemonDeactivatesAndEmptiesTheCount(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, embedded.Config{})
	bus := dial(t, rv.Config{Daemon: d.Address(), OnAdvisory: func(*rv.Message) {}})
	_, told, _ := steady(t, bus, 2)
	counts := make(chan int, 10)
	_, err := bus.Monitor(bounded(t), "DESK", time.Hour, func(active int) { counts <- active })
	check(t, err)
	before := next(t, counts)
	check(t, d.Close())
	if told.want(t, rv.Deactivate); before != 1 || next(t, counts) != 0 {
		t.Errorf("the monitor counted %d, and then not 0", before)
	}
}

func TestJoinSaysWhatIsWrong(t *testing.T) {
	d := startDaemon(t, embedded.Config{})
	bus := dial(t, rv.Config{Daemon: d.Address()})
	for want, cfg := range map[string]rv.GroupConfig{
		"spelt as a subject":          {Weight: 1},
		"the limit is 160":            {Name: strings.Repeat("G", 161), Weight: 1},
		"the weight is 0":             {Name: "G"},
		"the goal is -1":              {Name: "G", Weight: 1, Goal: -1},
		"shorter than the activation": {Name: "G", Weight: 1, Heartbeat: 4 * time.Second},
		"started without -arbiters":   {Name: "G", Weight: 1, Strict: true},
	} {
		_, err := bus.Join(bounded(t), cfg, func(rv.Change) {})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, rv.ErrRefused) != cfg.Strict {
			t.Errorf("%+v gave %v, want %q", cfg, err, want)
		}
	}
	if refused := d.Counters()["ft.calls_refused"]; refused != 1 {
		t.Errorf("the daemon counted %d refusals", refused)
	}
}
