package rvmsg

import (
	"errors"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"
)

type Header struct {
	Sender string `rv:"from"`
}

type everything struct {
	*Header
	Count   int
	Size    int32 `rv:"size,id=7"`
	Skipped int   `rv:"-"`
	Empty   []int `rv:",omitempty"`
	Absent  *int
	Present *float32
	When    time.Time
	Host    netip.Addr
	Port    Port
	Doc     Document
	Blob    []byte
	Tags    []string
	Inner   Header
	List    []Header
	Extra   map[string]any
	Raw     View
}

func TestStructsRoundTrip(t *testing.T) {
	want := everything{
		Header: &Header{"mes"}, Count: -1, Size: 2, Present: new(float32(0.5)), When: time.Unix(1, 2000).UTC(),
		Host: netip.MustParseAddr("10.0.0.5"), Port: 7500, Doc: Document("<a/>"), Blob: []byte{1}, Tags: []string{"x", ""},
		Inner: Header{"i"}, List: []Header{{"l"}}, Extra: map[string]any{"z": uint8(1), "a": []float64{2}}, Raw: nested(2),
	}
	v, err := Marshal(&want, nil)
	must(t, err)
	const text = `{from="mes" Count=-1 size=2 Present=0.5 When=1970-01-01 00:00:01.000002000Z Host=10.0.0.5 Port=7500 ` +
		`Doc=[XML document: 4 bytes] Blob=[1 opaque bytes] Tags=["x" ""] Inner={from="i"} List=[{from="l"}] Extra={a=[2] z=1} Raw={m={}}}`
	if m := v.Message(); m.String() != text {
		t.Errorf("got  %s\nwant %s", &m, text)
	}
	var got everything
	must(t, Unmarshal(v, &got, nil))
	clear(v) // the result must not share the message's bytes
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestUnmarshalFindsMembersAsGetDoes(t *testing.T) {
	var m Message
	must(t, errors.Join(m.Add("Count", 1.9), m.Add("Count", 2), m.Add("size", 3), m.AddID("renamed", 7, 4), m.Add("other", 5)))
	got := everything{Port: 6}
	must(t, Unmarshal(m.View(), &got, nil))
	if want := (everything{Count: 1, Size: 4, Port: 6}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	m.Reset()
	must(t, m.AddID("size", 8, 1))
	if err := Unmarshal(m.View(), &got, nil); !errors.Is(err, ErrIDConflict) {
		t.Errorf("another id: %v", err)
	}
}

func TestAStructThatEmbedsMessageIsAMessage(t *testing.T) {
	type envelope struct{ Message }
	var got struct {
		M envelope `rv:"m"`
	}
	must(t, Unmarshal(nested(3), &got, nil))
	if v, err := Marshal(got, nil); err != nil || !reflect.DeepEqual(v, nested(3)) || got.M.String() != "{m={}}" {
		t.Errorf("got %x, %v", v, err)
	}
}

func TestMarshalRefuses(t *testing.T) {
	type ring struct{ Left, Right *ring }
	cycle := &ring{}
	cycle.Left, cycle.Right = cycle, cycle
	var self any
	self = &self
	for name, value := range map[string]any{
		"nil":                    nil,
		"a bare number":          1,
		"a channel":              struct{ C chan int }{},
		"an array of bools":      struct{ B []bool }{},
		"a nil in an array":      struct{ L []*Header }{[]*Header{nil}},
		"a NUL in an array":      struct{ L []string }{[]string{"\x00"}},
		"hidden contents":        struct{ N *big.Int }{big.NewInt(1)},
		"a cycle":                cycle,
		"a pointer to itself":    self,
		"a nil embedded Message": struct{ *Message }{},
		"a misspelled option": struct {
			N int `rv:"n,omitemty"`
		}{},
		"an id used twice": struct {
			A, B int `rv:",id=1"`
		}{},
	} {
		if out, err := Append([]byte("kept"), value, nil); !errors.Is(err, ErrInvalid) || string(out) != "kept" {
			t.Errorf("%s: got %q, %v", name, out, err)
		}
	}
	for _, into := range []any{nil, Header{}, (*Header)(nil), new(int), new(error)} {
		if err := Unmarshal(wrap(nil), into, nil); !errors.Is(err, ErrConversion) {
			t.Errorf("into %T: %v", into, err)
		}
	}
}
