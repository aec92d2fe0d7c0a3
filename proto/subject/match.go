package subject

import "bytes"

// Match reports whether a listener on pattern hears a message sent to s.
//
// If s has wildcards too, they match when some subject would fit both.
// Inboxes are private: only a pattern whose first element is _INBOX matches
// one, and a message sent to a wildcard never reaches such a pattern.
func Match(pattern, s Subject) bool {
	if inbox := s.IsInbox(); inbox != pattern.IsInbox() || inbox && s.Wild() {
		return false
	}
	want, i := pattern.next(1)
	got, j := s.next(1)
	for want != nil && got != nil {
		if string(want) == ">" || string(got) == ">" {
			return true
		}
		if string(want) != "*" && string(got) != "*" && !bytes.Equal(want, got) {
			return false
		}
		want, i = pattern.next(i)
		got, j = s.next(j)
	}
	return want == nil && got == nil && s.Len() > 0
}
