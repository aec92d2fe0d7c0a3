package ledger

import (
	"iter"
	"slices"
	"sort"
)

// entry is all that memory holds of a message.
type entry struct {
	seqno uint64
	place
	// accepted is in Unix seconds. expires is in seconds of the ledger's age, or 0.
	accepted, expires uint32
}

// place is where a record lies.
type place struct{ segment, offset, size uint32 }

// minWeight is the least that a message counts for against a ledger's limit, so
// that the limit bounds memory too.
const minWeight = 512

func (e *entry) weight() int { return max(int(e.size), minWeight) }

// chunkSize keeps a long backlog from ever being copied whole, and a removal
// from its middle cheap.
const chunkSize = 256

// entries is one subject's messages, in order. No chunk is empty.
type entries struct{ chunks [][]entry }

// seek returns the position of the first entry from seqno on.
func (es *entries) seek(seqno uint64) (chunk, i int) {
	chunk = sort.Search(len(es.chunks), func(c int) bool { return es.chunks[c][len(es.chunks[c])-1].seqno >= seqno })
	if chunk < len(es.chunks) {
		in := es.chunks[chunk]
		i = sort.Search(len(in), func(i int) bool { return in[i].seqno >= seqno })
	}
	return chunk, i
}

func (es *entries) empty() bool { return len(es.chunks) == 0 }

func (es *entries) find(seqno uint64) *entry {
	if c, i := es.seek(seqno); c < len(es.chunks) && es.chunks[c][i].seqno == seqno {
		return &es.chunks[c][i]
	}
	return nil
}

// insert adds an entry that is not there.
func (es *entries) insert(e entry) {
	c, i := es.seek(e.seqno)
	switch {
	case c > 0 && i == 0 && len(es.chunks[c-1]) < chunkSize:
		es.chunks[c-1] = append(es.chunks[c-1], e)
	case i == 0:
		es.chunks = slices.Insert(es.chunks, c, []entry{e})
	default:
		es.chunks[c] = slices.Insert(es.chunks[c], i, e)
	}
}

func (es *entries) within(s span) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for c, i := es.seek(s.first); c < len(es.chunks); c, i = c+1, 0 {
			for ; i < len(es.chunks[c]); i++ {
				if e := &es.chunks[c][i]; e.seqno > s.last || !yield(e) {
					return
				}
			}
		}
	}
}

// drop removes those in the span for which spent is true.
func (es *entries) drop(s span, spent func(entry) bool) {
	from, _ := es.seek(s.first)
	kept, c := from, from
	for ; c < len(es.chunks) && es.chunks[c][0].seqno <= s.last; c++ {
		in := slices.DeleteFunc(es.chunks[c], func(e entry) bool { return e.seqno >= s.first && e.seqno <= s.last && spent(e) })
		if len(in) < cap(in)/4 {
			in = slices.Clone(in)
		}
		if len(in) > 0 {
			es.chunks[kept] = in
			kept++
		}
	}
	if kept < c {
		es.chunks = slices.Delete(es.chunks, kept, c)
	}
}
