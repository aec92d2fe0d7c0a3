package rawclient

import (
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Listen appends a frame that adds interest in a subject.
func Listen(dst []byte, sub string) []byte {
	b := envelope(dst, "L", sub)
	return b.Bytes()
}

// Cancel appends a frame that removes interest in a subject.
func Cancel(dst []byte, sub string) []byte {
	b := envelope(dst, "C", sub)
	return b.Bytes()
}

// Publish appends a message whose one field, DATA, holds payload. The payload
// ends the frame, so a caller can rewrite it in place. Reply may be empty.
func Publish(dst []byte, sub, reply string, payload []byte) []byte {
	b := envelope(dst, "D", sub)
	if reply != "" {
		b.String("return", reply)
	}
	b.Open("data")
	b.Opaque("DATA", payload)
	b.Close()
	return b.Bytes()
}

func envelope(dst []byte, mtype, sub string) rvmsg.Builder {
	b := rvmsg.NewBuilder(dst)
	b.Field(rvmsg.Field{Name: []byte("sub"), Type: rvmsg.Subject, Data: subject.MustParse(sub)})
	b.String("mtype", mtype)
	return b
}

// Frame is one frame from the daemon. A part that it lacks reads as empty.
type Frame []byte

// Subject returns the subject as text.
func (f Frame) Subject() string {
	sub, ok := rvmsg.View(f).Get("sub")
	if !ok {
		return ""
	}
	return subject.Subject(sub.Data).String()
}

// Reply returns the reply subject.
func (f Frame) Reply() string {
	reply, _ := rvmsg.View(f).Get("return")
	return string(reply.Text())
}

// Field returns a field of the application's message.
func (f Frame) Field(name string) rvmsg.Field {
	data, _ := rvmsg.View(f).Get("data")
	field, _ := rvmsg.View(data.Data).Get(name)
	return field
}

// Payload returns what was given to Publish.
func (f Frame) Payload() []byte { return f.Field("DATA").Data }
