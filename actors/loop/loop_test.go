package loop

import (
	"slices"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/actors/port"
)

// queue is the simplest loop.
type queue []func()

func (q *queue) Enqueue(task port.Task, message any) { *q = append(*q, func() { task.Step(message) }) }

func (q *queue) Run(task port.Task, message any) {
	for q.Enqueue(task, message); len(*q) > 0; *q = (*q)[1:] {
		(*q)[0]()
	}
}

func TestAPanicIsReportedAndTheActorGoesOnUntilItStops(t *testing.T) {
	defer goleak.VerifyNone(t)
	var seen []any
	family := NewSystem().NewFamily(func(reason any, _ []byte) { seen = append(seen, reason) })
	ref := family.Spawn(new(queue), func(*Ref) actor.Actor {
		return actor.ReceiveFunc(func(ctx actor.Context) {
			switch msg := ctx.Message().(type) {
			case *Failed:
				seen = append(seen, "failed on "+msg.Message.(string))
			case string:
				if msg == "bad" {
					panic("reason")
				}
				seen = append(seen, msg)
			}
		})
	})
	ref.Send("bad")
	ref.Send("good")
	ref.Stop()
	ref.Send("sent too late")
	ref.Post("posted too late")
	if want := []any{"reason", "failed on bad", "good"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q, want %q", seen, want)
	}
}
