package bus

import (
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// RecordPrefix is the first element of the subjects that daemons use between
// themselves. Clients can neither send to them nor hear them.
const RecordPrefix = "_RVBUS"

// The records about transports.
var (
	// Here says that a transport has connected to the sender.
	Here = subject.MustParse(RecordPrefix + ".HERE")
	// Astray says that inbox messages for a transport may not have reached it.
	Astray = subject.MustParse(RecordPrefix + ".ASTRAY")
)

// AstrayReason describes the DATALOSS that an Astray raises.
const AstrayReason = "inbox messages may have been sent to where this transport was before"

// TransportRecord returns the frame of a Here or an Astray.
func TransportRecord(kind subject.Subject, transport string, epoch uint32) []byte {
	b := rvmsg.NewBuilder(nil)
	b.String("id", transport)
	b.U32("epoch", epoch)
	return frame.Append(nil, frame.Data, kind, "", b.Bytes())
}

// ParseTransportRecord reads what TransportRecord wrote.
func ParseTransportRecord(f frame.Frame) (transport string, epoch uint32) {
	return frame.Text(f.Message(), "id"), uint32(frame.Number(f.Message(), "epoch"))
}
