package sim

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// field is one key of a scenario file. Reading, writing and shrinking all work
// from the Go types, so that a new workload or fault needs no code for them.
//
// A key is its field's name in lower case, with hyphens between the words. The
// tag `sim:"..."` may hold these, with commas between:
//
//	required     the key must be given
//	halve        shrinking tries smaller values
//	seconds      a time may be a bare number, as in rvd's flags
//	max=VALUE    the largest value allowed
//	of=A|B       the words allowed
type field struct {
	key   string
	value reflect.Value
	tags  []string
}

func (f field) tagged(tag string) bool { return slices.Contains(f.tags, tag) }

func (f field) option(name string) (string, bool) {
	for _, tag := range f.tags {
		if value, ok := strings.CutPrefix(tag, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// fieldsOf lists a struct's keys, those of embedded structs among them.
func fieldsOf(v reflect.Value) []field {
	var list []field
	for _, f := range reflect.VisibleFields(v.Type()) {
		if f.IsExported() && !f.Anonymous {
			list = append(list, field{keyOf(f.Name), v.FieldByIndex(f.Index), strings.Split(f.Tag.Get("sim"), ",")})
		}
	}
	return list
}

// keyOf turns UDPLimit into udp-limit.
func keyOf(name string) string {
	var key strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(rune(name[i-1])) || i+1 < len(name) && unicode.IsLower(rune(name[i+1]))) {
			key.WriteByte('-')
		}
		key.WriteRune(unicode.ToLower(r))
	}
	return key.String()
}

// allFields yields every key at or below v, parents first.
func allFields(v reflect.Value) iter.Seq[field] {
	return func(yield func(field) bool) { walk(v, yield) }
}

func walk(v reflect.Value, yield func(field) bool) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil() || walk(v.Elem(), yield)
	case reflect.Slice:
		for i := range v.Len() {
			if !walk(v.Index(i), yield) {
				return false
			}
		}
	case reflect.Struct:
		for _, f := range fieldsOf(v) {
			if !yield(f) || !walk(f.value, yield) {
				return false
			}
		}
	}
	return true
}
