package sim

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/sim/history"
)

// Tally is a workload such as a new protocol would add. It notes each process
// and each connection of its client, until it has seen enough.
type Tally struct {
	Wants int `sim:"required,halve"`
}

type connected struct{ process, connection int }

func (a *Tally) begin(c *client) {
	var count connected
	c.onStart = append(c.onStart, func(*link.Link) { count.process++ })
	c.watchers = append(c.watchers, func(e *link.Event) {
		if e.Kind == link.Up {
			count.connection++
			c.w.note(c.host, count)
		}
	})
	c.waits = append(c.waits, func() string {
		if count.connection < a.Wants {
			return fmt.Sprintf("has had %d connections", count.connection)
		}
		return ""
	})
}

func withTally(t *testing.T, wants int) *Scenario {
	before := activityKinds
	activityKinds = slices.Clone(before)
	t.Cleanup(func() { activityKinds = before })
	registerActivity("tally", new(Tally), nil)
	return mustParse(fmt.Appendf(nil, `
duration: 8s
hosts: [{name: a}, {name: b}]
clients:
  - {name: idle, host: b}
  - {name: counter, host: a, do: [tally: {wants: %d}]}
faults:
  - kill: {client: counter, at: 1s, for: 1s}
  - kill: {daemon: a, at: 3s, for: 1s}
  - crash: {host: a, at: 6s, for: 1s}
`, wants))
}

func TestAWorkloadOutlivesRestarts(t *testing.T) {
	r := Run(withTally(t, 4), 1, Options{})
	var got []connected
	for _, count := range history.Notes[connected](r.History) {
		got = append(got, count)
	}
	if want := []connected{{1, 1}, {2, 2}, {2, 3}, {3, 4}}; !slices.Equal(got, want) || len(r.Violations) > 0 {
		t.Errorf("got %v and %v, want %v", got, r.Violations, want)
	}
}

func TestAWorkloadThatNeverFinishesFailsAndShrinks(t *testing.T) {
	failed := Run(withTally(t, 9), 1, Options{})
	if v := failed.Violations; len(v) != 1 || v[0].Rule != "never settled" || v[0].At > 5*time.Minute {
		t.Fatalf("the violations are %v", v)
	}
	small := Shrink(t.Context(), failed, Options{}, nil).Scenario
	if small.Size() != "1 host, 1 client, 0 messages, 0 faults" || small.Clients[0].Do[0].(*Tally).Wants != 2 {
		t.Errorf("it shrank to\n%s", small.YAML())
	}
}

// Boom is a fault that breaks the simulator itself.
type Boom struct{ When }

func (*Boom) inject(w *world) { w.At(time.Second, func() { panic("boom") }) }

func TestAPanicIsAViolation(t *testing.T) {
	r := Run(&Scenario{Hosts: []Host{{Name: "a"}}, Faults: []Fault{new(Boom)}}, 1, Options{})
	if v := r.Violations; len(v) != 1 || v[0].Rule != "panic" || v[0].At != time.Second {
		t.Errorf("the violations are %v", v)
	}
}

func TestASweepNamesTheMarksThatNeverRan(t *testing.T) {
	src, err := Load("small-mtu")
	if err != nil {
		t.Fatal(err)
	}
	var order []uint64
	sum := Sweep(t.Context(), src, 5, 3, Options{}, func(r *Result) { order = append(order, r.Seed) })
	never := sum.Unreached()
	if !slices.Equal(order, []uint64{5, 6, 7}) || !slices.Contains(never, "segment.laggards") || slices.Contains(never, "segment.packets_sent") {
		t.Errorf("seeds %v never reached %v", order, never)
	}
	for name := range excusedMarks {
		if _, exists := sum.Marks[name]; !exists || slices.Contains(never, name) {
			t.Errorf("%s is excused, and is no counter or is reported", name)
		}
	}
}
