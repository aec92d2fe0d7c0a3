package rv

import (
	"bytes"

	"golang.org/x/text/encoding"

	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Message is a list of fields, with the subjects that travel beside it. The
// zero value is an empty message. The methods that read and change fields are
// those of [rvmsg.Message].
//
// A received message is its callback's to keep and to change. Small ones share
// blocks of a few KiB, so a program that keeps a few of very many should keep
// their Clone.
type Message struct {
	rvmsg.Message

	subject subject.Subject
	reply   []byte
	// wire is the encoding of subject and reply.
	wire    encoding.Encoding
	receipt *receipt
}

// Subject returns the subject that the message arrived on.
func (m *Message) Subject() string {
	if m.subject == nil {
		return ""
	}
	return decodeText(m.subject.String(), m.wire)
}

// ReplySubject returns the subject on which the sender wants answers, or "".
func (m *Message) ReplySubject() string { return decodeText(string(m.reply), m.wire) }

// SetReplySubject sets the reply subject that Send passes on; "" removes it.
func (m *Message) SetReplySubject(reply string) {
	if m.wire != nil {
		m.subject, _ = subject.Parse(m.Subject())
		m.wire = nil
	}
	m.reply = []byte(reply)
}

// Clone returns a copy, subjects included, that shares no bytes with m.
func (m *Message) Clone() *Message {
	return &Message{Message: *m.Message.Clone(), subject: bytes.Clone(m.subject), reply: bytes.Clone(m.reply), wire: m.wire, receipt: m.receipt}
}

// Decode fills a struct from the fields, as [rvmsg.Unmarshal] does.
func (m *Message) Decode(into any) error { return rvmsg.Unmarshal(m.View(), into, m.Encoding()) }

// replyIn returns the reply subject in an encoding. Bytes that are in it already
// are left alone, since not all of them survive decoding.
func (m *Message) replyIn(enc encoding.Encoding) (string, error) {
	if len(m.reply) == 0 || m.wire == enc {
		return string(m.reply), nil
	}
	return encodeText(m.ReplySubject(), enc)
}
