package timeline

import (
	"encoding/json"
	"errors"
	"io"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

const ms = time.Millisecond

// story is a run in which the second of three messages goes missing. The text is
// put wherever a user's words can end up.
func story(text string) *sim.Result {
	forever, never := history.Span{To: history.Never}, history.Call{Made: history.Never, Done: history.Never}
	h := &history.History{
		Hosts: []history.Host{{Name: "feed", Addr: netip.MustParseAddr("10.1.0.1")}, {Name: text, Addr: netip.MustParseAddr("10.1.0.2")}},
		Daemons: []history.Daemon{
			{Span: history.Span{To: 50 * ms}, Killed: true, Memory: []history.Sample{{At: 10 * ms, Bytes: 100}, {At: 30 * ms, Bytes: 300}}},
			{Span: forever, Memory: []history.Sample{{At: 20 * ms, Bytes: 5}}, Log: []history.Line{{Message: text}}},
		},
		Conns: []history.Conn{{Span: forever, Client: "ticker"}, {
			Span: forever, Client: text, Host: 1, Daemon: 1,
			Interests:  []history.Interest{{Pattern: ">", Cancel: never}},
			Deliveries: []history.Delivery{{At: 11 * ms, Message: 0}, {At: 35 * ms, Message: 2}},
			Advisories: []history.Advisory{{At: 40 * ms, Name: history.SlowConsumer, Host: -1, Messages: 4}},
		}},
		Faults:  []history.Fault{{Span: history.Span{From: 15 * ms, To: history.Never}, Text: text, Hosts: []int{1}}},
		Packets: []history.Packet{{At: 21 * ms, Host: 1, Kind: "lost", Text: text}, {At: 22 * ms, Kind: "heartbeat"}},
		Calm:    60 * ms, Settled: 70 * ms, End: 100 * ms,
	}
	for _, at := range []time.Duration{10 * ms, 20 * ms, 30 * ms} {
		h.Messages = append(h.Messages, history.Message{Call: history.Call{Made: at, Done: at}, Subject: "A", Size: 8})
	}
	h.Messages = append(h.Messages, history.Message{Call: history.Call{Made: 80 * ms, Done: history.Never}, Probe: true})
	return &sim.Result{Seed: 7, Scenario: &sim.Scenario{About: text}, History: h, Violations: []history.Violation{{
		Checker: "Checker", Rule: "rule", At: 35 * ms, Host: 1, Text: text,
		Page: func() (string, error) { return "<p>the model</p>" + text, nil },
	}}}
}

func render(t *testing.T, r *sim.Result, name string) (string, drawing) {
	t.Helper()
	var html strings.Builder
	if err := Write(&html, r, name, name); err != nil {
		t.Fatal(err)
	}
	var d drawing
	if err := json.Unmarshal([]byte(regexp.MustCompile(`const run = (.*);`).FindStringSubmatch(html.String())[1]), &d); err != nil {
		t.Fatal(err)
	}
	return html.String(), d
}

func TestPageTellsTheStory(t *testing.T) {
	html, d := render(t, story("desk"), "site")
	for _, tc := range []struct {
		what      string
		got, want any
	}{
		{"the listener's rows", d.Lanes[1].Rows[:4], []row{
			{delivered, 2, []mark{{11 * ms, 0, 1, "desk got message 0 on A (8 bytes)"}, {35 * ms, 0, 1, "desk got message 2 on A (8 bytes)"}}},
			{missing, 1, []mark{{20 * ms, 0, 1, "desk never got message 1 on A (8 bytes)"}}},
			{advised, 1, []mark{{40 * ms, 0, 1, "desk was told CLIENT.SLOWCONSUMER (messages: 4)"}}},
			{dropped, 1, []mark{{21 * ms, 0, 1, "desk (0 bytes)"}}},
		}},
		{"a fault that never ends", d.Faults, []band{{From: 15 * ms, To: 100 * ms, Text: "desk", Hosts: []int{1}}}},
		{"the end of the traffic", d.Busy, 35 * ms},
		{"the violation", d.Flags, []flag{{35 * ms, 1, "Checker: rule: desk"}}},
		{"latency", d.Latency, []latencyPoint{{11 * ms, ms, ms}, {35 * ms, 5 * ms, 5 * ms}}},
		{"the memory of two daemons", d.Lanes[0].Memory, [][2]int64{{10e6, 100}, {20e6, 105}, {30e6, 305}, {50e6, 5}, {100e6, 0}}},
	} {
		if !reflect.DeepEqual(tc.got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.what, tc.got, tc.want)
		}
	}
	for _, want := range []string{"A promise was broken", "at 35ms on desk", `sandbox="allow-scripts" data-page="&lt;p&gt;the model`} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

const markup = `</script></title>"'><marquee onstart=x()><!--`

func TestUsersTextStaysText(t *testing.T) {
	html, d := render(t, story(markup), markup)
	if strings.Contains(html, "<marquee") || strings.Count(html, "</script>") != 1 || strings.Contains(html, "<!--") {
		t.Error("the text reached the page as markup")
	}
	if d.Lanes[1].Name != markup {
		t.Errorf("the name became %q", d.Lanes[1].Name)
	}
}

func TestPageRefersToNothingOutside(t *testing.T) {
	html, _ := render(t, story("desk"), "site")
	if found := regexp.MustCompile(`\b(src|href)=|url\(|@import`).FindString(html); found != "" {
		t.Errorf("the page has %q", found)
	}
}

func TestLargeRunMakesASmallPageThatCountsEverythingAndKeepsThePeaks(t *testing.T) {
	const n = 200_000
	r := story("desk")
	h := r.History
	h.End = n * ms
	for i := range time.Duration(n) {
		h.Conns[1].Deliveries = append(h.Conns[1].Deliveries, history.Delivery{At: 40*ms + i*1000, Message: 2})
		h.Daemons[1].Memory = append(h.Daemons[1].Memory, history.Sample{At: 60*ms + i*1000, Bytes: int(i % 1000)})
	}
	h.Daemons[1].Memory[n/2].Bytes = 1 << 30
	html, d := render(t, r, "site")
	counted := 0
	for _, m := range d.Lanes[1].Rows[0].Marks {
		counted += m.Count
	}
	if len(html) > 6<<20 || counted != n+2 {
		t.Errorf("a page of %d bytes counts %d deliveries", len(html), counted)
	}
	if !slices.ContainsFunc(d.Lanes[0].Memory, func(p [2]int64) bool { return p[1] == 1<<30 }) {
		t.Error("the peak of memory is gone")
	}
	if worst := d.Latency[len(d.Latency)-1][2]; worst != 10*ms+(n-1)*1000 {
		t.Errorf("the worst latency is %v", worst)
	}
}

func TestModelThatCannotBeDrawnIsAnError(t *testing.T) {
	r := story("desk")
	r.Violations[0].Page = func() (string, error) { return "", io.ErrShortWrite }
	if err := Write(io.Discard, r, "site", ""); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}
