package rvmsg

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"net/netip"
	"time"
)

// Field is one field of a message. Its slices point into the message's bytes.
//
// The numeric getters convert as Rendezvous does, between any of the integers,
// floats, Bool and IPPort, and as silently: an integer keeps its low bits, and
// a float loses its fraction and stops at the limits of the target.
type Field struct {
	Name []byte // nil is no name, which differs from the empty name
	ID   uint16 // 0 is none
	Type Type
	Data []byte // the value as on the wire; for Msg, the complete nested message
}

func (f Field) named(name string) bool { return string(f.Name) == name && f.Name != nil }

// is reports whether the field has a fixed-size type and data of that size.
func (f Field) is(t Type) bool { return f.Type == t && len(f.Data) == t.size() }

func (f Field) cannotBe(target string) error {
	return fmt.Errorf("%w: field %q of type %s cannot be read as %s", ErrConversion, string(f.Name), f.Type, target)
}

// number is a numeric scalar widened to 64 bits.
type number struct {
	family uint8 // wireInt, wireUint or wireFloat; 0 if the field is not a number
	bits   uint64
}

func (f Field) number() number {
	if len(f.Data) != f.Type.size() {
		return number{}
	}
	switch f.Type {
	case I8, I16, I32, I64:
		unused := 64 - 8*len(f.Data)
		return number{wireInt, uint64(int64(readBits(f.Data)<<unused) >> unused)}
	case U8, U16, U32, U64, IPPort:
		return number{wireUint, readBits(f.Data)}
	case Bool:
		return number{wireUint, uint64(min(f.Data[0], 1))}
	case F32:
		return number{wireFloat, math.Float64bits(float64(math.Float32frombits(be.Uint32(f.Data))))}
	case F64:
		return number{wireFloat, be.Uint64(f.Data)}
	default:
		return number{}
	}
}

func readBits(data []byte) (bits uint64) {
	for _, b := range data {
		bits = bits<<8 | uint64(b)
	}
	return bits
}

func (n number) float() float64 {
	switch n.family {
	case wireInt:
		return float64(int64(n.bits))
	case wireUint:
		return float64(n.bits)
	}
	return math.Float64frombits(n.bits)
}

// signed converts for a target of so many bits. Go leaves the conversion of a
// float that does not fit to the processor, so the limits are applied here.
func (n number) signed(width int) int64 {
	if n.family != wireFloat {
		return int64(n.bits)
	}
	most := int64(math.MaxInt64) >> (64 - width)
	switch v := n.float(); {
	case math.IsNaN(v):
		return 0
	case v >= float64(most):
		return most
	case v <= float64(-most-1):
		return -most - 1
	default:
		return int64(v)
	}
}

func (n number) unsigned(width int) uint64 {
	if n.family != wireFloat {
		return n.bits
	}
	most := uint64(math.MaxUint64) >> (64 - width)
	switch v := n.float(); {
	case v >= float64(most):
		return most
	case v > 0:
		return uint64(v)
	default:
		return 0
	}
}

// Int64 returns a numeric field's value.
func (f Field) Int64() (int64, error) {
	if n := f.number(); n.family != 0 {
		return n.signed(64), nil
	}
	return 0, f.cannotBe("an integer")
}

// Uint64 returns a numeric field's value.
func (f Field) Uint64() (uint64, error) {
	if n := f.number(); n.family != 0 {
		return n.unsigned(64), nil
	}
	return 0, f.cannotBe("an integer")
}

// Float64 returns a numeric field's value.
func (f Field) Float64() (float64, error) {
	if n := f.number(); n.family != 0 {
		return n.float(), nil
	}
	return 0, f.cannotBe("a float")
}

// Bool reports whether a numeric field is other than zero.
func (f Field) Bool() (bool, error) {
	if n := f.number(); n.family != 0 {
		return n.float() != 0, nil
	}
	return false, f.cannotBe("a bool")
}

// Time returns a DateTime field's value, in UTC.
func (f Field) Time() (time.Time, error) {
	if !f.is(DateTime) {
		return time.Time{}, f.cannotBe("a time")
	}
	sec, usec := splitTime(f.Data)
	return time.Unix(sec, usec*1000).UTC(), nil
}

// A datetime is the low 32 bits of the seconds, their signed high 8 bits, and
// 24 bits of microseconds.
func splitTime(data []byte) (sec, usec int64) {
	return int64(int8(data[4]))<<32 | int64(be.Uint32(data)), int64(readBits(data[5:]))
}

func joinTime(sec, usec int64) (bits uint64, err error) {
	if sec < -1<<39 || sec >= 1<<39 || usec < 0 || usec >= 1<<24 {
		return 0, invalid("%d s and %d µs do not fit a datetime", sec, usec)
	}
	return uint64(sec)<<32 | uint64(uint8(sec>>32))<<24 | uint64(usec), nil
}

// Addr returns an IPAddr field's value.
func (f Field) Addr() (netip.Addr, error) {
	if !f.is(IPAddr) {
		return netip.Addr{}, f.cannotBe("an address")
	}
	return netip.AddrFrom4([4]byte(f.Data)), nil
}

// Msg returns a Msg field's message, in place. Only its header is checked.
func (f Field) Msg() (View, error) {
	if f.Type != Msg {
		return nil, f.cannotBe("a message")
	}
	if err := checkHeader(f.Data); err != nil {
		return nil, err
	}
	return f.Data, nil
}

// Text returns a String field's bytes up to their NUL, in place, and nil for
// any other type. Some senders leave the NUL out, or put bytes after it.
func (f Field) Text() []byte {
	if f.Type != String {
		return nil
	}
	if end := bytes.IndexByte(f.Data, 0); end >= 0 {
		return f.Data[:end:end]
	}
	return f.Data
}

// elements yields the elements of a checked array, as fields without a name.
func (f Field) elements() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		rest := f.Data
		if f.Type.element().size() == 0 {
			rest = rest[4:] // the count
		}
		for len(rest) > 0 {
			size := elementSize(f.Type, rest)
			if !yield(Field{Type: f.Type.element(), Data: rest[:size:size]}) {
				return
			}
			rest = rest[size:]
		}
	}
}
