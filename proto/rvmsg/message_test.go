package rvmsg

import (
	"bytes"
	"errors"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/traditionalchinese"
	"pgregory.net/rapid"
)

func TestLookupRules(t *testing.T) {
	const start = `{a=1 b=2 a=3 =4}`
	for _, tc := range []struct {
		name string
		do   func(*Message) error
		want string
		err  error
	}{
		{"add repeats a name", func(m *Message) error { return m.Add("a", 9) }, `{a=1 b=2 a=3 =4 a=9}`, nil},
		{"add refuses a used id", func(m *Message) error { return m.AddID("c", 7, 9) }, start, ErrIDInUse},
		{"so does AddField", func(m *Message) error { return m.AddField(Field{Name: []byte("c"), ID: 7}) }, start, ErrIDInUse},
		{"update takes the first", func(m *Message) error { return m.Update("a", 9) }, `{a=9 b=2 a=3 =4}`, nil},
		{"update adds what is absent", func(m *Message) error { return m.Update("c", 9) }, `{a=1 b=2 a=3 =4 c=9}`, nil},
		{"update keeps the type", func(m *Message) error { return m.Update("a", int8(9)) }, start, ErrTypeMismatch},
		{"an id beats a name", func(m *Message) error { return m.UpdateID("a", 7, 9) }, `{a=1 b=9 a=3 =4}`, nil},
		{"an unknown id falls back to the name", func(m *Message) error { return m.RemoveID("a", 8) }, `{b=2 a=3 =4}`, nil},
		{"unless that has another id", func(m *Message) error { return m.RemoveID("b", 8) }, start, ErrIDConflict},
		{"update gives its id to a field with none", func(m *Message) error {
			return errors.Join(m.UpdateID("a", 8, 9), m.RemoveID("", 8))
		}, `{b=2 a=3 =4}`, nil},
		{"instances count from 1", func(m *Message) error { return m.RemoveInstance("a", 2) }, `{a=1 b=2 =4}`, nil},
		{"there is no instance 0", func(m *Message) error { return m.RemoveInstance("a", 0) }, start, ErrNotFound},
		{"no name is not the empty name", func(m *Message) error { return m.Remove("") }, start, ErrNotFound},
		{"a message can hold itself", func(m *Message) error { return m.Add("m", m) }, `{a=1 b=2 a=3 =4 m=` + start + `}`, nil},
		{"nil is refused", func(m *Message) error { return m.Add("c", nil) }, start, ErrInvalid},
		{"half a value is not kept", func(m *Message) error { return m.Add("c", map[string]any{"x": 1, "y": 1i}) }, start, ErrInvalid},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var m Message
			must(t, errors.Join(m.Add("a", 1), m.AddID("b", 7, 2), m.Add("a", 3), m.AddField(Field{Type: U8, Data: []byte{4}})))
			received := bytes.Clone(m.View())
			borrowed := View(received).Message()
			for _, m := range []*Message{m.Clone(), &borrowed} {
				if err := tc.do(m); !errors.Is(err, tc.err) || m.String() != tc.want {
					t.Errorf("got %s, %v; want %s, %v", m, err, tc.want, tc.err)
				}
			}
			if !bytes.Equal(received, m.View()) {
				t.Error("the borrowed bytes were changed")
			}
		})
	}
}

func TestMessageAgreesWithAList(t *testing.T) {
	type pair struct{ name, value string }
	rapid.Check(t, func(t *rapid.T) {
		var m Message
		var list []pair
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			p := pair{rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "name"), rapid.StringMatching("x{0,9}(y{115})?").Draw(t, "value")}
			first := slices.IndexFunc(list, func(o pair) bool { return o.name == p.name })
			switch op := rapid.IntRange(0, 9).Draw(t, "op"); {
			case op < 3:
				must(t, m.Add(p.name, p.value))
				list = append(list, p)
			case op < 6 && first >= 0:
				must(t, m.Update(p.name, p.value))
				list[first] = p
			case op < 8 && first >= 0:
				must(t, m.Remove(p.name))
				list = slices.Delete(list, first, first+1)
			case op == 8:
				m = m.View().Message()
			case op == 9:
				m.Reset()
				list = nil
			}
			b := NewBuilder(nil)
			for _, p := range list {
				b.String(p.name, p.value)
			}
			if !bytes.Equal(m.View(), b.Bytes()) || m.Len() != len(list) {
				t.Fatalf("got %s, want %q", &m, list)
			}
		}
	})
}

func TestExtractedValuesOutliveChanges(t *testing.T) {
	var m Message
	must(t, errors.Join(m.Add("b", []byte("old")), m.Add("m", map[string]int{"n": 1})))
	b, errBytes := m.Bytes("b")
	inner, errMsg := m.Msg("m")
	must(t, errors.Join(errBytes, errMsg, m.Update("b", []byte("new")), m.Update("m", map[string]int{"n": 2}), inner.Add("x", true)))
	if string(b) != "old" || inner.String() != "{n=1 x=true}" || m.String() != "{b=[3 opaque bytes] m={n=2}}" {
		t.Errorf("got %q, %s and %s", b, inner, &m)
	}
}

