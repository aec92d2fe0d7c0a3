package interest

import (
	"encoding/binary"
	"iter"

	"github.com/rvbus/rvbus/proto/subject"
)

const (
	pageSize   = 128 << 10 // holds two of the longest subjects
	alignment  = 4         // lets a 32-bit ref reach 16 GiB
	recordHead = 14        // a holder and the key's length
)

var le = binary.LittleEndian

// ref is a record's place in the arena. Zero is none.
type ref uint32

// holder is one owner's interest in one pattern.
type holder struct {
	owner Owner
	count uint32
	place uint32 // where the owner's list mentions the pattern
}

// record is a pattern and its only holder, which is the common case. A pattern
// with several holders names a crowd instead, and a dead one has a zero count.
type record []byte

// crowded stands in a record for the holder's place; its owner then numbers the crowd.
const crowded = ^uint32(0)

func (r record) key() subject.Subject {
	end := recordHead + int(le.Uint16(r[12:]))
	return subject.Subject(r[recordHead:end:end])
}

func (r record) holder() holder {
	return holder{Owner(le.Uint32(r)), le.Uint32(r[4:]), le.Uint32(r[8:])}
}

func (r record) setHolder(h holder) {
	le.PutUint32(r, uint32(h.owner))
	le.PutUint32(r[4:], h.count)
	le.PutUint32(r[8:], h.place)
}

func (r record) crowd() (int, bool) { return int(le.Uint32(r)), le.Uint32(r[8:]) == crowded }
func (r record) setCrowd(i int)     { r.setHolder(holder{Owner(i), 1, crowded}) }

func recordSize(key []byte) int { return (recordHead + len(key) + alignment - 1) &^ (alignment - 1) }

// arena stores records in pages, so that growing neither copies nor doubles it.
// The room of dead records is not reused; the index moves to a new arena instead.
type arena struct {
	pages      [][]byte
	live, dead int // bytes
}

func refAt(page, offset int) ref { return ref((page*pageSize+offset)/alignment + 1) }

func (a *arena) at(r ref) record {
	offset := uint(r-1) * alignment
	return a.pages[offset/pageSize][offset%pageSize:]
}

func (a *arena) add(key []byte, h holder) ref {
	size := recordSize(key)
	if len(a.pages) == 0 {
		a.pages = append(a.pages, nil) // grows as needed, to keep a small index small
	} else if len(a.pages[len(a.pages)-1])+size > pageSize {
		a.pages = append(a.pages, make([]byte, 0, pageSize))
	}
	last := len(a.pages) - 1
	offset := len(a.pages[last])
	a.pages[last] = append(a.pages[last], make([]byte, size)...)
	rec := record(a.pages[last][offset:])
	rec.setHolder(h)
	le.PutUint16(rec[12:], uint16(len(key)))
	copy(rec[recordHead:], key)
	a.live += size
	return refAt(last, offset)
}

func (a *arena) kill(rec record) {
	rec.setHolder(holder{})
	size := recordSize(rec.key())
	a.live -= size
	a.dead += size
}

// records yields the live records, oldest first.
func (a *arena) records() iter.Seq[record] {
	return func(yield func(record) bool) {
		for _, page := range a.pages {
			for rec := record(page); len(rec) > 0; rec = rec[recordSize(rec.key()):] {
				if rec.holder().count != 0 && !yield(rec) {
					return
				}
			}
		}
	}
}

func (a *arena) bytes() int {
	if len(a.pages) == 0 {
		return 0
	}
	return cap(a.pages[0]) + (len(a.pages)-1)*pageSize
}
