package packet

// Request asks a stream's sender for packets again.
type Request struct {
	// Aloud marks the copy that is multicast, so that other receivers need not
	// ask too. The sender acts on the unicast copy.
	Aloud  bool
	Ranges []Range
}

// Range is a run of missing packets.
type Range struct {
	From  Seq
	Count uint16
	// Round counts the requests for it, from 1. All who miss a packet share the
	// first round's repair; only those who miss that too reach the second.
	Round uint8
}

// End is the packet after the range.
func (r Range) End() Seq { return r.From.Plus(int(r.Count)) }

const rangeSize = 11

// RangesIn is how many ranges fit a packet of the given size.
func RangesIn(size int) int { return (size - HeaderSize - 1) / rangeSize }

// Append writes the body.
func (r *Request) Append(dst []byte) []byte {
	dst = append(dst, flags(r.Aloud))
	for _, run := range r.Ranges {
		dst = append(be.AppendUint16(be.AppendUint64(dst, uint64(run.From)), run.Count), run.Round)
	}
	return dst
}

// Parse reads the body, reusing Ranges.
func (r *Request) Parse(body []byte) error {
	if len(body)%rangeSize != 1 {
		return ErrMalformed
	}
	w := words(body)
	unpack(w.u8(), &r.Aloud)
	r.Ranges = r.Ranges[:0]
	for len(w) > 0 {
		r.Ranges = append(r.Ranges, Range{Seq(w.u64()), w.u16(), w.u8()})
	}
	return nil
}
