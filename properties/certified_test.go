package properties

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

func TestDiscoveryBacksOffAndAClashIsReportedToBoth(t *testing.T) {
	o := play(t, "absent-listeners")
	const clash = "two live clients have one certified name"
	calls, minutes := o.Marks["ledger.discovery_calls"], uint64(o.History.End/time.Minute)
	o.want(calls > 0 && calls <= 8+2*minutes, "%d calls for 500 listeners in %d minutes", calls, minutes)
	o.want(len(o.logged("b", clash)) == 1 && len(o.logged("c", clash)) == 1, "each claimant is told once")
	o.want(len(datedNotes[history.Handled](o.History)) == 21, "each message goes to one of them")
}

func TestAFrozenClaimantIsReplaced(t *testing.T) {
	o := play(t, "frozen-claimant")
	handled := datedNotes[history.Handled](o.History)
	first := handled[slices.IndexFunc(handled, func(d dated[history.Handled]) bool { return d.note.Redelivered })]
	o.want(first.at > 5*time.Second && first.at < 5100*time.Millisecond, "the successor got its first message at %v", first.at)
}

func TestAFullDiskFailsSendsAndStillDelivers(t *testing.T) {
	o := play(t, "full-ledger-disk")
	refused := datedNotes[history.NotAccepted](o.History)
	for _, r := range refused {
		o.want(strings.Contains(r.note.Reason, `ledger "tool" has no space`) && r.at < 15100*time.Millisecond, "at %v: %v", r.at, r.note)
	}
	o.want(len(refused) > 100 && refused[len(refused)-1].at > 8*time.Second, "%d sends failed", len(refused))
	o.want(datedNotes[history.Handled](o.History)[0].at < 12*time.Second, "the backlog waited for space")
}

func TestAcceptedMessagesSurvivePowerCuts(t *testing.T) {
	o := play(t, "power-cuts")
	cuts := len(datedNotes[sim.Ambushed](o.History))
	o.want(cuts >= 10 && o.Marks["ledger.messages_compacted"] > 0, "%d cuts, and the marks %v", cuts, o.Marks)
	o.want(len(datedNotes[history.Accepted](o.History)) == 601, "every send is accepted in the end")
}

func TestTheCertifiedRulesCanBeBroken(t *testing.T) {
	sent := func(id int) history.Sent { return history.Sent{ID: id, Sender: "s", Subject: "A", Process: 1} }
	accepted := func(id int) history.Accepted {
		return history.Accepted{ID: id, Daemon: "d", Ledger: 9, Seqno: uint64(id + 1)}
	}
	handled := func(id, seqno int, again bool) history.Handled {
		return history.Handled{ID: id, Listener: "l", Sender: "s", Subject: "A", Ledger: 9, Seqno: uint64(seqno), Redelivered: again}
	}
	first, second := handled(0, 1, false), handled(1, 2, false)
	both := []any{first, second, history.Confirmed(first), history.Confirmed(second)}
	gone := history.GivenUp{Listener: "l", Sender: "s", Subject: "A", First: 3, Last: 3}
	limited := sent(2)
	limited.Limited = true
	const unexplained = "no queue explains the deliveries"
	for _, tc := range []struct {
		rules string
		notes []any
	}{
		{"", both},
		{"an accepted message is lost", both[:3]},
		{"out of order," + unexplained, append([]any{second, first}, both[2:]...)},
		{"a repeat is not marked," + unexplained, append(both[:4:4], first)},
		{"marked without cause", append(both[:4:4], handled(0, 1, true))},
		{"accepted twice", append(both[:4:4], handled(0, 3, false))},
		{"a number used twice", append(both[:4:4], sent(2), handled(2, 2, false))},
		{"damaged", append(both[:4:4], handled(-1, 3, false))},
		{"given up without cause", append(both[:4:4], sent(2), accepted(2), gone)},
		{"the sender was not told", append(both[:4:4], limited, accepted(2), gone)},
		{"refused without cause", append(both[:4:4], sent(2), history.NotAccepted{ID: 2})},
		{unexplained, append([]any{history.Confirmed(first)}, both...)},
	} {
		h := new(history.History)
		for _, what := range append([]any{
			history.Collecting{Listener: "l", Pattern: ">"}, history.Agreed{Sender: "s", Listener: "l", Pattern: "A", Process: 1},
			sent(0), sent(1), accepted(0), accepted(1),
		}, tc.notes...) {
			h.Notes = append(h.Notes, history.Note{What: what})
		}
		var f findings
		certifiedMessages(h, &f)
		ledgerModel(h, &f)
		var rules []string
		for _, v := range f {
			rules = append(rules, v.Rule)
		}
		if got := strings.Join(rules, ","); got != tc.rules {
			t.Errorf("%v breaks %q, want %q", tc.notes, got, tc.rules)
		}
	}
}

func playText(t *testing.T, text string) outcome {
	t.Helper()
	s, err := sim.Parse(t.Name(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	r := sim.Run(s, 1, checked())
	wantClean(t, t.Name(), r)
	return outcome{t, r}
}

func TestSkippingOldMessagesSparesThoseSentSinceTheListenerBegan(t *testing.T) {
	o := playText(t, `
duration: 20s
hosts: [{name: a}, {name: b}]
clients:
  - {name: tool, host: a, do: [certify: {subject: LOT, listeners: mes, count: 20, rate: 1}]}
  - {name: mes, host: b, at: 9500ms, do: [collect: {subject: LOT, skip-old: true}]}
faults:
  - kill: {daemon: b, at: 12500ms, for: 3s}
`)
	handled := datedNotes[history.Handled](o.History)
	o.want(len(handled) == 11 && handled[0].note.Seqno == 11, "it handled %v", handled)
}

func TestAVolatileLedgerIsDeletedWhenItsProgramStaysAway(t *testing.T) {
	o := playText(t, `
duration: 11m
hosts: [{name: a}]
clients:
  - {name: tool, host: a, for: 1s, do: [certify: {subject: LOT, absent: 1, volatile: true}]}
`)
	lines := o.logged("a", "deleted a ledger that was not durable, with a backlog")
	o.want(len(lines) == 1 && lines[0].At.Round(time.Second) == 10*time.Minute+time.Second, "the log has %v", lines)
}

func TestAFullLedgerNamesWhoHoldsItsBacklog(t *testing.T) {
	o := playText(t, `
duration: 40s
daemon: {max-ledger: 64KiB}
hosts: [{name: a}]
clients:
  - {name: tool, host: a, do: [certify: {subject: LOT, listeners: mes, count: 200, rate: 5}]}
  - {name: mes, host: a, at: 35s, do: [collect: {subject: LOT}]}
`)
	refused, accepted := datedNotes[history.NotAccepted](o.History), datedNotes[history.Accepted](o.History)
	warned := o.logged("a", "a ledger is half full")
	o.want(len(warned) == 1 && warned[0].Attrs["listener"] == "mes", "the warnings are %v", warned)
	o.want(len(refused) > 0 && strings.Contains(refused[0].note.Reason, `listener "mes"`), "the refusals are %v", refused)
	o.want(accepted[len(accepted)-1].at > refused[len(refused)-1].at, "sending never resumed")
}