func TestConversions(t *testing.T) {
	when, addr := time.Unix(1709634001, 123456000).UTC(), netip.MustParseAddr("10.0.0.5")
	for _, tc := range []struct {
		name     string
		from, to any
		fails    bool
	}{
		{"widening keeps the sign", int8(-2), int64(-2), false},
		{"an integer becomes a float", uint64(1 << 63), float64(1 << 63), false},
		{"narrowing keeps the low bits", 300, uint8(44), false},
		{"unsigned has no sign bit", int32(-1), uint32(math.MaxUint32), false},
		{"a float loses its fraction", -2.9, int64(-2), false},
		{"a large float stops at the maximum", 1e30, int64(math.MaxInt64), false},
		{"of the target", 1e30, int16(math.MaxInt16), false},
		{"also unsigned", 1e30, uint64(math.MaxUint64), false},
		{"or another float", -1e300, float32(-math.MaxFloat32), false},
		{"a small one at the minimum", -1e30, int8(math.MinInt8), false},
		{"which may be zero", -1.0, uint64(0), false},
		{"NaN is zero", math.NaN(), int64(0), false},
		{"a number is a bool", 0.5, true, false},
		{"a port is a number", Port(7500), int64(7500), false},
		{"arrays convert by element", []float32{1.5, -2}, []int16{1, -2}, false},
		{"also to bytes", []int32{1, 2}, []byte{1, 2}, false},
		{"anything prints", []int{1, 2}, "[1 2]", false},
		{"XML is text", Document("<a/>"), "<a/>", false},
		{"text is bytes", "hi", []byte("hi"), false},
		{"a time stays", when, when, false},
		{"an address stays", addr, addr, false},
		{"a scalar is no array", 1, []int{}, true},
		{"an array is no scalar", []int{1}, int64(0), true},
		{"text is not parsed", "1", float64(0), true},
		{"a number is no time", 1, when, true},
		{"a number is no address", uint32(1), addr, true},
		{"a number is not bytes", 1, []byte{}, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var m Message
			must(t, m.Add("v", tc.from))
			check := func(got any, err error) {
				t.Helper()
				if tc.fails != errors.Is(err, ErrConversion) || !tc.fails && (err != nil || !reflect.DeepEqual(got, tc.to)) {
					t.Errorf("got %#v, %v; want %#v", got, err, tc.to)
				}
			}
			into := reflect.New(reflect.TypeOf(tc.to))
			err := m.Scan("v", into.Interface())
			check(into.Elem().Interface(), err)
			switch tc.to.(type) {
			case int64:
				check(m.Int64("v"))
			case uint64:
				check(m.Uint64("v"))
			case float64:
				check(m.Float64("v"))
			case bool:
				check(m.Bool("v"))
			case string:
				check(m.Text("v"))
			case time.Time:
				check(m.Time("v"))
			case netip.Addr:
				check(m.Addr("v"))
			}
		})
	}
}

func TestSiteEncodings(t *testing.T) {
	type lot struct {
		Name  string   `rv:"이름"`
		Steps []string `rv:"s"`
		Parts []*lot   `rv:"p,omitempty"`
	}
	want := lot{"똠", []string{"한"}, []*lot{{Name: "글", Steps: []string{}}}} // 똠 is in MS949 but not in plain EUC-KR
	wire, err := Marshal(want, korean.EUCKR)
	must(t, err)
	if f, _ := wire.Get("\xc0\xcc\xb8\xa7"); string(f.Text()) != "\x8c\x63" {
		t.Errorf("encoded as %x", wire)
	}
	var got lot
	if err := Unmarshal(wire, &got, korean.EUCKR); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("decoded as %+v, %v", got, err)
	}

	plain, err := Marshal(want, nil)
	must(t, err)
	if converted, err := Marshal(plain.Message(), korean.EUCKR); err != nil || !bytes.Equal(converted, wire) {
		t.Errorf("a UTF-8 Message became %x, %v", converted, err)
	}
	if kept, err := Marshal(plain, korean.EUCKR); err != nil || !bytes.Equal(kept, plain) {
		t.Errorf("a View became %x, %v", kept, err)
	}

	m := wire.Message()
	m.SetEncoding(korean.EUCKR)
	if text, err := m.Text("이름"); err != nil || text != "똠" {
		t.Errorf("Text gave %q, %v", text, err)
	}
	m.SetEncoding(charmap.ISO8859_1)
	if err := m.Add("a", "한"); !errors.Is(err, ErrInvalid) {
		t.Errorf("a character outside the encoding: %v", err)
	}
	m.SetEncoding(traditionalchinese.Big5)
	must(t, m.AddField(Field{Name: []byte("cut"), Type: String, Data: []byte{0xA4, 0}}))
	if text, err := m.Text("cut"); !errors.Is(err, ErrConversion) {
		t.Errorf("half a character gave %q, %v", text, err)
	}
}
