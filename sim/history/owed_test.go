package history

import (
	"slices"
	"testing"
	"time"
)

func TestMatches(t *testing.T) {
	for _, tc := range []struct {
		pattern, subject string
		want             bool
	}{
		{"A.B", "A.B", true}, {"A.B", "A.C", false}, {"A.*", "A.B", true}, {"A.*", "A.B.C", false},
		{"A.>", "A", false}, {"A.>", "A.B.C", true}, {"*.B", "A.*", true}, {"A.B.C", "A.>", true},
		{">", "_INBOX.H.T.2", false}, {"_INBOX.H.T.>", "_INBOX.H.T.2", true}, {"_INBOX.H.T.>", "*.>", false},
	} {
		if got := Matches(tc.pattern, tc.subject); got != tc.want {
			t.Errorf("Matches(%q, %q) = %v, want %v", tc.pattern, tc.subject, got, tc.want)
		}
	}
}

// Messages 0 to 3 are sent at times 10 to 40, and message 2 arrives at 35.
func TestWhatIsOwed(t *testing.T) {
	never := Call{Made: Never, Done: Never}
	for _, tc := range []struct {
		name           string
		listen, cancel Call
		read           bool
		until          time.Duration
		want           []int
	}{
		{"all that the daemon read", Call{Made: 1, Done: 2}, never, true, Never, []int{3, 1, 0}},
		{"not what it may not have read", Call{Made: 1, Done: 2}, never, false, Never, []int{1, 0}},
		{"not what raced with the listen", Call{Made: 1, Done: 15}, never, true, Never, []int{3, 1}},
		{"gaps that showed before a cancel", Call{Made: 1, Done: 2}, Call{Made: 50, Done: 51}, true, Never, []int{1, 0}},
		{"not those that showed after it", Call{Made: 1, Done: 2}, Call{Made: 31, Done: 32}, true, Never, nil},
		{"not the tail of a connection that ended", Call{Made: 1, Done: 2}, never, true, 60, []int{1, 0}},
	} {
		h := &History{Settled: 100, Conns: []Conn{{}, {
			Span:       Span{To: tc.until},
			Interests:  []Interest{{"A.*", tc.listen, tc.cancel}},
			Deliveries: []Delivery{{35, 2}},
		}}}
		for at := time.Duration(10); at <= 40; at += 10 {
			m := Message{Call: Call{Made: at, Done: Never}, Subject: "A.B"}
			if tc.read {
				m.Done = at + 1
			}
			h.Messages = append(h.Messages, m)
		}
		var got []int
		for _, gap := range h.Accounts()[1].Missing {
			got = append(got, gap.Message)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: missing %v, want %v", tc.name, got, tc.want)
		}
	}
}
