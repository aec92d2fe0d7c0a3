package link

import (
	"time"

	"github.com/rvbus/rvbus/proto/group"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Monitor counts the active members of a group, on a link of its own.
type Monitor struct {
	applicant
	lost time.Duration
	// Active is the latest count, or -1 before the first. Without a daemon it is 0.
	Active int
}

// NewMonitor starts to watch once the link is up. Changed is called, from inside
// the link's methods, whenever Active has changed.
func NewMonitor(l *Link, name string, lost time.Duration, changed func()) *Monitor {
	w := &Monitor{applicant: newApplicant(l, name, changed), lost: lost, Active: -1}
	l.Attach(w)
	return w
}

// Connected implements Extension.
func (w *Monitor) Connected(Time) {
	if w.apply(); !w.refused {
		w.link.Call(group.Subject(group.Watch), group.EncodeWatch(w.name, w.lost))
	}
}

// Disconnected implements Extension.
func (w *Monitor) Disconnected(Time) { w.count(0) }

// Answer implements Extension.
func (w *Monitor) Answer(_ Time, call subject.Subject, data rvmsg.View) {
	switch group.Verb(call) {
	case group.Count:
		w.accept()
		w.count(group.ParseAnswer(data).Active)
	case group.Refused:
		w.refuse(group.ParseAnswer(data).Reason)
	}
}

func (w *Monitor) count(active int) {
	if active != w.Active {
		w.Active = active
		w.changed()
	}
}
