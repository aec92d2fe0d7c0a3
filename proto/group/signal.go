package group

import (
	"encoding/binary"
	"errors"
	"time"
)

// Standing is how far a member has got.
type Standing uint8

// The standings. A Query has the zero value.
const (
	// Joining has yet to learn who else there is.
	Joining Standing = iota + 1
	Standby
	Active
	// Yielding has been told to deactivate, and has not said that it has.
	Yielding
	Gone
)

// Report is all that other daemons know of one member. Each is complete, so any
// may be lost or repeated.
type Report struct {
	// Terms has no Preparation, which is the member's own affair.
	Terms
	Member   uint64
	Standing Standing
	// Version rises with each change of weight or standing.
	Version uint32
	// Age is the time since the member's last heartbeat. It is why a daemon can
	// repeat a report without vouching for a member that has stopped.
	Age time.Duration
}

// Query returns the signal that asks for a Report of one member or, for 0, of all.
func Query(name string, member uint64) Report {
	return Report{Terms: Terms{Group: name}, Member: member}
}

// IsQuery says whether Query made this.
func (r *Report) IsQuery() bool { return r.Standing == 0 }

const (
	reportFormat = 1
	reportFixed  = 31
)

// ErrSignal is for a signal that is damaged, or of a later release.
var ErrSignal = errors.New("not a group signal of version 1")

// Encode returns the payload of a signal.
func (r Report) Encode() []byte {
	be := binary.BigEndian
	b := append(make([]byte, 0, reportFixed+len(r.Group)), reportFormat, byte(r.Standing), 0)
	if r.Strict {
		b[2] = 1
	}
	b = be.AppendUint32(be.AppendUint64(b, r.Member), r.Version)
	b = be.AppendUint16(be.AppendUint16(b, uint16(r.Weight)), uint16(r.Goal))
	// The age is rounded up, so that a heartbeat never looks newer than it is.
	for _, d := range []time.Duration{r.Heartbeat, r.Activation, min(r.Age, 2*MaxInterval) + time.Millisecond - 1} {
		b = be.AppendUint32(b, uint32(d.Milliseconds()))
	}
	return append(b, r.Group...)
}

// ParseReport reads and checks the payload of a signal.
func ParseReport(b []byte) (Report, error) {
	if len(b) <= reportFixed || b[0] != reportFormat || Standing(b[1]) > Gone {
		return Report{}, ErrSignal
	}
	be := binary.BigEndian
	span := func(at int) time.Duration { return time.Duration(be.Uint32(b[at:])) * time.Millisecond }
	r := Report{
		Standing: Standing(b[1]), Member: be.Uint64(b[3:]), Version: be.Uint32(b[11:]), Age: span(27),
		Terms: Terms{
			Strict: b[2] != 0, Weight: int(be.Uint16(b[15:])), Goal: int(be.Uint16(b[17:])),
			Heartbeat: span(19), Activation: span(23), Group: string(b[reportFixed:]),
		},
	}
	if !r.IsQuery() && r.Check() != nil {
		return Report{}, ErrSignal
	}
	return r, nil
}
