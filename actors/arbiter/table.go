package arbiter

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rvbus/rvbus/proto/lease"
)

// maxLeases bounds the table, so that its snapshot fits a record.
const maxLeases = 10_000

var (
	be         = binary.BigEndian
	errDamaged = errors.New("it is damaged")
)

// holding is one lease. In the log, one without a token asks for a grant, and
// one with a token ends that lease.
type holding struct {
	lease.Role
	member, token uint64
	goal          int
	term          time.Duration
}

const holdingFixed = 29

func (h holding) append(dst []byte) []byte {
	dst = be.AppendUint64(be.AppendUint64(be.AppendUint64(dst, h.member), h.token), uint64(h.term))
	dst = be.AppendUint16(be.AppendUint16(dst, uint16(h.goal)), h.Service)
	return append(append(dst, byte(len(h.Group))), h.Group...)
}

func parseHolding(b []byte) (h holding, rest []byte, err error) {
	if len(b) < holdingFixed || len(b) < holdingFixed+int(b[holdingFixed-1]) {
		return h, nil, errDamaged
	}
	end := holdingFixed + int(b[holdingFixed-1])
	return holding{
		member: be.Uint64(b), token: be.Uint64(b[8:]), term: time.Duration(be.Uint64(b[16:])), goal: int(be.Uint16(b[24:])),
		Role: lease.Role{Service: be.Uint16(b[26:]), Group: string(b[holdingFixed:end])},
	}, b[end:], nil
}

// table is the state that the arbiters agree on.
type table struct {
	// last is the highest token so far. All roles share it, so that one whose
	// leases have ended takes no room, and its tokens still rise.
	last  uint64
	roles map[lease.Role][]holding
	size  int
}

func newTable() *table { return &table{roles: map[lease.Role][]holding{}} }

// admits says whether a lease can be granted. Where members disagree on the
// goal, the lowest holds.
func (t *table) admits(h holding) bool {
	holders := t.roles[h.Role]
	return t.size < maxLeases && len(holders) < h.goal &&
		!slices.ContainsFunc(holders, func(other holding) bool { return other.member == h.member || len(holders) >= other.goal })
}

// apply carries out an entry of the log, and returns the token if it was a grant.
func (t *table) apply(h holding) (granted uint64) {
	if h.token == 0 {
		if !t.admits(h) {
			return 0
		}
		t.last++
		h.token = t.last
		t.add(h)
		return h.token
	}
	before := t.roles[h.Role]
	after := slices.DeleteFunc(slices.Clone(before), func(other holding) bool { return other.token == h.token })
	if t.roles[h.Role], t.size = after, t.size-len(before)+len(after); len(after) == 0 {
		delete(t.roles, h.Role)
	}
	return 0
}

func (t *table) add(h holding) { t.roles[h.Role], t.size = append(t.roles[h.Role], h), t.size+1 }

func sortedRoles[V any](m map[lease.Role]V) []lease.Role {
	return slices.SortedFunc(maps.Keys(m), func(a, b lease.Role) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Group, b.Group))
	})
}

func (t *table) encode() []byte {
	b := be.AppendUint64(nil, t.last)
	for _, role := range sortedRoles(t.roles) {
		for _, h := range t.roles[role] {
			b = h.append(b)
		}
	}
	return b
}

func parseTable(b []byte) (*table, error) {
	if len(b) < 8 {
		return nil, errDamaged
	}
	t := newTable()
	for t.last, b = be.Uint64(b), b[8:]; len(b) > 0; {
		h, rest, err := parseHolding(b)
		if err != nil {
			return nil, err
		}
		t.add(h)
		b = rest
	}
	return t, nil
}
