package ledger

import (
	"time"

	"github.com/rvbus/rvbus/proto/frame"
)

const (
	// Of the messages that expire together, so many and so many bytes are read
	// back for their advisories. The rest are reported as runs.
	maxReadBack      = 256
	maxReadBackBytes = 1 << 20
	// noteAgeEvery is how much of a time limit a crash can give back.
	noteAgeEvery = 10 * time.Second
)

func (l *ledger) expireBy(at uint32) {
	if at != 0 && (l.expiry == 0 || at < l.expiry) {
		l.expiry = at
		l.timer.By(l.now)
	}
}

func (l *ledger) tickExpiry() {
	if l.expiry == 0 {
		return
	}
	if l.commitWithin(noteAgeEvery); !l.due(l.born.Add(time.Duration(l.expiry) * time.Second)) {
		return
	}
	now := uint32(l.age() / time.Second)
	var failed failures
	l.expiry = 0
	for _, r := range append([]row[string, *topic](nil), l.topics.rows...) {
		t := r.value
		if t.due != 0 && t.due <= now {
			var expired spans
			t.due = 0
			for e := range t.entries.within(everything) {
				if e.expires != 0 && e.expires <= now {
					expired.add(span{e.seqno, e.seqno})
				} else {
					t.expiresBy(e.expires)
				}
			}
			l.expire(t, expired, &failed)
		}
		l.expireBy(t.due)
	}
	l.report(&failed)
}

// failures is advisories that wait for their messages to be read back.
type failures struct {
	notices []*frame.Notice
	places  []place
	bytes   int
	// rest has those that go without.
	rest []*frame.Notice
}

// expire gives messages up, and returns how many of them were owed.
func (l *ledger) expire(t *topic, which spans, failed *failures) (count uint64) {
	var lost spans
	owed := t.owed()
	for _, s := range which {
		lost = append(lost, owed.cut(s)...)
	}
	for _, s := range lost {
		if l.owner == nil {
			break
		}
		for e := range t.entries.within(s) {
			if len(failed.places) == maxReadBack || failed.bytes+int(e.size) > maxReadBackBytes {
				if len(failed.rest) < maxSingly {
					failed.rest = append(failed.rest, l.failedNotice(t.subject, span{e.seqno, s.last}))
				}
				break
			}
			failed.notices = append(failed.notices, l.failedNotice(t.subject, span{e.seqno, e.seqno}))
			failed.places, failed.bytes = append(failed.places, e.place), failed.bytes+int(e.size)
		}
	}
	if len(lost) > 0 {
		l.Add(messagesExpired, int(lost.count())-1)
		l.Warn(messagesExpired, "messages expired unconfirmed", "ledger", l.name, "subject", t.subject.String(), "first", lost[0].first, "last", lost.top())
		l.change(change{kind: kindLose, subject: t.subject, spans: lost})
		l.reclaimSoon()
	}
	for _, s := range which {
		l.lose(t, s) // those kept only for latecomers
	}
	return lost.count()
}

// report tells the client. Its read goes ahead of the removal of any file.
func (l *ledger) report(failed *failures) {
	owner := l.owner
	if len(failed.notices)+len(failed.rest) == 0 {
		return
	}
	l.reporting++
	l.fetch(failed.places, func(messages []stored) {
		if l.reporting--; l.owner != owner {
			l.tellLosses()
			return
		}
		for i := range messages {
			addData(failed.notices[i], messages[i].data)
		}
		for _, n := range append(failed.notices, failed.rest...) {
			l.advise(n)
		}
		if l.reporting == 0 && l.phase == serving {
			l.change(change{kind: kindTold})
		}
	})
}
