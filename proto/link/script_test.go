package link_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

var (
	plainDaemon = frame.Welcome{Host: netip.MustParseAddr("10.0.0.1"), Service: 7500, Gob: "1"}
	ourDaemon   = frame.Welcome{
		Host: netip.MustParseAddr("10.0.0.2"), Service: 7500, Gob: "1", MaxMessage: 1000, Network: ";239.1.1.1",
		Capabilities: []frame.Capability{
			{Name: "sync", Version: 1}, {Name: "ping", Version: 1}, {Name: "resume", Version: 1}, {Name: "describe", Version: 1},
		},
	}
)

// script plays the daemon and the clock to a link.
type script struct {
	*link.Link
	t     testing.TB
	now   link.Time
	hello frame.Hello // the last second init
}

func newScript(t testing.TB, cfg link.Config) *script {
	return &script{Link: link.New(1, cfg, rand.NewPCG(1, 2)), t: t, now: 1}
}

// connected returns a link that is up, with nothing left to report or write.
func connected(t testing.TB, welcome frame.Welcome) *script {
	s := newScript(t, link.Config{})
	s.handshake(welcome)
	s.Events()
	s.Output(nil)
	return s
}

func openingRecords() []byte {
	return frame.AppendOptions(frame.AppendOptions(frame.AppendVersion(nil), frame.Offer), frame.Agreed)
}

func (s *script) handshake(welcome frame.Welcome) {
	s.Opened(s.now)
	s.Receive(s.now, openingRecords())
	s.Output(nil)
	s.Receive(s.now, welcome.Append(nil))
	s.hello = frame.ParseHello(s.Output(nil))
	s.Receive(s.now, frame.AppendConnected(nil))
}

// reconnect breaks the connection and makes another, dropping the events up to then.
func (s *script) reconnect(welcome frame.Welcome) {
	s.Closed(s.now, errBroken)
	s.tick()
	s.Events()
	s.handshake(welcome)
}

// tick moves to the deadline, and returns how far that was.
func (s *script) tick() time.Duration {
	before := s.now
	s.now = s.Deadline()
	s.Tick(s.now)
	return time.Duration(s.now - before)
}

func (s *script) wait(d time.Duration) {
	end := s.now + link.Time(d)
	for s.Deadline() <= end {
		s.tick()
	}
	s.now = end
}

func (s *script) publish(subj string) {
	s.t.Helper()
	if err := s.Publish(subject.MustParse(subj), "", sized(20)); err != nil {
		s.t.Fatal(err)
	}
}

// echo answers the markers in the output, as a daemon does.
func (s *script) echo() {
	for _, f := range split(s.t, s.Output(nil)) {
		if _, marker := f.Message().Get("ticket"); marker {
			s.Receive(s.now, frame.Append(nil, frame.Data, f.Subject, "", f.Message()))
		}
	}
}

func (s *script) wantEvents(want ...string) {
	s.t.Helper()
	var got []string
	for _, e := range s.Events() {
		got = append(got, describe(e))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("events are %q, want %q", got, want)
	}
}

// wantFrames compares the output, with the transport id written as ID.
func (s *script) wantFrames(want ...string) {
	s.t.Helper()
	var got []string
	for _, f := range split(s.t, s.Output(nil)) {
		got = append(got, fmt.Sprintf("%c %s", f.Kind, strings.ReplaceAll(f.Subject.String(), s.ID(), "ID")))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("frames are %q, want %q", got, want)
	}
}

func describe(e link.Event) string {
	switch e.Kind {
	case link.Message:
		return e.Subject.String()
	case link.Dial:
		return fmt.Sprint("dial ", e.Daemon)
	case link.Hangup:
		return "hangup"
	case link.Up:
		return "up"
	case link.Down:
		return "down: " + e.Err.Error()
	case link.Unreachable:
		return "unreachable: " + strings.ReplaceAll(e.Err.Error(), "\n", "; ")
	case link.Done:
		if e.Err != nil {
			return fmt.Sprint("failed ", e.Ticket)
		}
	}
	return fmt.Sprint("done ", e.Ticket)
}

func split(t testing.TB, out []byte) (frames []frame.Frame) {
	t.Helper()
	for len(out) > 0 {
		f, err := frame.Parse(out[:frame.Length(out)])
		if err != nil {
			t.Fatalf("the link wrote a bad frame: %v", err)
		}
		frames, out = append(frames, f), out[frame.Length(out):]
	}
	return frames
}

// sized returns a message of exactly that many bytes, from 12 up.
func sized(size int) []byte {
	for n := max(size-17, 0); ; n++ {
		b := rvmsg.NewBuilder(nil)
		b.Opaque("", make([]byte, n))
		if msg := b.Bytes(); len(msg) >= size {
			return msg
		}
	}
}

func delivery(subj string, data []byte) []byte {
	return frame.Append(nil, frame.Data, subject.MustParse(subj), "", data)
}
