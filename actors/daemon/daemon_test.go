package daemon_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/daemon"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

const illegal = "_RV.ERROR.SYSTEM.CLIENT.ILLEGAL_PUBLISH"

func TestWhoMayTakeALiveTransportID(t *testing.T) {
	secret := []byte("sixteen bytes...")
	ours := frame.Hello{Session: "7F000001." + frame.Token(secret), Secret: secret, Epoch: 2}
	theirs := frame.Hello{Session: "7F000001.AB", User: "mes"}
	for _, tc := range []struct {
		name          string
		holder, comer frame.Hello
		takes         bool
	}{
		{"with the secret", ours, frame.Hello{Session: ours.Session, Secret: secret, Epoch: 3}, true},
		{"with another secret", ours, frame.Hello{Session: ours.Session, Secret: []byte("guess"), Epoch: 3}, false},
		{"a connection that the client has left", ours, frame.Hello{Session: ours.Session, Secret: secret, Epoch: 1}, false},
		{"RV's client, as the same user", theirs, theirs, true},
		{"RV's client, as another", theirs, frame.Hello{Session: theirs.Session, User: "guest"}, false},
		{"the daemon's own", theirs, frame.Hello{Session: "7F000001.DAEMON"}, false},
		{"a wildcard", theirs, frame.Hello{Session: "7F000001.*"}, false},
	} {
		s := newSite(t, nil)
		holder, comer := s.connect(tc.holder), s.connect(tc.comer)
		if holder.closed != tc.takes || comer.closed == tc.takes {
			t.Errorf("%s: holder closed %v, newcomer closed %v", tc.name, holder.closed, comer.closed)
		}
	}
}

func TestWhereAPublishGoes(t *testing.T) {
	forged := rvmsg.NewBuilder(nil)
	forged.Field(rvmsg.Field{Name: []byte("sub"), Type: rvmsg.Subject, Data: subject.MustParse("A.B")})
	forged.String("mtype", "D")
	forged.U8(frame.ReservedPrefix+"_label", 1)
	for _, tc := range []struct {
		name           string
		policy         bus.WildcardPolicy
		frame          []byte
		heard, refused bool
	}{
		{"a wildcard reaches what it overlaps", bus.AllowWildcards, publish("*.B", 1), true, false},
		{"a leading one can be forbidden", bus.NoLeadingWildcard, publish("*.B", 1), false, true},
		{"which leaves the others", bus.NoLeadingWildcard, publish("A.*", 1), true, false},
		{"all can be forbidden", bus.NoWildcards, publish("A.*", 1), false, true},
		{"another's inbox is not heard", bus.AllowWildcards, publish("_INBOX.7F000001.C3.1", 1), false, false},
		{"a wildcard reaches no inbox", bus.AllowWildcards, publish("_INBOX.7F000001.A1.*", 1), false, true},
		{"the daemons' subjects are closed", bus.AllowWildcards, publish("_RVBUS.CM.X", 1), false, true},
		{"so are their envelope fields", bus.AllowWildcards, forged.Bytes(), false, true},
	} {
		s := newSite(t, func(c *daemon.Config) { c.Wildcards = tc.policy })
		sender, _ := s.client("B2"), s.client("C3")
		listener := s.client("A1", ">", "_INBOX.>", "_RVBUS.>")
		sender.say(tc.frame)
		heard, told := listener.subjects(), sender.subjects()
		if len(heard) > 0 != tc.heard || slices.Contains(told, illegal) != tc.refused || sender.closed {
			t.Errorf("%s: the listener heard %q, and the sender %q", tc.name, heard, told)
		}
	}
}

func TestAFloatingClientFollowsTheServiceAndNeverPinsIt(t *testing.T) {
	s := newSite(t, nil)
	tool := s.connect(frame.Hello{Session: "7F000001.A1", Extended: true, Floating: true})
	tool.say(frame.AppendInterest(nil, frame.Listen, subject.MustParse("A")))
	tool.got = nil
	s.connect(frame.Hello{Session: "7F000001.B2", Network: ";239.1.1.1"}).say(publish("A", 1))
	if got := tool.subjects(); !slices.Equal(got, []string{"A"}) {
		t.Errorf("after the move the floating client heard %q", got)
	}
	if same := s.connect(frame.Hello{Session: "7F000001.C3", Network: "eth0; 239.1.1.01;"}); same.closed {
		t.Error("another spelling of the same network was refused")
	}
	other := s.connect(frame.Hello{Session: "7F000001.D4", Network: ";239.1.1.2", Extended: true})
	if _, err := frame.ParseResponse(other.frames()[0]); err == nil || !strings.Contains(err.Error(), "239.1.1.1") {
		t.Errorf("a second network drew %v", err)
	}
}

func TestAPanicEndsOnlyTheClientThatCausedIt(t *testing.T) {
	s := newSite(t, nil)
	bad, good := s.client("A1"), s.client("B2", "A")
	bad.broken = true
	bad.say(frame.Append(nil, frame.Data, frame.Sync, "", frame.AppendPing(nil)))
	good.say(publish("A", 1))
	if got := good.subjects(); !bad.closed || len(got) != 1 || s.Counters()["daemon.panics"] != 1 {
		t.Errorf("closed %v, the other heard %q; log:\n%s", bad.closed, got, &s.log)
	}
}

func TestALaggardsMessagesExpireAndAreCounted(t *testing.T) {
	s := newSite(t, nil)
	sender, listener := s.client("A1"), s.client("B2", "OLD", "NEW")
	listener.frozen = true
	sender.say(bytes.Repeat(publish("OLD", 1), 3))
	s.wait(59 * time.Second)
	sender.say(publish("NEW", 1))
	s.wait(2 * time.Second)
	listener.thaw()
	got := listener.frames()
	if len(got) != 2 || frame.Number(got[0].Message(), "messages") != 3 || frame.Text(got[0].Message(), "reason") != "time limit" ||
		got[1].Subject.String() != "NEW" {
		t.Errorf("got %d frames, the first %v", len(got), got[0].Message())
	}
}

