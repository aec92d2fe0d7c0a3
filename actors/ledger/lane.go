package ledger

import (
	"bytes"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/subject"
)

// sweepEvery is how often idle lanes are forgotten.
const sweepEvery = 2 * time.Second

// lane is one subject of one ledger, as a holder has it.
type lane struct {
	source  *source
	subject subject.Subject
	// Everything up to last has been delivered or was never owed, and is
	// confirmed unless it is open. Messages up to known exist.
	last, known uint64
	open        spans
	// Messages up to doubt went to a listener that has since been closed.
	doubt uint64
	// stash has first copies that came early or found no room.
	stash []early
	// born is the serial of the first Fetch that can be for it, and asked that of
	// the Confirm whose Ack lets it be forgotten.
	born, asked           uint64
	behind, touched, used bool
	void                  bool
	// forReplies says that it is an inbox which its client has no certified listener on.
	forReplies bool
}

func (ln *lane) hasRoom() bool {
	if !ln.forReplies {
		return ln.source.hasRoom()
	}
	count, size := ln.source.roomForReplies()
	return count > 0 && size > 0
}

type early struct {
	prev, seqno uint64
	again       bool
	reply       string
	data        []byte
}

func (s *source) lane(sub subject.Subject) *lane {
	if i, ok := s.lanes.at[string(sub)]; ok {
		return s.lanes.rows[i].value
	}
	ln := &lane{source: s, subject: bytes.Clone(sub), born: s.serial + 1}
	ln.forReplies = s.claim != nil && sub.IsInbox() && s.wantOf(sub) == 0
	s.lanes.put(string(sub), ln)
	s.sweepAt = min(s.sweepAt, s.now.Add(sweepEvery))
	s.timer.By(s.sweepAt)
	return ln
}

func (s *source) void(ln *lane) {
	s.unstash(ln, len(ln.stash))
	ln.void = true
	s.lanes.remove(string(ln.subject))
}

// rewind lets a later listener have what a closed one had not confirmed.
func (s *source) rewind(ln *lane) {
	s.void(ln)
	s.horizon = max(s.horizon, s.stamp)
	s.lane(ln.subject).doubt = max(ln.doubt, ln.last)
}

func (s *source) holdsAny() bool {
	for ln := range s.lanes.all() {
		if len(ln.open) > 0 {
			return true
		}
	}
	return false
}

// touch notes that the ledger is to hear what a lane has confirmed.
func (s *source) touch(ln *lane) {
	if ln.used, ln.asked = true, 0; !ln.touched {
		ln.touched, s.touched = true, append(s.touched, ln)
	}
	s.stir()
}

// expect notes that a message exists.
func (s *source) expect(ln *lane, seqno uint64) {
	ln.used, ln.asked = true, 0
	if ln.known = max(ln.known, seqno); ln.known > ln.last && !ln.behind {
		if ln.behind = true; ln.forReplies {
			s.awaited = append(s.awaited, ln)
		} else {
			s.behind = append(s.behind, ln)
		}
		s.stir()
	}
}

// first takes the first copy of a message, if it can.
func (s *source) first(n *note, f *frame.Frame) {
	ln := s.lane(n.subject)
	m := early{n.prev, n.seqno, n.again, string(f.Reply), f.Data.Data}
	switch size := len(m.data) + minWeight; {
	case n.seqno <= ln.last || n.stamp <= s.horizon || len(m.data) == 0:
	case n.prev <= ln.last && ln.hasRoom():
		s.take(ln, m)
		s.catchUp(ln)
	case s.stashed+size <= maxStash:
		m.data = bytes.Clone(m.data)
		ln.stash, s.stashed = append(ln.stash, m), s.stashed+size
	}
	s.expect(ln, n.seqno)
}

func (s *source) take(ln *lane, m early) {
	taken := span{m.seqno, m.seqno}
	ln.last = m.seqno
	ln.open.add(taken)
	s.deliver(ticket{lane: ln, span: taken}, Delivery{
		Subject: ln.subject, Reply: m.reply, Data: m.data,
		Sender: s.sender, Ledger: s.ledger, Seqno: m.seqno, Redelivered: m.again || m.seqno <= ln.doubt,
	})
}

// catchUp takes what the stash has that is next.
func (s *source) catchUp(ln *lane) {
	n := 0
	for ; n < len(ln.stash); n++ {
		if m := ln.stash[n]; m.seqno > ln.last {
			if m.prev > ln.last || !ln.hasRoom() {
				break
			}
			s.take(ln, m)
		}
	}
	s.unstash(ln, n)
}

func (s *source) unstash(ln *lane, n int) {
	for _, m := range ln.stash[:n] {
		s.stashed -= len(m.data) + minWeight
	}
	clear(ln.stash[:n])
	if ln.stash = ln.stash[n:]; len(ln.stash) == 0 {
		ln.stash = nil
	}
}

