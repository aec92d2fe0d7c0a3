package segment

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/packet"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// recorder puts messages together again, as the hub does.
type recorder struct {
	splitter      frame.Splitter
	adrift        bool
	got           [][]byte
	packets, lost int
}

func (r *recorder) read(d *packet.Data) {
	r.packets++
	in := d.Payload
	if r.adrift {
		if d.First == packet.NoStart {
			return
		}
		in, r.adrift = in[d.First:], false
	}
	for len(in) > 0 {
		var f []byte
		if f, in, _ = r.splitter.Next(in); f != nil {
			r.got = append(r.got, bytes.Clone(f))
		}
	}
}

func (r *recorder) skip(packets, messages int) {
	r.packets, r.lost, r.adrift = r.packets+packets, r.lost+messages, true
	r.splitter.Reset()
}

// cut draws messages and has a store cut them into packets.
func cut(t *rapid.T) (s *store, messages [][]byte, packets []packet.Data) {
	first := packet.Seq(math.MaxUint64 - rapid.Uint64Range(0, 40).Draw(t, "before the wrap"))
	s = &store{size: packet.MinSize, oldest: first, tail: first, nextMessage: first}
	for i, size := range rapid.SliceOfN(rapid.IntRange(0, 900), 1, 30).Draw(t, "sizes") {
		b := rvmsg.NewBuilder(nil)
		b.Opaque("x", bytes.Repeat([]byte{byte(i)}, size+1))
		messages = append(messages, frame.Append(nil, frame.Data, subject.MustParse("A"), "", b.Bytes()))
		s.append(messages[i], 0)
		s.open = rapid.Bool().Draw(t, "unsent")
	}
	for seq := first; seq != s.tail; {
		burst, n := s.burst(packet.Header{}, 0, seq, s.tail)
		for datagram := range slices.Chunk(burst.data, burst.size) {
			var d packet.Data
			if _, body, err := packet.Open(datagram); err != nil || d.Parse(body) != nil {
				t.Fatalf("packet %d does not parse", seq)
			}
			packets = append(packets, d)
		}
		seq = seq.Plus(n)
	}
	return s, messages, packets
}

func TestAnyArrivalOrderGivesWholeMessagesInOrderAndAnExactLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, messages, packets := cut(t)
		budget := bus.NewBudget(1 << 30)
		r := &recorder{splitter: frame.Splitter{Limit: 1 << 20}}
		w := window{reader: r, memory: budget.NewAccount()}
		w.startAt(packets[0].Place)

		arrivals := rapid.SliceOf(rapid.SampledFrom(packets)).Draw(t, "arrivals")
		complete := rapid.Bool().Draw(t, "complete")
		if complete {
			arrivals = append(arrivals, rapid.Permutation(packets).Draw(t, "repairs")...)
		}
		for i := range arrivals {
			w.accept(&arrivals[i])
			if !complete && rapid.IntRange(0, 9).Draw(t, "expire") == 0 {
				w.abandon(rapid.SampledFrom(packets).Draw(t, "oldest").Place)
			}
		}
		w.abandon(s.place(s.tail))

		if complete && r.lost > 0 || len(r.got)+r.lost != len(messages) || r.packets != len(packets) {
			t.Fatalf("%d delivered and %d lost of %d messages; %d of %d packets", len(r.got), r.lost, len(messages), r.packets, len(packets))
		}
		rest := messages
		for _, m := range r.got {
			i := slices.IndexFunc(rest, func(sent []byte) bool { return bytes.Equal(sent, m) })
			if i < 0 {
				t.Fatalf("%x is damaged, repeated or out of order", m)
			}
			rest = rest[i+1:]
		}
		if w.memory.Settle(); budget.Used() != 0 || len(w.gaps) > 0 {
			t.Fatalf("%d bytes and %d gaps are left", budget.Used(), len(w.gaps))
		}
	})
}

func TestPacketsBeyondReachAreAskedForOnceThereIsRoom(t *testing.T) {
	w := window{reader: &recorder{adrift: true}, memory: bus.NewBudget(1 << 30).NewAccount()}
	data := func(seq int) *packet.Data {
		return &packet.Data{Place: packet.Place{Packet: packet.Seq(seq)}, First: packet.NoStart}
	}
	if fate, _ := w.accept(data(reach)); fate != tooFar || len(w.held) > 0 || w.gaps[0].end != reach {
		t.Fatalf("a packet past the reach: fate %d, gaps %v", fate, w.gaps)
	}
	if w.accept(data(0)); !slices.Equal(w.gaps, []gap{{from: 1, end: reach + 1}}) {
		t.Errorf("after the first repair the gaps are %v", w.gaps)
	}
}
