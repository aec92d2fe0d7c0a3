package netsim_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/netsim"
)

func TestStreamIsWholeOnABadLink(t *testing.T) {
	for seed := range uint64(20) {
		s := newSite(t, seed)
		client, server := s.connect()
		s.lan.Link = netsim.Link{Latency: time.Millisecond, Jitter: time.Millisecond, Loss: 0.1, Reorder: 0.5, Corrupt: 0.5}
		s.PartialReads, server.Process().Machine().StreamBuffer = 0.9, 3000
		var wrote, read []byte
		s.Taps.Wrote = func(_ *netsim.Conn, p []byte) { wrote = append(wrote, p...) }
		s.Taps.Read = func(_ *netsim.Conn, p []byte) { read = append(read, p...) }
		want := pattern(400_000)
		client.say(want)
		s.pass(time.Hour)
		if !bytes.Equal(server.got, want) || !bytes.Equal(wrote, want) || !bytes.Equal(read, want) || server.reads < 400 {
			t.Fatalf("seed %d: %d bytes came in %d reads; the taps saw %d and %d", seed, len(server.got), server.reads, len(wrote), len(read))
		}
	}
}

func TestStreamKeepsToTheRate(t *testing.T) {
	s := newSite(t, 1)
	client, server := s.connect()
	s.lan.Link.Rate = 1_000_000
	began := s.Now()
	client.say(pattern(2_000_000))
	s.pass(time.Minute)
	s.near("the seconds that two megabytes took", (server.last - began).Seconds(), 2, 0.01)
}

func TestFrozenPeerFillsTheWindowAndIsNeverTimedOut(t *testing.T) {
	s := newSite(t, 1)
	client, server := s.connect()
	server.Process().Freeze()
	client.say(pattern(1 << 20))
	s.pass(time.Hour)
	if client.err != nil || len(server.got) != 0 || client.Unsent() != 256<<10 || len(client.pending) != 512<<10 {
		t.Errorf("error %v, %d read, %d unsent, %d refused", client.err, len(server.got), client.Unsent(), len(client.pending))
	}
	server.Process().Thaw()
	if s.pass(time.Second); !bytes.Equal(server.got, pattern(1<<20)) {
		t.Errorf("after the thaw %d bytes came", len(server.got))
	}
}

func TestSilenceEndsAConnectionAfterFifteenSeconds(t *testing.T) {
	for name, cut := range map[string]func(s *site, client *end, a, b *netsim.Machine) (heal func()){
		"black hole": func(_ *site, client *end, _, _ *netsim.Machine) func() { return client.BlackHole() },
		"partition":  func(s *site, _ *end, a, b *netsim.Machine) func() { return s.Partition(one(a), one(b)) },
		"one way":    func(s *site, _ *end, a, b *netsim.Machine) func() { return s.PartitionOneWay(one(a), one(b)) },
		"cable": func(_ *site, _ *end, _, b *netsim.Machine) func() {
			b.NICs()[0].SetUp(false)
			return func() { b.NICs()[0].SetUp(true) }
		},
		"address": func(_ *site, _ *end, _, b *netsim.Machine) func() {
			addr := b.Addr()
			b.NICs()[0].SetAddrs()
			return func() { b.NICs()[0].SetAddrs(addr) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			client, server := s.connect()
			a, b := client.Process().Machine(), server.Process().Machine()
			heal := cut(s, client, a, b)
			client.say([]byte("held"))
			if s.pass(14 * time.Second); len(server.got) > 0 {
				t.Error("bytes crossed the cut")
			}
			heal()
			if s.pass(time.Minute); string(server.got) != "held" || client.err != nil || server.err != nil {
				t.Fatalf("after a short cut: %q, %v, %v", server.got, client.err, server.err)
			}

			cut(s, client, a, b)
			began := s.Now()
			s.pass(time.Minute)
			for _, e := range []*end{client, server} {
				if !errors.Is(e.err, netsim.ErrTimeout) || e.last-began != 15*time.Second {
					t.Errorf("an idle end got %v after %v", e.err, e.last-began)
				}
			}
		})
	}
}

func TestHowThePeerLearnsOfAnEnd(t *testing.T) {
	reboot := func(server *end) {
		server.Process().Machine().Crash()
		server.Process().Machine().Boot()
	}
	for _, tc := range []struct {
		name        string
		act         func(s *site, client, server *end)
		got         string
		want        error
		least, most time.Duration
	}{
		{"kill", func(_ *site, _, server *end) { server.Process().Kill() }, "last", io.EOF, 0, time.Millisecond},
		{"kill with bytes unread", func(s *site, client, server *end) {
			server.Process().Freeze()
			client.say([]byte("unread"))
			s.After(time.Millisecond, server.Process().Kill)
		}, "last", netsim.ErrReset, 0, 2 * time.Millisecond},
		{"reset", func(_ *site, _, server *end) { server.Reset() }, "", netsim.ErrReset, 0, 0},
		{"crash", func(_ *site, _, server *end) { server.Process().Machine().Crash() }, "", netsim.ErrTimeout, 15 * time.Second, 15 * time.Second},
		{"reboot while idle", func(_ *site, _, server *end) { reboot(server) }, "", netsim.ErrReset, time.Millisecond, 5 * time.Second},
		{"reboot and a write", func(_ *site, client, server *end) {
			reboot(server)
			client.say([]byte("anyone?"))
		}, "", netsim.ErrReset, 0, time.Millisecond},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSite(t, 1)
			client, server := s.connect()
			began := s.Now()
			server.say([]byte("last"))
			tc.act(s, client, server)
			s.pass(time.Minute)
			if took := client.last - began; string(client.got) != tc.got || !errors.Is(client.err, tc.want) || took < tc.least || took > tc.most {
				t.Errorf("read %q, then %v after %v", client.got, client.err, took)
			}
			if client.say(pattern(1 << 20)); len(client.pending) > 0 {
				s.pass(time.Minute)
			}
			s.near("what the dead connection refused", float64(len(client.pending)), 0, 0)
		})
	}
}