// fetched takes part of the answer to a Fetch.
func (s *source) fetched(n *note, f *frame.Frame) {
	ln := s.lanes.get(string(n.subject))
	if s.fetching != 0 {
		s.retryAt = max(s.retryAt, s.now.Add(minRetry))
	}
	if ln == nil || n.serial < ln.born || n.prev > ln.last || n.seqno <= ln.last || n.seqno > maxSeqno {
		return
	}
	switch {
	case n.verb == noteSkip:
		ln.last = n.seqno
		s.touch(ln)
	case !ln.hasRoom():
		return
	case n.verb == noteGap:
		gap := span{min(max(n.first, ln.last+1), n.seqno), n.seqno}
		notice := s.senderNotice(frame.Error, "DELIVERY.UNAVAILABLE.", ln.subject)
		notice.U64("seqno_begin", gap.first)
		notice.U64("seqno_end", gap.last)
		notice.U64("ledger", s.ledger)
		s.advise(notice)
		// The client's confirmation shows that the advisory reached it.
		ln.last = gap.last
		ln.open.add(gap)
		s.deliver(ticket{lane: ln, span: gap}, Delivery{Subject: ln.subject})
	default:
		s.take(ln, early{n.prev, n.seqno, n.again, string(f.Reply), f.Data.Data})
	}
	ln.used, ln.asked = true, 0
}

// fetch asks for what the lanes lack, replies first.
func (s *source) fetch() {
	if len(s.awaited) > 0 {
		s.fetchFor(&s.awaited, s.roomForReplies)
	}
	if s.fetching == 0 && len(s.behind) > 0 && s.hasRoom() {
		s.fetchFor(&s.behind, s.roomForBacklog)
	}
}

// roomForBacklog is half of the room, which leaves the rest to subjects that are keeping up.
func (s *source) roomForBacklog() (count, size int) {
	count, size = (s.maxOpen-s.open.len()+1)/2, (s.maxOpenSize-s.openBytes+1)/2
	if s.claim != nil {
		// A slow client would otherwise have its window filled by halves.
		return count - s.maxOpen/8, size - s.maxOpenSize/8
	}
	return count, size
}

func (s *source) fetchFor(lanes *[]*lane, room func() (count, size int)) {
	n := note{verb: noteFetch}
	size, looked := 0, 0
	var asked []*lane
	for ; looked < len(*lanes) && size < maxNote && len(asked) < maxFetch/4; looked++ {
		ln := (*lanes)[looked]
		if s.catchUp(ln); ln.void || ln.known <= ln.last {
			ln.behind = false
			continue
		}
		n.lines, asked = append(n.lines, line{subject: ln.subject, after: ln.last, last: ln.known}), append(asked, ln)
		size += n.lines[len(n.lines)-1].size()
	}
	n.count, n.bytes = room()
	if len(asked) > 1 {
		asked = slices.Concat(asked[1:], asked[:1]) // the room may not reach the last
	}
	if *lanes = append((*lanes)[looked:], asked...); len(asked) == 0 || n.count <= 0 || n.bytes <= 0 {
		return
	}
	s.serial++
	s.fetching, n.serial = s.serial, s.serial
	s.tell(&n)
	s.retryLater()
}

func (ln *lane) line() line {
	said := line{subject: ln.subject}
	if ln.last > 0 {
		said.confirmed = spans{{1, ln.last}}
	}
	for _, s := range ln.open[:min(len(ln.open), window)] {
		said.confirmed.cut(s)
	}
	if len(ln.open) > window {
		said.confirmed.cut(span{ln.open[window].first, maxSeqno})
	}
	return said
}

// report tells the ledger what has been confirmed, and asks what more it owes.
func (s *source) report() {
	more := s.paging && s.welcome && len(s.behind)+len(s.awaited) == 0
	if s.session == 0 || len(s.touched) == 0 && !s.answering && !more {
		return
	}
	n, size := note{verb: noteConfirm}, 0
	for _, ln := range s.touched {
		ln.touched = false
		if said := ln.line(); !ln.void && len(said.confirmed) > 0 {
			if size += said.size(); size > maxNote && len(n.lines) > 0 {
				s.tell(&n)
				n.lines, size = nil, said.size()
			}
			n.lines = append(n.lines, said)
		}
	}
	n.more = more
	s.tell(&n)
	clear(s.touched)
	s.touched, s.answering, s.paging = s.touched[:0], false, s.paging && !more
}

// sweep confirms idle lanes once more. They can be forgotten when the ledger
// has said that it heard: until then it might send their messages again.
func (s *source) sweep() {
	if s.sweepAt = port.Never; s.lanes.len() == 0 {
		return
	}
	s.sweepAt = s.now.Add(max(sweepEvery, s.now.Sub(s.heardAt)))
	s.timer.By(s.sweepAt)
	n, size := note{verb: noteConfirm, ack: true}, 0
	send := func() {
		if len(n.lines) > 0 && s.welcome {
			s.tell(&n)
		}
		s.serial++
		n.serial, n.lines, size = s.serial, nil, 0
	}
	send()
	for ln := range s.lanes.all() {
		if ln.used || len(ln.open) > 0 || ln.known > ln.last || ln.doubt > ln.last {
			ln.used = false
			continue
		}
		ln.asked, n.lines = n.serial, append(n.lines, ln.line())
		if size += n.lines[len(n.lines)-1].size(); size > maxNote {
			send()
		}
	}
	send()
}

func (s *source) swept(ack *note) {
	for ln := range s.lanes.all() {
		if ln.asked == ack.serial && ln.asked != 0 {
			s.void(ln)
			// A first copy of one of its messages may yet be on its way.
			s.horizon = max(s.horizon, ack.stamp)
		}
	}
}
