package lease

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/rvbus/rvbus/proto/group"
)

// Opening is the first bytes of a connection: a magic, and the version.
const Opening = "RVBUSAL\x01"

// MaxRecord leaves room for a snapshot of the most leases that arbiters keep.
const MaxRecord = 4 << 20

// ErrMalformed ends a connection.
var ErrMalformed = errors.New("malformed record")

// CheckOpening says why these first bytes are not Opening.
func CheckOpening(b []byte) error {
	const last = len(Opening) - 1
	if string(b[:last]) != Opening[:last] {
		return fmt.Errorf("not an arbiter's connection: it began with %q", b[:len(Opening)])
	}
	if b[last] != Opening[last] {
		return fmt.Errorf("it speaks version %d of the arbiters' protocol, and this daemon version %d", b[last], Opening[last])
	}
	return nil
}

// Status is what an arbiter tells all who connect to it, often enough to show
// that it is there.
type Status struct {
	// ID is drawn once for each data folder. Cluster is 0 until it has one's log.
	ID, Cluster uint64
}

// Raft is a message of the consensus, which is not looked into here.
type Raft struct {
	Cluster uint64
	Message []byte
}

// Role is what leases are granted on.
type Role struct {
	Service uint16
	Group   string
}

// Request is a strict member's heartbeat.
type Request struct {
	Role
	Ask
}

// Ask is the part of a Request that has a fixed size.
type Ask struct {
	Member uint64
	// Stamp and Spent are those of the member's group.Pulse.
	Stamp, Spent uint64
	Weight, Goal uint16
	// Term is the length of a lease, and Pace the time between requests.
	Term, Pace time.Duration
	// Withdrawn says that the member wants no lease from now on. It does not
	// say that the member has stopped acting on the one that it has.
	Withdrawn bool
}

// Verdict is the leader's answer to a Request.
type Verdict struct {
	Member, Stamp uint64
	// Token is that of the member's lease, or 0 if it is to stand by.
	Token uint64
	// Revoked asks for the lease back. Otherwise it runs for a term from Stamp.
	Revoked bool
}

const (
	kindStatus byte = iota + 1
	kindRaft
	kindRequest
	kindVerdict
)

var be = binary.BigEndian

// Append writes a *Status, *Raft, *Request or *Verdict.
func Append(dst []byte, record any) []byte {
	start := len(dst)
	dst = be.AppendUint32(dst, 0)
	switch r := record.(type) {
	case *Status:
		dst = fixed(append(dst, kindStatus), r)
	case *Raft:
		dst = append(be.AppendUint64(append(dst, kindRaft), r.Cluster), r.Message...)
	case *Request:
		dst = append(be.AppendUint16(fixed(append(dst, kindRequest), &r.Ask), r.Service), r.Group...)
	case *Verdict:
		dst = fixed(append(dst, kindVerdict), r)
	default:
		panic(fmt.Sprintf("lease: %T is not a record", record))
	}
	be.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func fixed(dst []byte, value any) []byte {
	dst, _ = binary.Append(dst, be, value) // every field has a fixed size
	return dst
}

// Next reads one record, which may point into b. It returns nil while that is incomplete.
func Next(b []byte) (record any, rest []byte, err error) {
	if len(b) < 4 {
		return nil, b, nil
	}
	size := int(be.Uint32(b))
	if size == 0 || size > MaxRecord {
		return nil, nil, fmt.Errorf("%w: a length of %d", ErrMalformed, size)
	}
	if len(b)-4 < size {
		return nil, b, nil
	}
	if record = parse(b[4], b[5:4+size]); record == nil {
		return nil, nil, fmt.Errorf("%w of kind %d", ErrMalformed, b[4])
	}
	return record, b[4+size:], nil
}

func parse(kind byte, body []byte) any {
	switch kind {
	case kindStatus:
		return whole(body, new(Status))
	case kindVerdict:
		return whole(body, new(Verdict))
	case kindRaft:
		if len(body) >= 8 {
			return &Raft{Cluster: be.Uint64(body), Message: body[8:]}
		}
	case kindRequest:
		r := new(Request)
		n, err := binary.Decode(body, be, &r.Ask)
		if err != nil || len(body) < n+2 {
			return nil
		}
		r.Role = Role{be.Uint16(body[n:]), string(body[n+2:])}
		if len(r.Group) <= group.MaxName && r.Goal > 0 && r.Pace > 0 && r.Pace < r.Term && r.Term <= group.MaxInterval {
			return r
		}
	}
	return nil
}

func whole(body []byte, record any) any {
	if n, err := binary.Decode(body, be, record); err != nil || n != len(body) {
		return nil
	}
	return record
}
