package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// reclaimEvery is how long a sparse segment must stand still before it is worth
// copying: one that a listener is draining will soon be empty.
const reclaimEvery = 2 * time.Second

// move is a message on its way out of a sparse segment.
type move struct {
	stored
	from, to place
}

func (l *ledger) reclaimSoon() {
	l.reclaimAt = min(l.reclaimAt, l.now.Add(reclaimEvery))
	l.timer.By(l.reclaimAt)
}

func (l *ledger) closed() []*segment { return l.segments[:max(len(l.segments)-1, 0)] }

// spent returns the segments that hold nothing.
func (l *ledger) spent() (spent []*segment) {
	for _, s := range l.closed() {
		if l.live[s.number] == 0 {
			spent = append(spent, s)
		}
	}
	return spent
}

func (l *ledger) remove(spent []*segment) {
	for _, s := range spent {
		l.segments = slices.DeleteFunc(l.segments, func(other *segment) bool { return other == s })
		name := l.path(segmentName(s.number))
		ops := []port.Op{{Verb: port.Remove, Path: name}}
		if s.damaged && l.durable {
			ops = []port.Op{{Verb: port.Rename, Path: name, To: name + damagedSuffix}, {Verb: port.SyncDir, Path: l.folder}}
		}
		l.Count(segmentsFreed)
		l.submit(l.reads, ops, func(job *port.Job) {
			if job.Err != nil && !errors.Is(job.Err, fs.ErrNotExist) {
				l.Warn(writesFailed, "cannot remove a spent file of a ledger", "ledger", l.name, "error", job.Err)
			}
		})
	}
}

// reclaim frees what space it can.
func (l *ledger) reclaim() {
	l.reclaimAt = port.Never
	if len(l.segments) > 0 && l.end > l.rollAt/2 && l.live[l.active().number] == 0 && !l.busy {
		l.rollAt = 0
		l.commitWithin(0)
	}
	for _, s := range l.closed() {
		live := l.live[s.number]
		switch {
		case live == 0:
			l.commitWithin(0)
		case live != s.held && !s.damaged:
			l.reclaimSoon()
		case live < s.size/4 || s.damaged:
			s.settled = true
			l.reclaimSoon()
		}
		s.held = live
	}
	l.compact()
}

// compact copies out what little the next sparse segment holds.
func (l *ledger) compact() {
	i := slices.IndexFunc(l.closed(), func(s *segment) bool { return (s.settled || s.damaged) && l.live[s.number] > 0 })
	if i < 0 || l.compacting || l.stopping {
		return
	}
	s := l.segments[i]
	s.settled, l.compacting = false, true
	name := l.path(segmentName(s.number))
	l.submit(l.reads, []port.Op{{Verb: port.Read, Path: name, Data: make([]byte, s.size)}}, func(job *port.Job) {
		if l.compacting = false; l.phase != serving || l.live[s.number] == 0 {
			return
		}
		if job.Err != nil {
			l.unreadable(name, job.Err)
			return
		}
		f := file{key: l.key, segment: s.number, data: job.Ops[0].Data}
		found := f.survey(false)
		var moves []move
		held := 0
		for _, r := range found.records {
			if m, whole := f.message(r.place); whole && l.entryAt(&m, r.place) != nil {
				moves, held = append(moves, move{stored: m, from: r.place}), held+int(r.size)
			}
		}
		if held < l.live[s.number] {
			at := found.last.to
			if len(found.damaged) > 0 {
				at = found.damaged[0].from
			}
			l.halt(damageAt(name, at))
			return
		}
		l.compacting, l.moves = true, moves
		l.waiters = append(l.waiters, func(err error) {
			if l.compacting = false; err == nil {
				l.commitWithin(0)
				l.compact()
			}
		})
		l.work()
	})
}

func (l *ledger) entryAt(m *stored, at place) *entry {
	if t := l.find(m.subject); t != nil {
		if e := t.entries.find(m.seqno); e != nil && e.place == at {
			return e
		}
	}
	return nil
}

func (l *ledger) moved(moves []move) {
	for i := range moves {
		if m := &moves[i]; l.entryAt(&m.stored, m.from) != nil {
			l.Count(messagesMoved)
			l.enter(l.find(m.subject), m.entry(m.to))
		}
	}
}

// readAhead is the most that one read spans between two wanted records.
const readAhead = 4 << 10

// fetch reads messages back. It calls done with none if it cannot.
func (l *ledger) fetch(places []place, done func([]stored)) {
	var files []file
	var sizes, within []int
	for _, p := range places {
		last, offset := len(files)-1, int(p.offset)
		if last < 0 || files[last].segment != p.segment || offset < files[last].origin+sizes[last] || offset > files[last].origin+sizes[last]+readAhead {
			files, sizes, last = append(files, file{key: l.key, segment: p.segment, origin: offset}), append(sizes, 0), last+1
		}
		sizes[last], within = offset+int(p.size)-files[last].origin, append(within, last)
	}
	ops := make([]port.Op, len(files))
	for i, f := range files {
		ops[i] = port.Op{Verb: port.Read, Path: l.path(segmentName(f.segment)), Offset: int64(f.origin), Data: make([]byte, sizes[i])}
	}
	l.submit(l.reads, ops, func(job *port.Job) {
		if job.Err != nil {
			l.unreadable(ops[min(job.Done, len(ops)-1)].Path, job.Err)
			done(nil)
			return
		}
		messages := make([]stored, len(places))
		for i, p := range places {
			f, op := &files[within[i]], &ops[within[i]]
			f.data = op.Data
			m, whole := f.message(p)
			if messages[i] = m; !whole {
				l.halt(damageAt(op.Path, int(p.offset)))
				done(nil)
				return
			}
		}
		done(messages)
	})
}

// unreadable handles a failed read. Any cause but a missing file may pass.
func (l *ledger) unreadable(name string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		l.halt(fmt.Sprintf("%s is missing", name))
		return
	}
	l.Warn(writesFailed, "a ledger cannot read; it will try again", "ledger", l.name, "file", name, "error", err)
}

func damageAt(name string, offset int) string {
	return fmt.Sprintf("%s is damaged at byte %d", name, offset)
}
