package packet

// DataOverhead is the length of a data packet less its payload.
const DataOverhead = HeaderSize + 21

// NoStart is the First of a packet in which no message starts.
const NoStart = 0xFFFF

// Lanes is the number of lanes. A daemon spreads its publishers over them, so
// that a receiver can say in one word whose messages it has listeners for.
const Lanes = 64

// Data is a piece of a stream. A stream is client frames back to back, cut
// without regard to their ends.
type Data struct {
	Place
	// First is the offset in Payload of the first message that starts there.
	First uint16
	// Ends gives the first message that is not complete at the end of this
	// packet, as its index less Message, plus one.
	Ends    uint16
	Lane    uint8
	Payload []byte
}

// Unfinished is the index of the first message that ends in a later packet.
func (d *Data) Unfinished() Seq { return d.Message.Plus(int(d.Ends) - 1) }

// Append writes the body.
func (d *Data) Append(dst []byte) []byte {
	dst = be.AppendUint16(be.AppendUint16(d.append(dst), d.First), d.Ends)
	return append(append(dst, d.Lane), d.Payload...)
}

// Parse reads the body. Payload aliases it.
func (d *Data) Parse(body []byte) error {
	if len(body) <= DataOverhead-HeaderSize {
		return ErrMalformed
	}
	w := words(body)
	d.Place, d.First, d.Ends, d.Lane = w.place(), w.u16(), w.u16(), w.u8()
	d.Payload = w
	if d.Lane >= Lanes || d.First != NoStart && int(d.First) >= len(d.Payload) {
		return ErrMalformed
	}
	return nil
}
