package frame

import (
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// The classes of advisory.
const (
	Info  = "INFO"
	Warn  = "WARN"
	Error = "ERROR"
)

// System is the source of the advisories about daemons and transports.
const System = "SYSTEM"

// Notice is an advisory being written, on the subject _RV.Class.Source.Name.
// Add its further fields through the Builder.
type Notice struct {
	rvmsg.Builder
	// Reply is the advisory's reply subject, if it has one.
	Reply string

	prefix, name string
}

// NewNotice starts an advisory with the three fields that all of them have.
func NewNotice(class, source, name string) *Notice {
	n := &Notice{Builder: rvmsg.NewBuilder(make([]byte, 0, 256)), prefix: "_RV." + class + "." + source, name: name}
	n.String("ADV_CLASS", class)
	n.String("ADV_SOURCE", source)
	n.String("ADV_NAME", name)
	return n
}

// Subject returns the advisory's subject. Where the name ends in a subject so
// long that the whole cannot be encoded, its last elements are left out.
func (n *Notice) Subject() subject.Subject {
	text := n.prefix + "." + n.name
	for end := len(text); ; end-- {
		if end < len(text) && text[end] != '.' {
			continue
		}
		if s, err := subject.Parse(text[:end]); err == nil {
			return s
		}
	}
}

// Append finishes the advisory and writes its frame.
func (n *Notice) Append(dst []byte) []byte {
	return Append(dst, Advisory, n.Subject(), n.Reply, n.Bytes())
}

// AppendConnected writes the frame that ends the handshake. Unlike the other
// advisories it travels as data.
func AppendConnected(dst []byte) []byte {
	return Append(dst, Data, Connected, "", NewNotice(Info, System, "RVD.CONNECTED").Bytes())
}
