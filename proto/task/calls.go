package task

import (
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Feature is the second element of every call. A daemon that serves the calls
// announces Capability.
const (
	Feature    = "DQ"
	Capability = "queues"
)

// The calls that a library makes.
var (
	Join = call("JOIN")
	Beat = call("BEAT")
	Done = call("DONE")
)

// What a daemon says.
var (
	Joined  = call("JOINED")
	Ready   = call("READY")
	Refused = call("REFUSED")
	Run     = call("RUN")
)

func call(verb string) subject.Subject {
	return subject.MustParse(frame.CallPrefix + "." + Feature + "." + verb)
}

// Task is the body of a Run.
type Task struct {
	// Tag names it in a Done, on the same connection.
	Tag     uint64
	Subject subject.Subject
	Reply   []byte
	Data    []byte

	// Sender, Ledger and Seqno are those of a certified message.
	Sender        []byte
	Ledger, Seqno uint64
	Redelivered   bool
}

// Append writes the body. Fields that are zero are left out.
func (t *Task) Append(dst []byte) []byte {
	b := rvmsg.NewBuilder(dst)
	b.U64("tag", t.Tag)
	b.Opaque("subject", t.Subject)
	if len(t.Reply) > 0 {
		b.Opaque("reply", t.Reply)
	}
	if t.Seqno != 0 {
		b.Opaque("sender", t.Sender)
		b.U64("ledger", t.Ledger)
		b.U64("seqno", t.Seqno)
	}
	if t.Redelivered {
		b.Bool("again", true)
	}
	b.Opaque("data", t.Data)
	return b.Bytes()
}

// ParseTask reads the body in place. Subject and Data are unchecked.
func ParseTask(v rvmsg.View) (t Task) {
	for f := range v.Fields() {
		switch string(f.Name) {
		case "tag":
			t.Tag, _ = f.Uint64()
		case "subject":
			t.Subject = f.Data
		case "reply":
			t.Reply = f.Data
		case "sender":
			t.Sender = f.Data
		case "ledger":
			t.Ledger, _ = f.Uint64()
		case "seqno":
			t.Seqno, _ = f.Uint64()
		case "again":
			t.Redelivered, _ = f.Bool()
		case "data":
			t.Data = f.Data
		}
	}
	return t
}

// AppendDone writes the body of a Done.
func AppendDone(dst []byte, tag uint64, failed bool) []byte {
	b := rvmsg.NewBuilder(dst)
	if failed {
		b.U64("failed", tag)
	} else {
		b.U64("tag", tag)
	}
	return b.Bytes()
}

// ParseDone reads a Done.
func ParseDone(v rvmsg.View) (tag uint64, failed bool) {
	if tag = frame.Number(v, "tag"); tag != 0 {
		return tag, false
	}
	return frame.Number(v, "failed"), true
}

// Answer returns the whole frame of a Joined or a Ready.
func Answer(verb subject.Subject, revision uint64) []byte {
	b := rvmsg.NewBuilder(nil)
	b.U64("revision", revision)
	return frame.Append(nil, frame.Data, verb, "", b.Bytes())
}

// Refusal returns the whole frame of a Refused.
func Refusal(reason error) []byte {
	b := rvmsg.NewBuilder(nil)
	b.String("reason", reason.Error())
	return frame.Append(nil, frame.Data, Refused, "", b.Bytes())
}
