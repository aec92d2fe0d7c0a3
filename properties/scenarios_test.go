package properties

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

// outcome is a run of a built-in scenario that kept every promise. All its
// times are simulated, so they are the same on every machine.
type outcome struct {
	*testing.T
	*sim.Result
}

func recorded() sim.Options { return sim.Options{Checkers: Checkers(), Packets: true} }

func play(t *testing.T, name string) outcome {
	t.Helper()
	return playWith(t, name, checked())
}

func playWith(t *testing.T, name string, options sim.Options) outcome {
	t.Helper()
	t.Parallel()
	r := sim.Run(load(t, name).Scenario(1), 1, options)
	wantClean(t, name, r)
	return outcome{t, r}
}

func (o outcome) want(ok bool, format string, args ...any) {
	if !ok {
		o.Helper()
		o.Fatalf(format+"\n%v", append(args, o.Report)...)
	}
}

func (o outcome) wantNoLoss(delivered int) {
	o.Helper()
	o.want(o.Report.Lost == 0 && len(o.Report.Advisories) == 0 && o.Report.Delivered == delivered, "want %d delivered, and no loss", delivered)
}

// listener is what one client's last connection got.
type listener struct {
	*history.Conn
	missing []history.Gap
	// latencies are sorted.
	latencies []time.Duration
}

func (o outcome) client(name string) (l listener) {
	h := o.History
	for i, account := range h.Accounts() {
		if h.Conns[i].Client == name {
			l = listener{Conn: &h.Conns[i], missing: account.Missing}
		}
	}
	for _, d := range l.Deliveries {
		l.latencies = append(l.latencies, d.At-h.Messages[d.Message].Made)
	}
	slices.Sort(l.latencies)
	return l
}

func (l listener) slowest() time.Duration { return slices.Max(l.latencies) }

func (l listener) told(name string) bool {
	return slices.ContainsFunc(l.Advisories, func(a history.Advisory) bool { return a.Name == name })
}

