package group

import (
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/proto/packet"
)

var usual = Terms{Group: "MES.DISPATCH", Weight: 10, Goal: 2, Heartbeat: time.Second, Activation: 3 * time.Second, Strict: true}

func TestTheLongestReportFitsASignal(t *testing.T) {
	if size := len(Query(strings.Repeat("G", MaxName), 1).Encode()); size > packet.MaxSignal {
		t.Errorf("it has %d bytes, and a signal holds %d", size, packet.MaxSignal)
	}
}

func TestAJoinIsReadAsItWasWritten(t *testing.T) {
	pulse := Pulse{Stamp: 1 << 50, Weight: usual.Weight, Holds: 7, Spent: 6}
	body := EncodeJoin(1<<63+1, usual, pulse)
	if member, terms := ParseJoin(body); member != 1<<63+1 || terms != usual || ParsePulse(body) != pulse {
		t.Errorf("read member %d, %+v, %+v", member, terms, ParsePulse(body))
	}
}

func FuzzParseReport(f *testing.F) {
	f.Add(Query("G", 0).Encode())
	f.Add(Report{Terms: usual, Member: 5, Standing: Active, Version: 3, Age: time.Second}.Encode())
	f.Fuzz(func(t *testing.T, b []byte) {
		r, err := ParseReport(b)
		if err != nil || r.Age > MaxInterval {
			return
		}
		if again, err := ParseReport(r.Encode()); err != nil || again != r {
			t.Errorf("%+v became %+v, %v", r, again, err)
		}
	})
}
