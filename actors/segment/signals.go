package segment

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/packet"
)

// signal sends a feature's datagram, ahead of any new data.
func (s *Segment) signal(now port.Time, msg *bus.Signal) {
	body := packet.Signal{Direct: msg.Daemon != 0, Feature: msg.Feature, Payload: msg.Payload}
	p := body.Append(s.wire.begin(packet.KindSignal, 0, s.wire.channel()))
	if msg.Daemon == 0 {
		s.wire.control(now, p, s.everyone()...)
	} else if to := s.peersByID[msg.Daemon]; to != nil {
		s.wire.control(now, p, to.addr)
	}
}

func (s *Segment) signalled(now port.Time, from netip.AddrPort, h packet.Header, body []byte) error {
	var signal packet.Signal
	if err := signal.Parse(body); err != nil {
		return err
	}
	if !signal.Direct && !slices.Contains(s.wire.hears, h.Channel) {
		return errOtherChannel
	}
	if s.peer(now, h.From, from) != nil && !s.leaving {
		s.hub.Send(&bus.Signalled{Feature: signal.Feature, Daemon: h.From, Payload: bytes.Clone(signal.Payload)})
	}
	return nil
}
