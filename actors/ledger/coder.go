package ledger

import "encoding/binary"

// coder writes or reads fields, so that each layout is stated once. Numbers are
// unsigned varints, and bytes follow their length. What it reads stays in place.
type coder struct {
	b            []byte
	reading, bad bool
}

func reader(b []byte) coder { return coder{b: b, reading: true} }

func (c *coder) number(v *uint64) {
	if !c.reading {
		c.b = binary.AppendUvarint(c.b, *v)
		return
	}
	n, size := binary.Uvarint(c.b)
	if size <= 0 {
		c.fail()
		return
	}
	*v, c.b = n, c.b[size:]
}

func (c *coder) fail() { c.b, c.bad = nil, true }

func integer[T ~uint8 | ~uint32 | ~int | ~int64](c *coder, v *T) {
	n := uint64(*v)
	c.number(&n)
	*v = T(n)
}

func (c *coder) flag(v *bool) {
	var n uint64
	if *v {
		n = 1
	}
	c.number(&n)
	*v = n != 0
}

func blob[T ~[]byte | ~string](c *coder, v *T) {
	size := uint64(len(*v))
	switch c.number(&size); {
	case !c.reading:
		c.b = append(c.b, *v...)
	case c.bad || size > uint64(len(c.b)):
		c.fail()
	default:
		*v, c.b = T(c.b[:size:size]), c.b[size:]
	}
}

func list[S ~[]T, T any](c *coder, v *S, item func(*T, *coder)) {
	count := uint64(len(*v))
	c.number(&count)
	for i := uint64(0); i < count && !c.bad; i++ {
		if c.reading {
			var zero T
			*v = append(*v, zero)
		}
		item(&(*v)[i], c)
	}
}