// logged returns the lines of a host's daemons that hold the text.
func (o outcome) logged(host, text string) (lines []history.Line) {
	for _, d := range o.History.Daemons {
		for _, line := range d.Log {
			if o.History.Hosts[d.Host].Name == host && strings.Contains(line.Message, text) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func TestOneLossyDesktopStartsNoRepairStorm(t *testing.T) {
	o := playWith(t, "lossy-desktop", recorded())
	// Once it is known to be lossy, it gets a tenth of the new data and 250 packets a second.
	sent := map[string]int{}
	for _, p := range o.History.Packets {
		if p.At >= 3*s && p.At < 7*s {
			sent[p.Kind]++
		}
	}
	o.want(sent["repair"] > 0 && sent["repair"] <= sent["data"]/10+4*250+256, "in 4 s the packets were %v", sent)
	victim := o.client("victim")
	o.want(len(victim.missing) > 0 && victim.told(history.LostBroadcast), "the lossy host missed %d and was told %v", len(victim.missing), victim.Advisories)
	named := o.logged("feed", "laggard")
	o.want(len(named) == 1 && named[0].Attrs["host"] == o.History.Hosts[victim.Host].Addr.String(), "the sender named %v", named)
	for _, digit := range "123456789" {
		l := o.client("screen-" + string(digit))
		o.want(len(l.missing) == 0 && len(l.Advisories) == 0, "%s missed %d", l.Client, len(l.missing))
		for _, d := range l.Deliveries {
			// Fair pace has the sender wait for it, briefly, until it is named.
			sent, most := o.History.Messages[d.Message].Made, ms
			if sent < named[0].At {
				most = 20 * ms
			}
			o.want(d.At-sent < most, "%s waited %v for a message of %v", l.Client, d.At-sent, sent)
		}
	}
}

func TestAPacketThatAllMissIsRepairedOnce(t *testing.T) {
	o := play(t, "shared-loss")
	o.wantNoLoss(21 * 1001)
	feed := slices.MaxFunc(o.History.Streams, func(a, b history.Stream) int { return a.MissedByAll - b.MissedByAll })
	o.want(feed.MissedByAll == 50 && feed.RepairsForAll <= 55, "%d lost packets cost %d repairs", feed.MissedByAll, feed.RepairsForAll)
	o.want(o.client("books").slowest() < 200*time.Microsecond, "the other service waited %v", o.client("books").slowest())
}

func TestLossNeverStallsAFastStream(t *testing.T) {
	o := play(t, "fast-lossy-stream")
	o.wantNoLoss(3 * 3001)
	o.want(o.Report.Latency.Max < 100*ms, "the stream stalled")
}

func TestALoneLostMessageArrivesWithNoFurtherSend(t *testing.T) {
	o := play(t, "lone-message")
	o.wantNoLoss(8)
	for _, name := range []string{"mes", "alarm"} {
		c := o.client(name)
		for _, d := range c.Deliveries {
			m := o.History.Messages[d.Message]
			struck := !m.Probe && m.Subject != "LOT.GET"
			o.want(d.At-m.Made < 20*ms && struck == (d.At-m.Made > ms), "%s took %v", m.Subject, d.At-m.Made)
		}
	}
}

func TestLateJoinersStartAtThePresent(t *testing.T) {
	o := playWith(t, "late-joiner", recorded())
	o.want(o.Report.Lost == 0 && len(o.Report.Advisories) == 0, "there was loss, or word of it")
	for name, wantsBook := range map[string]bool{"first": true, "second": false} {
		c, book := o.client(name), false
		for _, d := range c.Deliveries {
			book = book || o.History.Messages[d.Message].Size > 1e6
		}
		first := o.History.Messages[c.Deliveries[0].Message].Made
		o.want(book == wantsBook && (first-c.From).Abs() < 100*ms, "%s came at %v, began at %v, and got the large message: %v", name, c.From, first, book)
	}
	// One that joins within a burst may ask for what was then in flight.
	inFlight := 0
	for _, p := range o.History.Packets {
		o.want(p.Kind != "repair" || p.At > 62*s, "the first to join asked for history")
		if p.Kind == "data" && p.At > 62010*ms && p.At <= 62020*ms {
			inFlight++
		}
	}
	o.want(o.Report.Traffic["repair"].Packets <= inFlight, "the second asked for more than the %d packets of the last 10 ms", inFlight)
}

func TestDeliveryResumesAfterAnyPause(t *testing.T) {
	o := play(t, "long-pauses")
	c := o.client("screen")
	o.want(len(c.missing) > 0 && c.told(history.LostBroadcast), "the long pause lost %d, and was reported as %v", len(c.missing), c.Advisories)
	for _, gap := range c.missing {
		at := o.History.Messages[gap.Message].Made
		o.want(at >= 35*s && at < 43*s, "a message of %v was lost, outside the receiver's long pause", at)
	}
	o.want(len(c.Deliveries)+len(c.missing) == o.Report.Sent, "some messages are not accounted for")
}

func TestAnOverloadedReceiverRecovers(t *testing.T) {
	o := play(t, "overloaded-receiver")
	c := o.client("screen")
	o.want(len(c.missing) > 10000 && c.told(history.LostBroadcast), "it missed %d", len(c.missing))
	o.want(o.History.Messages[c.missing[0].Message].Subject != "PRICE.CALM", "it missed messages at the low rate")
	for _, d := range o.History.Daemons {
		at, _ := slices.BinarySearchFunc(d.Memory, o.History.Settled+1, func(s history.Sample, t time.Duration) int { return int(s.At - t) })
		o.want(d.Memory[at-1].Bytes < 64<<10, "a daemon still held %d bytes", d.Memory[at-1].Bytes)
	}
}

func TestLargeMessagesAreWholeOrReported(t *testing.T) {
	o := play(t, "large-messages")
	c := o.client("archive")
	o.want(len(c.missing) > 0 && c.told(history.LostBroadcast), "it missed %d", len(c.missing))
	for _, gap := range c.missing {
		o.want(o.History.Messages[gap.Message].Made < 5020*ms, "message %d was sent after the cut, and lost", gap.Message)
	}
	huge := func(d history.Delivery) bool { return o.History.Messages[d.Message].Size >= 20e6 }
	o.want(slices.ContainsFunc(c.Deliveries, huge), "the message of 20 MB did not arrive")
}

func TestOrderHoldsAcrossTheWrap(t *testing.T) {
	o := play(t, "sequence-wrap")
	o.wantNoLoss(4 * 3001)
	o.want(o.Report.Traffic["data"].Packets > 2*1000 && o.Marks["segment.packets_duplicate"] > 0, "the counters did not wrap amid duplicates")
}

func TestGroupsThatShareAPortNeverMix(t *testing.T) {
	o := play(t, "shared-port")
	o.wantNoLoss((2*2 + 2) * 101)
	o.want(o.Marks["segment.packets_foreign"] >= 2 && o.Marks["segment.packets_from_tibco"] == 1, "foreign packets were not counted")
}

func TestAHostRecoversWhenMulticastReturns(t *testing.T) {
	o := play(t, "multicast-cut")
	o.wantNoLoss(781)
	for _, d := range o.client("screen").Deliveries {
		sent := o.History.Messages[d.Message].Made
		o.want(sent < 36*s || d.At-sent < ms, "a message of %v still took %v", sent, d.At-sent)
	}
}

func TestLargeMessagesNeedNoFragments(t *testing.T) {
	o := play(t, "small-mtu")
	o.wantNoLoss(4)
	data := o.Report.Traffic["data"]
	o.want(data.Bytes/data.Packets <= 1400-28 && o.Report.Traffic["repair"].Packets == 0, "packets did not fit")

	impossible := *o.Scenario
	impossible.Daemon.PacketSize = 1450
	r := sim.Run(&impossible, 1, sim.Options{})
	o.want(len(r.History.Conns) == 0 && slices.ContainsFunc(r.History.Notes, func(n history.Note) bool {
		return strings.Contains(n.What.(history.Refused).Reason, "1400")
	}), "a packet size over the MTU gave %v", r.History.Notes)
}

func TestABurstFitsTheDefaultSocketBuffer(t *testing.T) {
	o := play(t, "small-socket-buffer")
	o.wantNoLoss(21)
	joined := o.logged("store", "joined")
	o.want(len(joined) == 1 && joined[0].Attrs["udp_buffer"] == "212992", "the log has %v", joined)
	o.want(o.Report.RepairOverhead() < 0.05, "the burst was not paced")
}

func TestProgramsWorkWithoutMulticast(t *testing.T) {
	// Three servers hear each of the news and the requests, and answer the requests.
	play(t, "no-multicast").wantNoLoss(3 * 3 * 101)
}

func TestRepliesFollowAClientOrAreReported(t *testing.T) {
	o := play(t, "moving-client")
	c := o.client("asker")
	o.want(len(c.missing) > 0 && c.told(history.LostInbox), "it missed %d, and was told %v", len(c.missing), c.Advisories)
	o.want(len(c.Deliveries) > 20, "only %d replies followed it", len(c.Deliveries))
}

func TestAFloodToADeadInboxHarmsNoOther(t *testing.T) {
	o := play(t, "dead-inbox")
	c := o.client("operator")
	o.want(o.Marks["segment.inboxes_not_found"] > 0, "no flood was given up on")
	o.want(len(c.Deliveries) == 201 && len(c.Advisories) == 0 && c.slowest() < 5*ms, "the other client got %d, and was told %v", len(c.Deliveries), c.Advisories)
}

func TestAFullDaemonStallsNoOtherHost(t *testing.T) {
	o := play(t, "full-daemon")
	c := o.client("screen")
	o.want(o.Marks["clients.memory_waits"] > 0, "the daemon's memory never filled")
	o.want(len(c.Deliveries) == 7001 && c.slowest() < 1500*ms, "another host's listener got %d, and waited up to %v", len(c.Deliveries), c.slowest())
}

func TestTwoDaemonsShareAHost(t *testing.T) {
	o := play(t, "two-daemons")
	o.wantNoLoss(2 * 101)
	var refused []history.Refused
	for _, r := range history.Notes[history.Refused](o.History) {
		refused = append(refused, r)
	}
	o.want(len(refused) == 1 && refused[0].Client == "misfit" && strings.Contains(refused[0].Reason, "239.1.1.1"), "the refusals were %v", refused)
}

func TestAFrozenSubscriberCostsTheOthersOnePause(t *testing.T) {
	o := play(t, "frozen-subscriber")
	stalls := o.client("ticker").Stalls
	o.want(len(stalls) == 1 && stalls[0].To-stalls[0].From < 1500*ms, "the publisher paused %v", stalls)
	for _, digit := range "1234" {
		l := o.client("screen-" + string(digit))
		o.want(len(l.Deliveries) == 4001 && l.slowest() < 1500*ms, "%s got %d, and waited up to %v", l.Client, len(l.Deliveries), l.slowest())
	}
	frozen := o.client("screen-5")
	o.want(len(frozen.missing) > 0 && dropped(frozen.Conn) == len(frozen.missing), "it missed %d, and was told of %d", len(frozen.missing), dropped(frozen.Conn))
	o.want(o.Report.PeakMemory < 4<<20, "memory was not bounded")
}

func TestASlowSubscriberIsLeftBehindAfterASecond(t *testing.T) {
	o := play(t, "slow-subscriber")
	fast, slow := o.client("fast"), o.client("slow")
	done := fast.Deliveries[999].At
	o.want(len(fast.Deliveries) == 1001 && done > s && done < 2*s, "the fast one got %d, by %v", len(fast.Deliveries), done)
	o.want(len(slow.missing) > 0 && dropped(slow.Conn) == len(slow.missing), "the slow one missed %d, and was told of %d", len(slow.missing), dropped(slow.Conn))
}

func TestASubscriptionStormShutsNobodyOut(t *testing.T) {
	o := play(t, "subscription-storm")
	o.want(o.Report.Lost == 0 && o.Report.Advisories["RVD.DISCONNECTED"] == 10, "there was loss, or no storm")
	o.want(len(o.client("cache-1").Interests) > 2000, "a cache did not subscribe again")
	c := o.client("newcomer")
	o.want(c.From < 1045*ms && len(c.Deliveries) > 100 && c.slowest() < ms, "the newcomer came at %v and got %d", c.From, len(c.Deliveries))
	o.want(o.Report.PeakMemory < 8<<20, "memory was not bounded")
}
