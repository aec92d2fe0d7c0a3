package link_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

type recorded struct{ Conn, Dir, Kind, Hex, Meaning string }

// TestRecordedConversations puts a link in the place of each recorded library
// client. It must write the same bytes, its transport id and one field of the
// first init aside, and understand all that the daemon said.
func TestRecordedConversations(t *testing.T) {
	text, err := os.ReadFile("../../testdata/vectors/conversations.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Conversations []struct {
			Scenario    string
			Connections map[string]struct{ Client, Service, Network string }
			Frames      []recorded
		}
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Conversations) == 0 {
		t.Fatalf("no conversations: %v", err)
	}
	for _, c := range file.Conversations {
		for name, conn := range c.Connections {
			if conn.Client == "scripted" {
				continue
			}
			t.Run(c.Scenario+"/"+name, func(t *testing.T) {
				r := replay{script: newScript(t, link.Config{User: "nobody", Service: conn.Service, Network: conn.Network})}
				r.Opened(r.now)
				r.Events()
				for _, f := range c.Frames {
					if f.Conn == name && f.Kind != "close" {
						r.step(f)
					}
				}
				r.wantFrames()
			})
		}
	}
}

type replay struct {
	*script
	session   string // the recorded client's transport id
	listeners map[string][]link.Listener
}

func (r *replay) step(f recorded) {
	raw, err := hex.DecodeString(f.Hex)
	if err != nil {
		r.t.Fatal(err)
	}
	var parsed frame.Frame
	if f.Kind == "frame" {
		if parsed, err = frame.Parse(raw); err != nil {
			r.t.Fatal(err)
		}
	}
	if f.Dir == "d2c" {
		r.hear(raw, parsed)
	} else if want, got := r.say(raw, parsed), r.Output(nil); !bytes.Equal(got, want) {
		r.t.Fatalf("%s:\n got %q\nwant %q", f.Meaning, got, want)
	}
}

// say has the link do what the recorded client did, and returns what it must write.
func (r *replay) say(raw []byte, f frame.Frame) []byte {
	if r.listeners == nil {
		r.listeners = map[string][]link.Listener{}
	}
	switch f.Kind {
	case frame.Init:
		hello := frame.ParseHello(raw)
		if !bytes.Equal(hello.Append(nil), raw) {
			r.t.Fatalf("the init %+v is written differently", hello)
		}
		if r.session, hello.Extended = hello.Session, hello.Session == ""; hello.Session != "" {
			hello.Session = hello.Session[:9] + r.ID()[9:]
		}
		return hello.Append(nil)
	case frame.Listen:
		if f.Subject.String() == "_INBOX."+r.session+".>" {
			return frame.AppendInterest(nil, frame.Listen, subject.MustParse("_INBOX."+r.ID()+".>"))
		}
		r.listeners[string(f.Subject)] = append(r.listeners[string(f.Subject)], r.Listen(f.Subject))
	case frame.Cancel:
		held := r.listeners[string(f.Subject)]
		r.Cancel(held[0])
		r.listeners[string(f.Subject)] = held[1:]
	case frame.Data:
		if err := r.Publish(f.Subject, string(f.Reply), f.Message()); err != nil {
			r.t.Fatal(err)
		}
	default:
	}
	return raw
}

func (r *replay) hear(raw []byte, f frame.Frame) {
	wasUp := r.IsUp()
	r.Receive(r.now, raw)
	switch {
	case bytes.Equal(f.Subject, frame.InitRefused):
		events := r.Events()
		refusal, ok := errors.AsType[*frame.Refusal](events[len(events)-1].Err)
		if !ok || uint64(refusal.Code) != frame.Number(f.Message(), "error") {
			r.t.Fatalf("a refusal gave %+v", events)
		}
	case bytes.Equal(f.Subject, frame.Connected):
		r.wantEvents("up")
	case !wasUp:
		r.wantEvents()
	default:
		events := r.Events()
		if len(events) != 1 || !bytes.Equal(events[0].Subject, f.Subject) || !bytes.Equal(events[0].Reply, f.Reply) ||
			events[0].Advisory != (f.Kind == frame.Advisory) {
			r.t.Fatalf("%s gave %+v", f.Subject, events)
		}
		r.checkData(events[0].Data, f.Data)
	}
}

func (r *replay) checkData(got rvmsg.View, sent rvmsg.Field) {
	var ok bool
	switch fields := slices.Collect(got.Fields()); sent.Type {
	case rvmsg.Msg:
		ok = bytes.Equal(got, sent.Data)
	case 0:
		ok = len(got) == rvmsg.HeaderSize
	default:
		ok = len(fields) == 1 && string(fields[0].Name) == "_data_" && bytes.Equal(fields[0].Data, sent.Data)
	}
	if !ok {
		r.t.Fatalf("the data %+v arrived as %q", sent, got)
	}
}
