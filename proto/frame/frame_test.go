package frame

import (
	"bytes"
	"errors"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

var chat = subject.MustParse("CHAT")

func message(size int) []byte {
	b := rvmsg.NewBuilder(nil)
	b.Opaque("x", make([]byte, size))
	return b.Bytes()
}

func envelope(fields ...rvmsg.Field) []byte {
	b := rvmsg.NewBuilder(nil)
	for _, f := range fields {
		b.Field(f)
	}
	return b.Bytes()
}

func text(name, value string) rvmsg.Field {
	return rvmsg.Field{Name: []byte(name), Type: rvmsg.String, Data: []byte(value + "\x00")}
}

func subjectField(name string, s subject.Subject) rvmsg.Field {
	return rvmsg.Field{Name: []byte(name), Type: rvmsg.Subject, Data: s}
}

func TestParse(t *testing.T) {
	sub, data := subjectField("sub", chat), rvmsg.Field{Type: rvmsg.Msg, Data: message(3)}
	long := strings.Repeat("R", 200)
	for _, tc := range []struct {
		name  string
		frame []byte
		want  *Frame // nil if malformed
	}{
		{"a ping", AppendPing(nil), &Frame{}},
		{"a publish", Append(nil, Data, chat, "A.B", data.Data), &Frame{Kind: Data, Subject: chat, Reply: []byte("A.B"), Data: data}},
		{"a listen", AppendInterest(nil, Listen, chat), &Frame{Kind: Listen, Subject: chat}},
		{"a long reply subject", envelope(sub, text("mtype", "D"), text("return", long)), &Frame{Kind: Data, Subject: chat, Reply: []byte(long)}},
		{"a reply of type subject", envelope(sub, text("mtype", "D"), subjectField("return", chat)), &Frame{Kind: Data, Subject: chat, Reply: []byte("CHAT")}},
		{"a reserved field", envelope(sub, text("mtype", "D"), text("_rvbus_x", "")), &Frame{Kind: Data, Subject: chat, Reserved: true}},
		{"an unknown mtype", envelope(text("mtype", "S")), &Frame{Kind: Unknown}},
		{"no mtype", envelope(sub), nil},
		{"no subject", envelope(text("mtype", "D")), nil},
		{"a subject given as text", envelope(text("sub", "CHAT"), text("mtype", "D")), nil},
		{"two subjects", envelope(sub, text("mtype", "D"), sub), nil},
		{"a subject with too few elements", Append(nil, Data, subject.Subject{2, 3, 'A', 0}, "", data.Data), nil},
	} {
		got, err := Parse(tc.frame)
		if tc.want == nil && !errors.Is(err, ErrMalformed) || tc.want != nil && !reflect.DeepEqual(got, *tc.want) {
			t.Errorf("%s: got %+v, %v; want %+v", tc.name, got, err, tc.want)
		}
	}
}

func TestTheInitExchangeRoundTrips(t *testing.T) {
	hello := Hello{User: "u", Service: "7500", Network: ";239.1.1.1", Session: "A.B", Extended: true, Floating: true, Secret: []byte{1}, Epoch: 2}
	if got := ParseHello(hello.Append(nil)); !reflect.DeepEqual(got, hello) {
		t.Errorf("got %+v, want %+v", got, hello)
	}
	welcome := Welcome{
		Host: netip.MustParseAddr("10.0.0.1"), Service: 7500, Gob: "G",
		Capabilities: []Capability{{"sync", 1}}, MaxMessage: 9, Network: "eth0", Local: true,
	}
	f, _ := Parse(welcome.Append(nil))
	if got, err := ParseResponse(f); err != nil || !reflect.DeepEqual(got, welcome) {
		t.Errorf("got %+v, %v; want %+v", got, err, welcome)
	}
	refusal := &Refusal{Code: BadService, Reason: "why"}
	f, _ = Parse(refusal.Append(nil))
	if _, err := ParseResponse(f); !reflect.DeepEqual(err, refusal) {
		t.Errorf("got %v, want %v", err, refusal)
	}
}

func TestAppendOwner(t *testing.T) {
	for inbox, want := range map[string]string{
		"_INBOX.7F000001.AB.1":       "7F000001.AB",
		"_INBOX.7F000001.U1F2E.AB.1": "7F000001.U1F2E.AB",
		"_INBOX.7F000001.DAEMON":     "7F000001.DAEMON",
		"_INBOX.7F000001":            "",
	} {
		if got := string(AppendOwner(nil, subject.MustParse(inbox))); got != want {
			t.Errorf("the owner of %s is %q, want %q", inbox, got, want)
		}
	}
}

func TestAnAdvisoryAboutTheLongestSubjectIsStillSent(t *testing.T) {
	longest := strings.Repeat("E.", 254) + "E"
	f, err := Parse(NewNotice(Info, System, "LISTEN.START."+longest).Append(nil))
	if err != nil || f.Subject.Len() != 255 || Text(f.Message(), "ADV_NAME") != "LISTEN.START."+longest {
		t.Errorf("got a subject of %d elements, %v", f.Subject.Len(), err)
	}
}

// split feeds a stream in pieces, and returns its frames with nil for each that was too large.
func split(s *Splitter, stream []byte, piece func() int) (frames [][]byte, err error) {
	for len(stream) > 0 {
		in := stream[:min(piece(), len(stream))]
		for stream = stream[len(in):]; len(in) > 0; {
			var f []byte
			f, in, err = s.Next(in)
			if _, large := errors.AsType[*TooLargeError](err); f != nil || large {
				frames = append(frames, bytes.Clone(f))
			} else if err != nil {
				return frames, err
			}
		}
	}
	return frames, nil
}

func TestFramesSurviveAnyCutting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Splitter{Limit: 6000}
		var stream []byte
		var want [][]byte
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 8000), 1, 10).Draw(t, "sizes") {
			f := Append(nil, Data, chat, "", message(size))
			if stream = append(stream, f...); len(f) > s.Limit {
				f = nil
			}
			want = append(want, f)
		}
		got, err := split(s, stream, func() int { return rapid.IntRange(1, 9000).Draw(t, "piece") })
		if err != nil || !reflect.DeepEqual(got, want) || s.Partial() {
			t.Fatalf("got %d frames of %d, %v", len(got), len(want), err)
		}
	})
}