func TestDialWaitsOutAShortPartitionOnly(t *testing.T) {
	for lasts, want := range map[time.Duration]error{5 * time.Second: nil, time.Minute: netsim.ErrTimeout} {
		s := newSite(t, 1)
		a, b := s.machine(), s.machine()
		s.After(lasts, s.PartitionOneWay(one(b), one(a)))
		client, _ := s.dial(a, b)
		if s.pass(time.Hour); !errors.Is(client.err, want) {
			t.Errorf("a partition of %v gave %v", lasts, client.err)
		}
		s.near("the seconds that the dial took", client.last.Seconds(), min(lasts.Seconds(), 15), 0.01)
	}
}

func TestTamperReplacesWhatTravels(t *testing.T) {
	s := newSite(t, 1)
	client, server := s.connect()
	s.Tamper = func(from *netsim.Conn, p []byte) []byte {
		if from == client.Conn {
			return bytes.ReplaceAll(p, []byte("two "), nil)
		}
		return p
	}
	client.say([]byte("one two three"))
	server.say([]byte("one two three"))
	if s.pass(time.Second); string(server.got) != "one three" || string(client.got) != "one two three" || len(client.pending) > 0 {
		t.Errorf("read %q and %q", server.got, client.got)
	}
}

func TestNextTakesBackTheBytes(t *testing.T) {
	s := newSite(t, 1)
	s.PartialReads = 0
	client, server := s.connect()
	var kept []byte
	s.Taps.Read = func(_ *netsim.Conn, p []byte) { kept = p }
	client.say([]byte("secret"))
	if s.pass(time.Second); string(server.got) != "secret" || len(kept) != 6 || string(kept) == "secret" {
		t.Errorf("read %q, which is now %q", server.got, kept)
	}
}

func TestDeadProcessGetsNothingAndFreesItsPorts(t *testing.T) {
	s := newSite(t, 1)
	from, m := s.station(), s.machine()
	old := s.stationOn(m)
	host, never := old.Host(), sinkFunc(func(e any) { t.Errorf("a dead process was posted %v", e) })
	_, err := host.Network.Listen("tcp", ":7500", never)
	s.must(err)
	host.Clock.NewAlarm(never, "ring").Set(host.Clock.Now().Add(time.Millisecond))
	host.Disk.Submit(&port.Job{}, never)
	host.Network.Dial("tcp", "localhost:7500", never, nil)
	host.Scheduler.NewLoop("loop").Enqueue(&task{never}, "message")
	old.Kill()

	next := s.stationOn(m)
	client, _ := s.dial(from.Machine(), m)
	from.count(group, 1)
	if old.Alive() || len(old.heard) != 0 || len(next.heard) != 1 || client.Conn == nil {
		t.Errorf("the old process heard %d and the new %d; the dial gave %v", len(old.heard), len(next.heard), client.err)
	}
}

func TestUnderAnyFaultsAStreamIsAPrefixAndNobodyIsLeftWaiting(t *testing.T) {
	data := pattern(1 << 16)
	rapid.Check(t, func(rt *rapid.T) {
		s := newSite(t, rapid.Uint64().Draw(rt, "seed"))
		client, server := s.connect()
		s.lan.Link.Latency, s.lan.Link.Loss = time.Millisecond, 0.05
		ends := []*end{client, server}
		said, closed := map[*end]int{}, map[*end]bool{}
		var heals []func()
		for range 12 {
			side := rapid.IntRange(0, 1).Draw(rt, "side")
			e, p := ends[side], ends[side].Process()
			m := p.Machine()
			m.StreamBuffer = 2000
			switch action := rapid.IntRange(0, 19).Draw(rt, "action"); action {
			case 10:
				e.Close()
				closed[e] = true
			case 11:
				p.Kill()
			case 12:
				m.Crash()
				heals = append(heals, m.Boot)
			case 13:
				heals = append(heals, e.BlackHole())
			case 14:
				heals = append(heals, s.PartitionOneWay(one(m), one(ends[1-side].Process().Machine())))
			case 15, 16:
				p.Freeze()
				heals = append(heals, p.Thaw)
			case 17, 18, 19:
				if len(heals) > 0 {
					heals[0]()
					heals = heals[1:]
				}
			default:
				e.say(data[said[e]:][:action*500])
				said[e] += action * 500
			}
			s.pass(rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Second, 10 * time.Second}).Draw(rt, "pause"))
		}
		for _, heal := range heals {
			heal()
		}
		s.pass(time.Hour)
		open := func(e *end) bool { return !closed[e] && e.Process().Alive() && e.err == nil }
		for side, e := range ends {
			far := ends[1-side]
			if !bytes.HasPrefix(data[:said[far]], e.got) || open(e) && (!open(far) || len(e.got) != said[far]) {
				rt.Fatalf("side %d read %d of %d bytes, then %v; the far end is open: %v", side, len(e.got), said[far], e.err, open(far))
			}
		}
	})
}
