package lease

import (
	"bytes"
	"testing"
	"time"
)

func FuzzNext(f *testing.F) {
	for _, record := range []any{
		&Status{ID: 1, Cluster: 2}, &Raft{Cluster: 2, Message: []byte("raft")}, &Verdict{Member: 3, Stamp: 4, Token: 5, Revoked: true},
		&Request{Role{7500, "G"}, Ask{Member: 3, Stamp: 4, Weight: 1, Goal: 1, Term: time.Second, Pace: time.Millisecond}},
	} {
		b := Append(nil, record)
		if read, _, err := Next(b); err != nil || !bytes.Equal(Append(nil, read), b) {
			f.Errorf("%+v was read as %+v, %v", record, read, err)
		}
		f.Add(b)
		f.Add(b[:len(b)-1])
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if record, rest, _ := Next(b); record != nil && len(Append(nil, record)) != len(b)-len(rest) {
			t.Errorf("%x was read as %+v, with %d bytes left", b, record, len(rest))
		}
	})
}
