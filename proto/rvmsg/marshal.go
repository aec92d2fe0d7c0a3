package rvmsg

import (
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
)

// Marshal encodes a struct or a map with string keys as a message. It also
// takes a [View], whose bytes it keeps, and a [Message], whose names and strings
// it converts if the message has another encoding (nil then stands for UTF-8).
//
// Each exported field of a struct is added in order, under its own name or
// the one in its tag; a map's entries are added in the order of their keys.
// Embedded structs lend their fields, and nil pointers are left out.
//
//	Bid  float64 `rv:"bid"`
//	Size int32   `rv:"size,id=7,omitempty"` // with a field id; left out if zero or empty
//	Note string  `rv:"-"`                   // never sent
//
// A Go number becomes the type of its width, with int and uint taking 64 bits.
// A []byte is Opaque, a time.Time is DateTime, a netip.Addr is IPAddr, a [Port]
// is IPPort, a [Document] is XML and a subject.Subject is Subject. Structs and
// maps nest, and other slices of numbers, strings or messages are arrays.
func Marshal(v any, enc encoding.Encoding) (View, error) { return Append(nil, v, enc) }

// Append is [Marshal] onto the end of dst. On an error it returns dst as it was.
func Append(dst []byte, v any, enc encoding.Encoding) ([]byte, error) {
	out, err := appendMessage(dst, reflect.ValueOf(v), enc, 0)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// appendMessage appends a message that lies so many levels below the outermost.
func appendMessage(dst []byte, v reflect.Value, enc encoding.Encoding, depth int) ([]byte, error) {
	if v = indirect(v); !v.IsValid() {
		return nil, errNil
	}
	s := shapeOf(v.Type())
	switch {
	case s.wire != Msg:
		return nil, invalid("a message is made from a struct or a map, not from %s", v.Type())
	case depth >= MaxDepth:
		return nil, errTooDeep
	}
	if s.encoded {
		view, err := viewOf(v, enc, MaxDepth-depth)
		return append(dst, view...), err
	}
	w := writer{NewBuilder(dst), enc, depth}
	err := w.fields(v, s)
	return w.Bytes(), err
}

var errNil = invalid("the value is nil")

// indirect follows pointers and interfaces, and returns the zero Value at a nil.
// It gives up on a pointer that leads back to itself.
func indirect(v reflect.Value) reflect.Value {
	for i := 0; i < MaxDepth && (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface); i++ {
		v = v.Elem()
	}
	return v
}

// viewOf returns, in enc, a value that is a message already and may have so many levels.
func viewOf(v reflect.Value, enc encoding.Encoding, levels int) (View, error) {
	if v.Type() == viewType {
		if v.Len() == 0 {
			return emptyView, nil
		}
		return v.Bytes(), checkMessage(v.Bytes(), levels)
	}
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	w, _ := reflect.TypeAssert[wrapper](v.Addr())
	m := w.message()
	if m == nil {
		return nil, errNil
	}
	// DeepEqual, because == panics on an encoding whose type is not comparable.
	if err := checkMessage(m.View(), levels); err != nil || reflect.DeepEqual(m.enc, enc) {
		return m.View(), err
	}
	return transcoder{m.enc, enc}.message(nil, m.View())
}

// writer adds Go values to a message.
type writer struct {
	Builder
	enc   encoding.Encoding
	outer int // levels above the Builder's message, which may be an element of an array
}

func (w *writer) fields(v reflect.Value, s *shape) error {
	if v.Kind() == reflect.Map {
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			if err := w.member(label{name: key.String()}, v.MapIndex(key), nil); err != nil {
				return err
			}
		}
		return nil
	}
	if s.err != nil {
		return s.err
	}
	for i := range s.members {
		m := &s.members[i]
		// The only error is a nil embedded pointer, whose fields are left out.
		if field, err := v.FieldByIndexErr(m.index); err == nil && (!m.omitEmpty || !isEmpty(field)) {
			if err := w.member(m.label, field, m.shape); err != nil {
				return err
			}
		}
	}
	return nil
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// member adds a value unless it is nil. The label is not yet in the site's encoding.
func (w *writer) member(l label, v reflect.Value, s *shape) (err error) {
	if v = indirect(v); !v.IsValid() {
		return nil
	}
	if l.name, err = encodeText(l.name, w.enc); err != nil {
		return err
	}
	if s == nil {
		s = shapeOf(v.Type())
	}
	return w.field(l, v, s)
}

func (w *writer) field(l label, v reflect.Value, s *shape) error {
	err := w.value(l, v, s)
	if err != nil {
		return inField(l.name, err)
	}
	return w.err
}

func (w *writer) value(l label, v reflect.Value, s *shape) error {
	switch t := s.wire; {
	case t == 0:
		return invalid("a message cannot hold a %s", v.Type())
	case t.size() != 0:
		bits, err := scalarBits(v, t)
		if err == nil && w.head(l, t, t.size()) {
			w.buf = appendBits(w.buf, bits, t.size())
		}
		return err
	case t == String:
		text, err := encodeText(v.String(), w.enc)
		if err == nil {
			w.text(l, text)
		}
		return err
	case t == Msg:
		return w.message(l, v, s)
	case t == Opaque || t == Subject:
		w.raw(l, t, v.Bytes())
		return nil
	case t == XML:
		data, err := deflate(v.Bytes())
		if err == nil {
			w.raw(l, t, data)
		}
		return err
	case t == StringArray || t == MsgArray:
		return w.list(l, v, t)
	}
	element := s.wire.element()
	if w.head(l, s.wire, v.Len()*element.size()) {
		for i := range v.Len() {
			bits, _ := scalarBits(v.Index(i), element) // a number cannot fail
			w.buf = appendBits(w.buf, bits, element.size())
		}
	}
	return nil
}

func (w *writer) message(l label, v reflect.Value, s *shape) error {
	depth := w.outer + w.depth + 1
	if depth >= MaxDepth {
		return errTooDeep
	}
	if s.encoded {
		view, err := viewOf(v, w.enc, MaxDepth-depth)
		if err == nil && w.head(l, Msg, len(view)) {
			w.buf = append(w.buf, view...)
		}
		return err
	}
	w.nest(l)
	defer w.Close()
	if w.err != nil {
		return nil // the caller reports it
	}
	return w.fields(v, s)
}

// list adds an array whose size is known only once its elements are encoded.
func (w *writer) list(l label, v reflect.Value, t Type) (err error) {
	data := be.AppendUint32(nil, uint32(v.Len()))
	for i := range v.Len() {
		if t == MsgArray {
			data, err = appendMessage(data, v.Index(i), w.enc, w.outer+w.depth+1)
		} else {
			data, err = appendString(data, v.Index(i).String(), w.enc)
		}
		if err != nil {
			return err
		}
	}
	if w.head(l, t, len(data)) {
		w.buf = append(w.buf, data...)
	}
	return nil
}

func appendString(dst []byte, text string, enc encoding.Encoding) ([]byte, error) {
	text, err := encodeText(text, enc)
	if strings.IndexByte(text, 0) >= 0 {
		return nil, errNUL
	}
	return append(append(dst, text...), 0), err
}

func scalarBits(v reflect.Value, t Type) (uint64, error) {
	switch {
	case t == DateTime:
		value, _ := reflect.TypeAssert[time.Time](v)
		return timeBits(value)
	case t == IPAddr:
		value, _ := reflect.TypeAssert[netip.Addr](v)
		return addrBits(value)
	case t == Bool:
		return boolBits(v.Bool()), nil
	case v.CanInt():
		return uint64(v.Int()), nil
	case v.CanUint():
		return v.Uint(), nil
	}
	return floatBits(v.Float(), t), nil
}

func floatBits(v float64, t Type) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}
