package packet

import "time"

// Report is a receiver's position in a stream, sent to its sender.
type Report struct {
	// Next is the first packet that has not been passed on. It means nothing
	// while Joining.
	Next Seq
	// Window is how many packets from Next on the receiver will take.
	Window uint32
	// Wanted has a bit for each lane that lately reached one of its clients.
	Wanted uint64
	// LostPackets and LostMessages count all that it has given up on.
	LostPackets, LostMessages uint64

	// Heard is the stamp of the first packet that a newcomer heard, and Age is
	// how long it had been on the service by then, in whole microseconds.
	// Together they give the time of its joining on the sender's clock.
	Heard Stamp
	Age   time.Duration

	// Joining asks for a welcome.
	Joining bool
	// Held says that a client is keeping the window shut, and that the
	// receiver itself will judge whether that client is a laggard.
	Held bool
	// Lossy says that the receiver keeps losing more than a fifth of the stream.
	Lossy bool
	// Leaving says that it wants no more, or has seen the stream close.
	Leaving bool
}

const reportSize = 49

// Append writes the body.
func (r *Report) Append(dst []byte) []byte {
	dst = be.AppendUint64(be.AppendUint32(be.AppendUint64(dst, uint64(r.Next)), r.Window), r.Wanted)
	dst = be.AppendUint64(be.AppendUint64(dst, r.LostPackets), r.LostMessages)
	dst = be.AppendUint64(be.AppendUint32(dst, uint32(r.Heard)), uint64(r.Age.Microseconds()))
	return append(dst, flags(r.Joining, r.Held, r.Lossy, r.Leaving))
}

// Parse reads the body, ignoring what a later version may have added.
func (r *Report) Parse(body []byte) error {
	if len(body) < reportSize {
		return ErrMalformed
	}
	w := words(body)
	r.Next, r.Window, r.Wanted = Seq(w.u64()), w.u32(), w.u64()
	r.LostPackets, r.LostMessages, r.Heard = w.u64(), w.u64(), Stamp(w.u32())
	age := w.u64()
	if age >= 1<<52 { // over a century, and near what a Duration holds
		return ErrMalformed
	}
	r.Age = time.Duration(age) * time.Microsecond
	unpack(w.u8(), &r.Joining, &r.Held, &r.Lossy, &r.Leaving)
	return nil
}
