package rvmsg

import (
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rvbus/rvbus/proto/subject"
)

// Port is a value of type IPPort.
type Port uint16

// wrapper is a [Message], or a struct that embeds one.
type wrapper interface{ message() *Message }

// shape is how a Go type appears in a message.
type shape struct {
	wire    Type     // 0 for pointers, interfaces and types that have no such form
	encoded bool     // a View or a wrapper
	members []member // of a struct
	byName  map[string]int
	err     error // a fault in a struct's declaration
}

type member struct {
	label
	index     []int
	shape     *shape // nil where it is looked up on use, as it must be in a recursive type
	omitEmpty bool
}

var (
	shapes sync.Map // reflect.Type to *shape

	viewType = reflect.TypeFor[View]()

	specialTypes = map[reflect.Type]Type{
		viewType:                           Msg,
		reflect.TypeFor[time.Time]():       DateTime,
		reflect.TypeFor[netip.Addr]():      IPAddr,
		reflect.TypeFor[Port]():            IPPort,
		reflect.TypeFor[Document]():        XML,
		reflect.TypeFor[subject.Subject](): Subject,
	}
	kindTypes = map[reflect.Kind]Type{
		reflect.Bool: Bool, reflect.String: String, reflect.Float32: F32, reflect.Float64: F64,
		reflect.Int8: I8, reflect.Int16: I16, reflect.Int32: I32, reflect.Int64: I64, reflect.Int: I64,
		reflect.Uint8: U8, reflect.Uint16: U16, reflect.Uint32: U32, reflect.Uint64: U64, reflect.Uint: U64,
		reflect.Struct: Msg,
	}
	arrayTypes = map[Type]Type{
		I8: I8Array, U8: Opaque, I16: I16Array, U16: U16Array, I32: I32Array, U32: U32Array,
		I64: I64Array, U64: U64Array, F32: F32Array, F64: F64Array, String: StringArray, Msg: MsgArray,
	}
)

// singleType is the field type of anything but an array.
func singleType(t reflect.Type) Type {
	if wire, ok := specialTypes[t]; ok {
		return wire
	}
	if t.Kind() == reflect.Map && t.Key().Kind() == reflect.String {
		return Msg
	}
	return kindTypes[t.Kind()]
}

func shapeOf(t reflect.Type) *shape {
	if cached, ok := shapes.Load(t); ok {
		s, _ := cached.(*shape)
		return s
	}
	s := &shape{wire: singleType(t), encoded: t == viewType}
	switch {
	case s.wire == 0 && t.Kind() == reflect.Slice:
		if element := t.Elem(); element.Kind() != reflect.Pointer {
			s.wire = arrayTypes[singleType(element)]
		} else if singleType(element.Elem()) == Msg {
			s.wire = MsgArray
		}
	case s.wire == Msg && t.Kind() == reflect.Struct:
		if s.encoded = reflect.PointerTo(t).Implements(reflect.TypeFor[wrapper]()); !s.encoded {
			s.err = s.addMembers(t)
		}
	}
	shapes.Store(t, s)
	return s
}

func (s *shape) addMembers(t reflect.Type) error {
	s.byName = map[string]int{}
	var whole []int // the last field not to be flattened; what it promotes comes next, and is skipped
	exported := false
	for _, f := range reflect.VisibleFields(t) {
		if whole != nil && len(f.Index) > len(whole) && slices.Equal(f.Index[:len(whole)], whole) {
			continue
		}
		tag := f.Tag.Get("rv")
		if f.Anonymous && tag == "" && flattens(f.Type) {
			continue
		}
		whole, exported = f.Index, exported || f.IsExported()
		if !f.IsExported() || tag == "-" {
			continue
		}
		m, err := newMember(f, tag)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.members, func(o member) bool { return o.name == m.name || o.id == m.id && m.id != 0 }) {
			return invalid("%s.%s repeats the name or id of another field", t, f.Name)
		}
		s.byName[m.name] = len(s.members)
		s.members = append(s.members, m)
	}
	if !exported && t.NumField() > 0 {
		// An empty message in place of, say, a big.Int would be a silent loss.
		return invalid("%s has no exported fields", t)
	}
	return nil
}

// flattens reports whether an embedded type lends its fields to the outer struct.
func flattens(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && singleType(t) == Msg
}

func newMember(f reflect.StructField, tag string) (member, error) {
	m := member{label: label{name: f.Name}, index: f.Index}
	if wire := singleType(f.Type); wire != 0 && wire != Msg {
		m.shape = shapeOf(f.Type)
	}
	name, options, _ := strings.Cut(tag, ",")
	if name != "" {
		m.name = name
	}
	for _, option := range strings.FieldsFunc(options, func(r rune) bool { return r == ',' || r == ' ' }) {
		digits, isID := strings.CutPrefix(option, "id=")
		switch id, err := strconv.ParseUint(digits, 10, 16); {
		case isID && err == nil:
			m.id = uint16(id)
		case option == "omitempty":
			m.omitEmpty = true
		default:
			return m, invalid("the rv tag of %s has the option %q; there are omitempty and id=1 to id=65535", f.Name, option)
		}
	}
	return m, nil
}
