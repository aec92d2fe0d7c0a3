package packet

// Seq numbers a stream's packets, and also its messages. It starts anywhere and
// wraps, so compare with Before and never with <.
type Seq uint64

// Since returns how far s is ahead of t; it is negative if s is behind.
func (s Seq) Since(t Seq) int { return int(s - t) }

// Before says whether s comes before t.
func (s Seq) Before(t Seq) bool { return s.Since(t) < 0 }

// Plus returns the number n after s.
func (s Seq) Plus(n int) Seq { return s + Seq(n) }

// Earlier returns whichever comes first.
func Earlier(a, b Seq) Seq {
	if a.Before(b) {
		return a
	}
	return b
}

// Later returns whichever comes last.
func Later(a, b Seq) Seq {
	if a.Before(b) {
		return b
	}
	return a
}

// Place is a point in a stream: a packet, and the index of the first message
// that starts in it or after it.
type Place struct {
	Packet  Seq
	Message Seq
}

func (p Place) append(dst []byte) []byte {
	return be.AppendUint64(be.AppendUint64(dst, uint64(p.Packet)), uint64(p.Message))
}

func (w *words) place() Place { return Place{Seq(w.u64()), Seq(w.u64())} }
