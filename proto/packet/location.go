package packet

// MaxTransportID is the length of the longest transport id.
const MaxTransportID = 127

// Location is the body of both KindLocate, which asks who has a transport, and
// KindLocation, which answers.
type Location struct {
	// Here says that the transport is connected to the sender. An answer
	// without it follows an inbox message that found nobody.
	Here bool
	// Direct marks a question that came by unicast, whatever the channel.
	Direct bool
	// Epoch counts the transport's connections; the highest is the live one.
	Epoch     uint32
	Transport string
}

const locationSize = 6

// Append writes the body.
func (l *Location) Append(dst []byte) []byte {
	dst = be.AppendUint32(append(dst, flags(l.Here, l.Direct)), l.Epoch)
	return append(append(dst, byte(len(l.Transport))), l.Transport...)
}

// Parse reads the body, ignoring what a later version may have added.
func (l *Location) Parse(body []byte) error {
	if len(body) < locationSize {
		return ErrMalformed
	}
	w := words(body)
	unpack(w.u8(), &l.Here, &l.Direct)
	l.Epoch = w.u32()
	size := int(w.u8())
	if size == 0 || size > MaxTransportID || size > len(w) {
		return ErrMalformed
	}
	l.Transport = string(w[:size])
	return nil
}
