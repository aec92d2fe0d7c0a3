package rv_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

func startDaemon(t testing.TB, cfg embedded.Config) *embedded.Daemon {
	t.Helper()
	d, err := embedded.Start(cfg)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// pair returns two transports of one new daemon.
func pair(t testing.TB, cfg embedded.Config) (a, b *rv.Transport) {
	at := rv.Config{Daemon: startDaemon(t, cfg).Address()}
	return dial(t, at), dial(t, at)
}

// hosts gives daemons names, so that one can return without its old port,
// which by then may be another test's.
type hosts struct{ daemons sync.Map }

func (h *hosts) start(t *testing.T, name string) (stop func()) {
	d := startDaemon(t, embedded.Config{})
	h.daemons.Store(name, strings.TrimPrefix(d.Address(), "tcp:"))
	return func() {
		h.daemons.Delete(name)
		check(t, d.Close())
	}
}

func (h *hosts) dial(ctx context.Context, network, name string) (net.Conn, error) {
	address, ok := h.daemons.Load(name)
	if !ok {
		return nil, errors.New("connection refused")
	}
	return new(net.Dialer).DialContext(ctx, network, fmt.Sprint(address))
}

func TestSendersKeepTheirOrderAndMessagesMayBeKept(t *testing.T) {
	sender, receiver := pair(t, embedded.Config{})
	got := collect(t, receiver, "SEQ.*")
	const senders, each = 4, 2000
	size := func(n int64) int { return int(n * n % 1500 * (1 + n%100/99*100)) }
	var wg sync.WaitGroup
	for s := range senders {
		wg.Go(func() {
			for n := range int64(each) {
				if err := sender.Send(fmt.Sprint("SEQ.", s), numbered{n, []byte(strings.Repeat(string(rune('a'+n%26)), size(n)))}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	check(t, sender.Close())

	var kept []*rv.Message
	for range senders * each {
		kept = append(kept, next(t, got))
	}
	counts := map[string]int64{}
	for _, m := range kept {
		var body numbered
		check(t, m.Decode(&body))
		if n := counts[m.Subject()]; body.N != n || string(body.Pad) != strings.Repeat(string(rune('a'+n%26)), size(n)) {
			t.Fatalf("%s: got %d with %d bytes in place of %d", m.Subject(), body.N, len(body.Pad), n)
		}
		counts[m.Subject()]++
	}
}

func TestOverlappingListenersEachGetTheirOwnCopy(t *testing.T) {
	sender, receiver := pair(t, embedded.Config{})
	q := newQueue(t, rv.QueueConfig{})
	calls := map[int]int{}
	var listeners []*rv.Listener
	for i, pattern := range []string{">", "A.*", "A.B", "A.B", "A.C"} {
		l, err := q.Listen(receiver, pattern, func(m *rv.Message) {
			if m.Subject() == "A.B" {
				calls[i]++
				if check(t, m.Add("seen", i)); m.Len() != 3 {
					t.Errorf("listener %d has %v", i, m)
				}
			}
		})
		check(t, err)
		listeners = append(listeners, l)
	}
	end := collect(t, receiver, "END")
	for _, size := range []int{1, 200 << 10} {
		check(t, sender.Send("A.B", numbered{1, make([]byte, size)}))
		check(t, sender.Send("END", nil))
		end.want(t, "END")
		dispatchAll(q)
		listeners[2].Close()
		check(t, receiver.Flush(bounded(t)))
	}
	if got := fmt.Sprint(calls); got != "map[0:2 1:2 2:1 3:2]" {
		t.Errorf("calls by listener: %s", got)
	}
}

func TestRequestsGetTheirOwnReplies(t *testing.T) {
	asker, server := pair(t, embedded.Config{})
	listen(t, server, "ECHO", func(m *rv.Message) { _ = server.Reply(m, m) })
	var wg sync.WaitGroup
	for n := range int64(200) {
		wg.Go(func() {
			reply, err := asker.Request(bounded(t), "ECHO", numbered{N: n})
			if err != nil || number(reply, "n") != n || reply.ReplySubject() != "" {
				t.Errorf("request %d: %v, %v", n, reply, err)
			}
		})
	}
	wg.Wait()

	ctx, cancel := context.WithCancel(t.Context())
	listen(t, server, "IGNORE", func(*rv.Message) { cancel() })
	_, err := asker.Request(ctx, "IGNORE", nil)
	wantError(t, err, context.Canceled)
	wantError(t, server.Reply(new(rv.Message), nil), rv.ErrNoReplySubject)
}

func TestListenersAndInboxesComeBack(t *testing.T) {
	for name, after := range map[string]string{"when the daemon restarts": "one:1", "at the next daemon of the list": "two:1"} {
		t.Run(name, func(t *testing.T) {
			var h hosts
			stop := h.start(t, "one:1")
			bus := dial(t, rv.Config{Daemon: "absent:1, one:1, two:1", Dial: h.dial})
			inbox, before := bus.Inbox(), bus.Status()
			public, private, advisories := collect(t, bus, "A.>"), collect(t, bus, inbox), collect(t, bus, "_RV.*.SYSTEM.RVD.*")

			stop()
			advisories.want(t, disconnected)
			meanwhile := newTray()
			_, err := bus.Listen("B", meanwhile.put)
			check(t, err)
			if bus.Status().Connected {
				t.Error("connected with no daemon")
			}
			h.start(t, after)
			advisories.want(t, connected)
			check(t, bus.Flush(bounded(t)))
			if now := bus.Status(); before.Daemon != "one:1" || now.Daemon != after || now.ID != before.ID || !now.Connected || !now.Local {
				t.Errorf("was %+v, is %+v", before, now)
			}

			other := dial(t, rv.Config{Daemon: after, Dial: h.dial})
			for subj, got := range map[string]tray{"A.B": public, inbox: private, "B": meanwhile} {
				check(t, other.Send(subj, nil))
				got.want(t, subj)
			}
		})
	}
}

func TestMessageLimit(t *testing.T) {
	const limit = 1 << 20
	sender, receiver := pair(t, embedded.Config{MaxMessage: limit})
	got := collect(t, receiver, "SIZE.*")
	check(t, sender.Send("SIZE.UNDER", sized(limit-1)))
	check(t, sender.Send("SIZE.AT", sized(limit)))
	err := sender.Send("SIZE.OVER", sized(limit+1))
	if wantError(t, err, rv.ErrTooLarge); !strings.Contains(err.Error(), "1048576") {
		t.Errorf("%q does not name the limit", err)
	}
	check(t, sender.Send("SIZE.SMALL", nil))
	if m := got.want(t, "SIZE.UNDER", "SIZE.AT"); len(m.View()) != limit {
		t.Errorf("%d bytes arrived", len(m.View()))
	}
	got.want(t, "SIZE.SMALL")
	check(t, sender.Flush(bounded(t)))
}

func TestMessageLargerThanTheBacklogArrives(t *testing.T) {
	at := startDaemon(t, embedded.Config{}).Address()
	got := collect(t, dial(t, rv.Config{Daemon: at, MaxBacklog: 1000}), "BIG")
	sender := dial(t, rv.Config{Daemon: at})
	check(t, sender.Send("BIG", sized(20<<20)))
	if m := got.want(t, "BIG"); len(m.View()) != 20<<20 {
		t.Errorf("%d bytes arrived", len(m.View()))
	}
}

func TestBadCallsFailAndHarmNothing(t *testing.T) {
	bus, _ := pair(t, embedded.Config{})
	got := collect(t, bus, "A")
	var badReply rv.Message
	badReply.SetReplySubject("A..B")
	for _, subj := range []string{"", "A..B", "A.>.B", "A\x00", strings.Repeat("x", 254)} {
		wantError(t, bus.Send(subj, nil), subject.ErrInvalid)
		_, err := bus.Listen(subj, got.put)
		wantError(t, err, subject.ErrInvalid)
	}
	wantError(t, bus.Send("A", &badReply), subject.ErrInvalid)
	wantError(t, bus.Send("A", "text"), rvmsg.ErrInvalid)
	wantError(t, bus.Send("A", sized(50)[:40]), rvmsg.ErrMalformed)
	if _, err := bus.Listen("A", nil); err == nil || bus.Send("_RVB.SYNC", nil) == nil {
		t.Error("a nil callback or a reserved subject was accepted")
	}
	check(t, bus.Send("A", numbered{N: 7}))
	if m := got.want(t, "A"); number(m, "n") != 7 {
		t.Errorf("got %v", m)
	}
}

func TestDialSaysWhatIsWrong(t *testing.T) {
	at := startDaemon(t, embedded.Config{}).Address()
	for want, cfg := range map[string]rv.Config{
		"99999":   {Daemon: at, Service: "99999"},
		"klingon": {Daemon: at, Encoding: "klingon"},
		"70000":   {Daemon: "tcp:70000"},
		"NUL":     {Daemon: at, Description: "a\x00"},
	} {
		_, err := rv.Dial(bounded(t), cfg)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, rv.ErrRefused) != (cfg.Service != "") {
			t.Errorf("%+v gave %v", cfg, err)
		}
	}
}

func TestSiteEncodings(t *testing.T) {
	at := startDaemon(t, embedded.Config{}).Address()
	raw := collect(t, dial(t, rv.Config{Daemon: at}), "SITE.*")
	for _, site := range siteTexts {
		bus := dial(t, rv.Config{Daemon: at, Encoding: strings.Fields(site.names)[0]})
		got := collect(t, bus, "SITE."+site.text)
		var inner, built rv.Message
		check(t, errors.Join(inner.Add(site.text, site.text), built.Add("inner", &inner), built.Add("list", []string{site.text})))
		built.SetReplySubject(site.text)
		list := []string{site.text}
		want, err := rvmsg.Marshal(map[string]any{"inner": map[string]string{site.bytes: site.bytes}, "list": []string{site.bytes}}, nil)
		check(t, err)

		for i, body := range []any{&built, map[string]any{"inner": &inner, "list": list}, want} {
			check(t, bus.Send("SITE."+site.text, body))
			if m := raw.want(t, "SITE."+site.bytes); string(m.View()) != string(want) || i == 0 && m.ReplySubject() != site.bytes {
				t.Errorf("%s: body %d went as %q, reply %q; want %q", site.names, i, m.View(), m.ReplySubject(), want)
			}
			m := got.want(t, "SITE."+site.text).Clone()
			var decoded struct {
				Inner map[string]string `rv:"inner"`
			}
			if check(t, m.Decode(&decoded)); decoded.Inner[site.text] != site.text || i == 0 && m.ReplySubject() != site.text {
				t.Errorf("%s: read %v, reply %q", site.names, m, m.ReplySubject())
			}
		}
		if bus.Send("SITE.😀", nil) == nil || bus.Send("SITE.A", map[string]string{"a": "😀"}) == nil {
			t.Errorf("%s took a character that it lacks", site.names)
		}
		check(t, bus.Close())
	}
}

func TestBytesThatAreNoTextAreForwardedAndAnsweredUnchanged(t *testing.T) {
	at := startDaemon(t, embedded.Config{}).Address()
	plain, korean := dial(t, rv.Config{Daemon: at}), dial(t, rv.Config{Daemon: at, Encoding: "MS949"})
	listen(t, korean, "IN", func(m *rv.Message) { _ = korean.Reply(m, m) })
	got := collect(t, plain, "\xff\xfe")
	var m rv.Message
	check(t, m.Add("\xff", "\x80\xff"))
	m.SetReplySubject("\xff\xfe")
	check(t, plain.Send("IN", &m))
	if back := got.want(t, "\xff\xfe"); string(back.View()) != string(m.View()) {
		t.Errorf("%q came back as %q", m.View(), back.View())
	}
}

type logLines chan string

func (l logLines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestPanicsAndUnheardAdvisoriesAreLogged(t *testing.T) {
	lines, usual := make(logLines, 100), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(lines, nil)))
	defer slog.SetDefault(usual)

	var h hosts
	stop := h.start(t, "one:1")
	bus, got := dial(t, rv.Config{Daemon: "one:1", Dial: h.dial}), newTray()
	listen(t, bus, "A.*", func(m *rv.Message) {
		switch got.put(m); m.Subject() {
		case "A.PANIC":
			panic("boom")
		case "A.EXIT":
			runtime.Goexit()
		}
	})
	subjects := []string{"A.PANIC", "A.EXIT", "A.NEXT"}
	for _, subj := range subjects {
		check(t, bus.Send(subj, nil))
	}
	got.want(t, subjects...)
	if line := next(t, lines); !strings.Contains(line, "boom") || !strings.Contains(line, "daemon_test.go") {
		t.Errorf("logged %s", line)
	}
	stop()
	if line := next(t, lines); !strings.Contains(line, "WARN") || !strings.Contains(line, disconnected) {
		t.Errorf("logged %s", line)
	}
}

// Each hop fills every buffer on the way to the next, and the relay's callback
// sends on the connection that it is holding up.
func TestRelayThroughOneTransportLosesNothing(t *testing.T) {
	at := rv.Config{Daemon: startDaemon(t, embedded.Config{Pacing: "slowest"}).Address()}
	sender, relay := dial(t, at), dial(t, at)
	const count = 2000
	got := make(chan int64, count)
	listen(t, relay, "HOP.1", func(m *rv.Message) { _ = relay.Send("HOP.2", m) })
	listen(t, relay, "HOP.2", func(m *rv.Message) { got <- number(m, "n") })
	pad := make([]byte, 16<<10)
	for n := range int64(count) {
		check(t, sender.Send("HOP.1", numbered{n, pad}))
	}
	for want := range int64(count) {
		if n := next(t, got); n != want {
			t.Fatalf("got %d in place of %d", n, want)
		}
	}
}
