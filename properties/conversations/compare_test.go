package conversations

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/properties/rawclient"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// tokens maps each token of the recording to the one that stands for it in
// this run, which is empty until the daemon has shown it.
type tokens map[string]string

func newTokens(vars map[string]string) tokens {
	t := tokens{}
	for name, recorded := range vars {
		t[recorded] = ""
		if strings.HasSuffix(name, ".token") && name != "daemon.token" {
			t[recorded] = recorded // a client's own choice
		}
	}
	return t
}

func (t tokens) replace(text string) string {
	for recorded, ours := range t {
		if ours != "" {
			text = strings.ReplaceAll(text, recorded, ours)
		}
	}
	return text
}

// learn takes a token from the place where the recording has an unknown one.
// Tokens must differ from each other, as they did.
func (t tokens) learn(want, got string) {
	for recorded, ours := range t {
		before, after, found := strings.Cut(want, recorded)
		token := strings.TrimSuffix(strings.TrimPrefix(got, before), after)
		if found && ours == "" && before+token+after == got && !slices.Contains(slices.Collect(maps.Values(t)), token) {
			t[recorded] = token
		}
	}
}

// rewrite puts this run's tokens into a frame that a client sent.
func (t tokens) rewrite(frame rvmsg.View) []byte {
	b := rvmsg.NewBuilder(nil)
	for f := range frame.Fields() {
		switch f.Type {
		case rvmsg.Msg:
			f.Data = t.rewrite(f.Data)
		case rvmsg.String:
			f.Data = []byte(t.replace(string(f.Data)))
		case rvmsg.Subject:
			f.Data = subject.MustParse(t.replace(subject.Subject(f.Data).String()))
		}
		b.Field(f)
	}
	return b.Bytes()
}

// line is one decoded field.
type line struct{ path, kind, value string }

func decode(prefix string, message rvmsg.View) []line {
	fields := slices.Collect(message.Fields())
	if prefix == "" {
		// An envelope's fields are found by name. The recorded daemon put a
		// publisher's in its own order, where ours forwards them untouched.
		slices.SortStableFunc(fields, func(a, b rvmsg.Field) int { return bytes.Compare(a.Name, b.Name) })
	}
	var lines []line
	for _, f := range fields {
		l := line{path: prefix + string(f.Name), kind: fmt.Sprintf("%v#%d", f.Type, f.ID)}
		switch f.Type {
		case rvmsg.Msg:
			lines = append(append(lines, l), decode(l.path+".", f.Data)...)
			continue
		case rvmsg.String:
			l.value = string(f.Text())
		case rvmsg.Subject:
			l.value = subject.Subject(f.Data).String()
		default:
			l.value = fmt.Sprintf("%x", f.Data)
		}
		lines = append(lines, l)
	}
	return lines
}

// leeway returns the part of a frame from the daemon that must be as recorded.
// For nearly every frame that is all of it: names, types, values, and the order
// within data.
func leeway(frame []byte) []line {
	lines := decode("", frame)
	switch sub := rawclient.Frame(frame).Subject(); {
	case sub == "RVD.INITREFUSED":
		// The numbers are the recorded daemon's own.
		return blank(lines, "error")
	case strings.HasPrefix(sub, "_RV.INFO.SYSTEM.HOST.STATUS."):
		// Besides the times and counters, ipport is the ephemeral TCP port.
		lines = blank(lines, "ver", "time", "up", "ms", "bs", "mr", "br", "ps", "pr", "ipport")
		// These are fields of TIBCO's status that the recorded daemon lacks.
		return slices.DeleteFunc(lines, func(l line) bool {
			return slices.Contains([]string{"data.rli", "data.irrs", "data.orrs", "data.cc"}, l.path)
		})
	}
	return lines
}

func blank(lines []line, names ...string) []line {
	for i, l := range lines {
		if slices.Contains(names, strings.TrimPrefix(l.path, "data.")) {
			lines[i].value = "(any)"
		}
	}
	return lines
}

// sortUnnamed orders the list in the answer to a query, whose order is free.
func sortUnnamed(lines []line) {
	unnamed := func(l line) bool { return l.path == "data." }
	if first := slices.IndexFunc(lines, unnamed); first >= 0 {
		end := first
		for end < len(lines) && unnamed(lines[end]) {
			end++
		}
		slices.SortFunc(lines[first:end], func(a, b line) int { return strings.Compare(a.value, b.value) })
	}
}

// difference is empty if the daemon's frame says what the recorded one did.
func (t tokens) difference(recorded, ours []byte, unordered bool) string {
	if _, err := rvmsg.Parse(ours); err != nil {
		return err.Error()
	}
	want, got := leeway(recorded), leeway(ours)
	for i := range want {
		if i < len(got) {
			t.learn(want[i].value, got[i].value)
		}
		want[i].value = t.replace(want[i].value)
	}
	if unordered {
		sortUnnamed(want)
		sortUnnamed(got)
	}
	if slices.Equal(want, got) {
		return ""
	}
	return fmt.Sprintf("\n got %v\nwant %v", got, want)
}

func TestComparisonAllowsOnlyNewTokens(t *testing.T) {
	advisory := func(id string, count func(*rvmsg.Builder)) []byte {
		b := rvmsg.NewBuilder(nil)
		b.Open("data")
		b.String("id", id)
		count(&b)
		b.Close()
		return b.Bytes()
	}
	one := func(b *rvmsg.Builder) { b.U32("refcnt", 1) }
	known := newTokens(map[string]string{"A.gob": "OLD"})
	for _, tc := range []struct {
		name string
		ours []byte
		same bool
	}{
		{"a token is learned", advisory("HOST.NEWER", one), true},
		{"and then holds", advisory("HOST.OTHER", one), false},
		{"a value counts", advisory("HOST.NEWER", func(b *rvmsg.Builder) { b.U32("refcnt", 2) }), false},
		{"a type counts", advisory("HOST.NEWER", func(b *rvmsg.Builder) { b.I32("refcnt", 1) }), false},
		{"a missing field counts", advisory("HOST.NEWER", func(*rvmsg.Builder) {}), false},
	} {
		if difference := known.difference(advisory("HOST.OLD", one), tc.ours, false); (difference == "") != tc.same {
			t.Errorf("%s: the difference is %q", tc.name, difference)
		}
	}
}
