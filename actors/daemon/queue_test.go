package daemon_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/subject"
	"github.com/rvbus/rvbus/proto/task"
)

func TestAQueueRefusesCallsThatAreWrongOrOutOfPlace(t *testing.T) {
	join := func(queue string, subjects ...subject.Subject) []byte {
		terms := task.Terms{Queue: queue, Subjects: subjects, Heartbeat: time.Second, Activation: 2 * time.Second}
		return frame.Append(nil, frame.Data, task.Join, "", terms.Encode())
	}
	done := frame.Append(nil, frame.Data, task.Done, "", task.AppendDone(nil, 7, false))
	for name, tc := range map[string]struct {
		calls           []byte
		joined, refused bool
	}{
		"a task that it never had":   {slices.Concat(join("Q"), done), true, false},
		"a second queue":             {slices.Concat(join("Q"), join("R")), true, true},
		"a task before joining":      {done, false, true},
		"a wild name":                {join("*"), false, true},
		"bytes that are no subject":  {join("Q", subject.Subject{9, 9}), false, true},
		"a subject that has no byte": {join("Q", subject.Subject{}), false, true},
	} {
		c := newSite(t, nil).client("A1")
		c.say(tc.calls)
		got := c.subjects()
		if c.closed || slices.Contains(got, task.Joined.String()) != tc.joined || slices.Contains(got, task.Refused.String()) != tc.refused {
			t.Errorf("%s: answered %v, closed %v", name, got, c.closed)
		}
	}
}