func TestTheOldestPartialFrameFinishesWhenMemoryIsFull(t *testing.T) {
	s := newSite(t, func(c *daemon.Config) { c.MaxMemory = 64 << 10 })
	first, second, listener := s.client("A1"), s.client("B2"), s.client("C3", "BIG")
	big := publish("BIG", 300<<10)
	first.say(big[:100<<10])
	if second.say(big[:100<<10]); second.asked || !first.asked {
		t.Fatalf("over the limit, the first is read: %v, and the second: %v", first.asked, second.asked)
	}
	first.say(big[100<<10:])
	s.wait(time.Minute / 10)
	second.say(big[100<<10:])
	if got := listener.subjects(); len(got) != 2 || s.Memory() != 0 {
		t.Errorf("heard %q, and %d bytes are held", got, s.Memory())
	}
}

func TestConnectionsPastTheLimitAreClosedUntilOneLeaves(t *testing.T) {
	s := newSite(t, func(c *daemon.Config) { c.MaxClients = 1 })
	idle, extra := &script{site: s}, &script{site: s}
	s.Adopt(idle)
	s.Adopt(extra)
	if s.wait(9 * time.Second); idle.closed || !extra.closed {
		t.Fatalf("closed: the first %v, the second %v", idle.closed, extra.closed)
	}
	if s.wait(2 * time.Second); !idle.closed || s.client("A1").closed {
		t.Error("a connection that never spoke still holds its place")
	}
}

func TestForwardingAllocatesNothingForEachMessage(t *testing.T) {
	const messages = 2000
	s := newSite(t, func(c *daemon.Config) { c.DefaultNetwork, c.RepairBuffer = ";239.1.1.1", 1<<20 })
	sender, listener := s.client("A1"), s.client("B2", "A.*")
	listener.deaf = true
	var batch []byte
	for i := range messages {
		batch = append(batch, publish(fmt.Sprint("A.", i), 64)...)
	}
	s.wait(time.Second)
	// What is left is the simulated network's, a few for each burst.
	if allocs := testing.AllocsPerRun(20, func() { sender.say(batch) }); allocs > messages/50 {
		t.Errorf("%v allocations for %d messages", allocs, messages)
	}
	if out := s.Counters()["clients.messages_out"]; out != 21*messages {
		t.Errorf("%d messages were forwarded", out)
	}
}

func listenToMany(c *script, count int) {
	var listens []byte
	for i := range count {
		listens = frame.AppendInterest(listens, frame.Listen, subject.MustParse(fmt.Sprint(strings.Repeat("ELEMENT.", 200), i)))
	}
	c.say(listens)
}

func TestSubscriptionsPastTheirLimitAreRefusedByName(t *testing.T) {
	s := newSite(t, func(c *daemon.Config) { c.MaxMemory = 1 << 20 })
	c := s.client("A1")
	listenToMany(c, 9500)
	refused := c.subjects()
	if len(refused) == 0 || len(refused) > 2000 || refused[0] != "_RV.ERROR.SYSTEM.CLIENT.NOMEMORY" || c.closed {
		t.Errorf("17 MB of listens drew %d advisories; closed %v", len(refused), c.closed)
	}
}

func TestLargeAnswersToQueriesArePaced(t *testing.T) {
	s := newSite(t, nil)
	listenToMany(s.client("A1"), 600)
	b := rvmsg.NewBuilder(nil)
	b.String("op", "get")
	b.String("what", "subscriptions")
	b.String("session", "7F000001.A1")
	asker := s.client("B2")
	asker.say(bytes.Repeat(frame.Append(nil, frame.Data, subject.MustParse("_INBOX.7F000001.DAEMON"), "_INBOX.7F000001.B2.1", b.Bytes()), 5))
	atOnce := len(asker.frames())
	if s.wait(time.Second); atOnce != 1 || len(asker.frames()) != 4 {
		t.Errorf("%d answers of a megabyte came at once", atOnce)
	}
}

func TestAClientIsWarnedThatItsInterfaceIsMissing(t *testing.T) {
	s := newSite(t, func(c *daemon.Config) { c.DefaultNetwork = "eth9;239.1.1.1" })
	if got := s.connect(frame.Hello{Session: "7F000001.A1"}).subjects(); !slices.Contains(got, "_RV.WARN.SYSTEM.NETWORK.DOWN") {
		t.Errorf("it was told %q", got)
	}
}

func TestABurstToManyInboxesAndAFloodToADeadOneLoseNothingElse(t *testing.T) {
	near := newSite(t, func(c *daemon.Config) { c.DefaultNetwork, c.RepairBuffer = ";239.1.1.1", 1<<20 })
	far := near.neighbour()
	var burst []byte
	var owners []*script
	for i := range 4200 {
		owners, burst = append(owners, far.client(fmt.Sprint("C", i))), append(burst, publish(fmt.Sprint("_INBOX.7F000001.C", i, ".1"), 1)...)
	}
	sender := near.client("A1")
	for range 3 {
		sender.say(publish("_INBOX.7F000001.DEAD.1", 1<<20))
		near.wait(3 * time.Second)
	}
	sender.say(burst)
	near.wait(time.Second)
	for i, owner := range owners {
		if got := owner.subjects(); len(got) != 1 || !strings.HasPrefix(got[0], "_INBOX.") {
			t.Fatalf("client %d got %q", i, got)
		}
	}
}
