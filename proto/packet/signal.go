package packet

// MaxSignal is the length of the longest payload of a Signal. With its
// feature's name, it fits the smallest packet.
const MaxSignal = MinSize - HeaderSize - 12

// Signal is a datagram for one feature of the receiving daemon. Nothing
// repairs, orders or paces it.
type Signal struct {
	// Direct marks one that came by unicast, whatever the channel.
	Direct  bool
	Feature string
	Payload []byte
}

// Append writes the body.
func (s *Signal) Append(dst []byte) []byte {
	return append(append(append(dst, flags(s.Direct), byte(len(s.Feature))), s.Feature...), s.Payload...)
}

// Parse reads the body. Payload aliases it.
func (s *Signal) Parse(body []byte) error {
	if len(body) < 2 || len(body)-2 < int(body[1]) {
		return ErrMalformed
	}
	w := words(body)
	unpack(w.u8(), &s.Direct)
	size := int(w.u8())
	s.Feature, s.Payload = string(w[:size]), w[size:]
	return nil
}