func TestALengthWordAloneAllocatesNothingMuch(t *testing.T) {
	s := Splitter{Limit: 1 << 30}
	if _, _, err := s.Next([]byte{0x3F, 0, 0, 0, 0x99, 0x55, 0xEE, 0xAA, 1}); err != nil || !s.Partial() || s.Held() > 64 {
		t.Errorf("nine bytes hold %d, %v", s.Held(), err)
	}
}

// FuzzFrame checks that cutting does not matter, and that the short cut agrees
// with reading field by field.
func FuzzFrame(f *testing.F) {
	f.Add(Append(AppendInterest(AppendPing(nil), Listen, chat), Data, chat, "A.B", message(3)), uint8(3))
	f.Add(Welcome{Host: netip.IPv4Unspecified(), Capabilities: []Capability{{"a", 1}}}.Append(Hello{Session: "A.B"}.Append(nil)), uint8(9))
	f.Fuzz(func(t *testing.T, stream []byte, piece uint8) {
		whole, wholeErr := split(&Splitter{Limit: 512}, stream, func() int { return len(stream) })
		cut, cutErr := split(&Splitter{Limit: 512}, stream, func() int { return int(piece) + 1 })
		if !reflect.DeepEqual(whole, cut) || (wholeErr == nil) != (cutErr == nil) {
			t.Fatalf("whole: %x, %v; cut: %x, %v", whole, wholeErr, cut, cutErr)
		}
		for _, b := range whole {
			got, err := Parse(b)
			if err != nil {
				continue
			}
			ParseHello(b)
			_, _ = ParseResponse(got)
			sub, _ := rvmsg.View(b).Get("sub")
			if !bytes.Equal(got.Subject, sub.Data) {
				t.Fatalf("%x has the subject %x, not %x", b, sub.Data, got.Subject)
			}
		}
	})
}
