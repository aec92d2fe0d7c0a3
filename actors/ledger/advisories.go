package ledger

import (
	"github.com/rvbus/rvbus/proto/certified"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// maxSingly is the longest run that gets an advisory for each message. A longer
// one, as when a backlog is given up, gets one with seqno_begin.
const maxSingly = 4096

func newNotice(class, name string) *frame.Notice {
	return frame.NewNotice(class, certified.Source, name)
}

// subjectNotice starts an advisory whose name ends in a subject.
func subjectNotice(class, name string, s subject.Subject) *frame.Notice {
	text := s.String()
	n := newNotice(class, name+text)
	n.String("subject", text)
	return n
}

// advise tells the ledger's client, if it has one.
func (l *ledger) advise(n *frame.Notice) {
	if l.owner != nil {
		l.alert(l.owner.caller, n)
	}
}

func (l *ledger) adviseRegistration(name string, pattern subject.Subject, who *listener) {
	n := subjectNotice(frame.Info, name, pattern)
	n.String("listener", who.name)
	if t := l.find(pattern); t != nil {
		n.U64("seqno_last_sent", t.last)
		n.U64("seqno_last_confirmed", lastConfirmed(who, t))
	}
	l.advise(n)
}

func lastConfirmed(who *listener, t *topic) uint64 {
	if c := who.cursors.get(t); c != nil {
		return c.first() - 1
	}
	return t.last
}

func (l *ledger) adviseProgress(name string, t *topic, who *listener, s span) {
	if l.owner == nil || !l.owner.watch {
		return
	}
	for seqno := s.first; seqno <= s.last; seqno++ {
		n := subjectNotice(frame.Info, name, t.subject)
		if s.last-s.first >= maxSingly {
			n.U64("seqno_begin", s.first)
			seqno = s.last
		}
		if n.U64("seqno", seqno); who != nil {
			n.String("listener", who.name)
		}
		l.advise(n)
	}
}

// settled is the book's word that a listener is no longer owed some messages.
func (l *ledger) settled(c *cursor, s span) {
	if l.owner == nil || !l.owner.watch || l.loading {
		return
	}
	if c.listener.confirming {
		l.adviseProgress("DELIVERY.CONFIRM.", c.topic, c.listener, s)
	}
	complete := spans{s}
	for _, other := range c.topic.owed() {
		complete.cut(other)
	}
	for _, run := range complete {
		l.adviseProgress("DELIVERY.COMPLETE.", c.topic, nil, run)
	}
}

// failedNotice starts DELIVERY.FAILED, with the listeners that are owed any of
// the messages or the news of their loss.
func (l *ledger) failedNotice(sub subject.Subject, s span) *frame.Notice {
	n := subjectNotice(frame.Error, "DELIVERY.FAILED.", sub)
	if s.first < s.last {
		n.U64("seqno_begin", s.first)
	}
	n.U64("seqno", s.last)
	if t := l.find(sub); t != nil {
		for _, c := range t.cursors {
			for _, set := range []spans{c.owed, c.lost} {
				if run, ok := set.after(s.first - 1); ok && run.first <= s.last {
					n.String("listener", c.listener.name)
					break
				}
			}
		}
	}
	return n
}

func addData(n *frame.Notice, data []byte) {
	if _, err := rvmsg.Parse(data); err == nil {
		n.Field(rvmsg.Field{Name: []byte("data"), Type: rvmsg.Msg, Data: data})
	}
}

// tellLosses tells a client what was lost while the ledger had none.
func (l *ledger) tellLosses() {
	if l.owner == nil || l.phase != serving || len(l.untold) == 0 {
		return
	}
	for _, lost := range l.untold {
		l.advise(l.failedNotice(lost.subject, lost.span))
	}
	l.change(change{kind: kindTold})
}

func (l *ledger) adviseDamage() { l.advise(l.damageNotice()) }

func (l *ledger) damageNotice() *frame.Notice {
	n := newNotice(frame.Error, "LEDGER.DAMAGED."+l.label())
	n.String("ADV_DESC", l.fault.Error())
	return n
}
