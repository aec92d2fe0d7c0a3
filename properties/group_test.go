package properties

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

// told returns when a member was told one thing, and the tokens that came with it.
func (o outcome) told(client, what string) (times []time.Duration, tokens []uint64) {
	for n, e := range history.Notes[history.GroupEvent](o.History) {
		if e.Client == client && e.What == what {
			times, tokens = append(times, n.At), append(tokens, e.Token)
		}
	}
	return times, tokens
}

// mostActive is the most members that a group ever had active at once.
func (o outcome) mostActive(name string) (most int) {
	groups, _ := groupsOf(o.History)
	for _, events := range groups {
		for _, e := range events {
			if strings.HasPrefix(e.Group, name+" ") {
				most = max(most, len(rosterAt(events, e.At).active))
			}
		}
	}
	return most
}

func TestAPartitionDoublesAnOrdinaryRoleAndNotAStrictOne(t *testing.T) {
	o := play(t, "split-brain")
	o.want(o.mostActive("ORDINARY") == 2, "the ordinary group had at most %d active", o.mostActive("ORDINARY"))
	o.want(o.mostActive("STRICT") == 1, "the strict group had %d active", o.mostActive("STRICT"))
	_, primary := o.told("strict-primary", history.Activate)
	_, standby := o.told("strict-standby", history.Activate)
	o.want(slices.Equal(primary, []uint64{1, 3}) && slices.Equal(standby, []uint64{2}), "the tokens were %v and %v", primary, standby)
	o.want(o.Report.Advisories["NO_QUORUM.STRICT"] == 1, "the minority was not told why it stood down")
}

func TestLossAndLoadCauseNoTakeoverAndADoubledRoleIsReported(t *testing.T) {
	o := play(t, "lost-heartbeats")
	var stalled time.Duration
	for _, s := range o.client("feed").Stalls {
		stalled += s.To - s.From
	}
	o.want(stalled > 20*time.Second, "the publisher was held back for only %v, so its link was not full", stalled)
	activated, _ := o.told("standby", history.Activate)
	deactivated, _ := o.told("standby", history.Deactivate)
	o.want(len(activated) == 1 && activated[0] > 50*time.Second, "the standby was activated at %v", activated)
	o.want(len(deactivated) == 1 && deactivated[0] > 55*time.Second, "the standby was deactivated at %v", deactivated)
	interrupted, _ := o.told("primary", history.Deactivate)
	o.want(len(interrupted) == 0, "the primary was deactivated at %v", interrupted)
	o.want(o.Report.Advisories["TOO_MANY_ACTIVE.DESK"] > 0, "the double activation was not reported")
}

func TestSteppingTheWallClockMovesNoRole(t *testing.T) {
	o := play(t, "groups-stepped-clocks")
	for _, group := range []string{"ordinary", "strict"} {
		primary, _ := o.told(group+"-primary", history.Activate)
		ended, _ := o.told(group+"-primary", history.Deactivate)
		standby, _ := o.told(group+"-standby", history.Activate)
		o.want(len(primary) == 1 && len(ended)+len(standby) == 0, "%s: activated at %v, deactivated at %v, replaced at %v", group, primary, ended, standby)
	}
	o.want(o.Marks["arbiter.elections_won"] == 1, "the arbiters had %d leaders", o.Marks["arbiter.elections_won"])
}

func TestALeaseOutlastsEveryArbiterThatGrantedIt(t *testing.T) {
	t.Parallel()
	sim.Sweep(t.Context(), load(t, "arbiters-in-turn"), 1, 5, checked(), func(r *sim.Result) {
		wantClean(t, "arbiters-in-turn", r)
		o := outcome{t, r}
		activated, _ := o.told("holder", history.Activate)
		deactivated, _ := o.told("holder", history.Deactivate)
		if len(activated) != 1 || len(deactivated) != 0 || r.Marks["arbiter.snapshots_received"] < 5 {
			t.Errorf("seed %d: activated at %v and deactivated at %v, with %d snapshots", r.Seed, activated, deactivated, r.Marks["arbiter.snapshots_received"])
		}
	})
}

func TestALeaderThatIsCutOffRenewsNothing(t *testing.T) {
	o := play(t, "arbiters-cut-off")
	o.want(o.Marks["arbiter.elections_won"] > 1 && o.Marks["arbiter.leases_expired"] > 1, "no leader or no holder was cut off: %v", o.Marks)
}

func TestSeededGroupsKeepTheirPromisesAndRepeat(t *testing.T) {
	t.Parallel()
	src := load(t, "groups")
	first := sim.Sweep(t.Context(), src, 1, 12, checked(), func(r *sim.Result) { wantClean(t, "groups", r) })
	if again := sim.Sweep(t.Context(), src, 1, 12, sim.Options{}, nil); again.Trace != first.Trace || first.Marks["arbiter.elections_won"] == 0 {
		t.Errorf("traces %x and %x, with %d elections", first.Trace, again.Trace, first.Marks["arbiter.elections_won"])
	}
}

func TestGroupCheckers(t *testing.T) {
	type step struct {
		seconds      float64
		client, what string
		token        uint64
	}
	const on, off, stops, departs = history.Activate, history.Deactivate, history.Stops, history.Departs
	for _, tc := range []struct {
		name   string
		strict bool
		steps  []step
		want   string
	}{
		{"the heavier is active", false, []step{{1, "heavy", on, 1}}, ""},
		{"nobody is", false, nil, "Group: wrong members active"},
		{"the lighter is", false, []step{{1, "light", on, 1}}, "Group: wrong members active"},
		{"activated twice", false, []step{{1, "heavy", on, 1}, {2, "heavy", on, 1}}, "Group: actions out of turn"},
		{"a takeover with no cause", false, []step{{1, "heavy", on, 1}, {20, "light", on, 1}}, "Group: false takeover"},
		{"a prompt replacement", false, []step{{1, "heavy", on, 1}, {20, "heavy", stops, 1}, {20, "heavy", departs, 0}, {20.01, "light", on, 1}}, ""},
		{"a late one", false, []step{{1, "heavy", on, 1}, {20, "heavy", stops, 1}, {20, "heavy", departs, 0}, {21, "light", on, 1}}, "Group: not replaced at once"},
		{"an overlap", false, []step{{1, "heavy", on, 1}, {20, "light", history.Reweighs, 0}, {21, "light", on, 1}, {22, "light", off, 1}, {22, "light", stops, 1}}, "Group: handover overlaps"},
		{"a monitor that sees none", false, []step{{1, "heavy", on, 1}, {2, "monitor", history.Counts, 0}}, "Group: monitor miscounts"},
		{"rising tokens", true, []step{{1, "light", on, 1}, {2, "light", off, 1}, {2, "light", stops, 1}, {3, "heavy", on, 2}}, ""},
		{"a token again", true, []step{{1, "light", on, 1}, {2, "light", off, 1}, {2, "light", stops, 1}, {3, "heavy", on, 1}}, "Lease: no order explains the tokens"},
		{"two leases", true, []step{{1, "light", on, 1}, {2, "heavy", on, 2}, {3, "light", off, 1}, {3, "light", stops, 1}}, "Lease: more leases than the goal"},
	} {
		h := &history.History{
			Settled: time.Minute, Daemons: []history.Daemon{{}},
			Conns: []history.Conn{{Client: "monitor", Span: history.Span{To: history.Never}}},
		}
		for _, s := range append([]step{{0, "light", history.Joins, 0}, {0, "heavy", history.Joins, 0}}, tc.steps...) {
			h.Notes = append(h.Notes, history.Note{At: time.Duration(s.seconds * float64(time.Second)), What: history.GroupEvent{
				Client: s.client, What: s.what, Token: s.token, Group: "G", Goal: 1, Activation: time.Second, Strict: tc.strict,
				Weight: map[string]int{"light": 1, "heavy": 2}[s.client],
			}})
		}
		var got []string
		for _, checker := range Checkers() {
			if checker.Name == "Group" || checker.Name == "Lease" {
				for _, v := range checker.Check(h) {
					got = append(got, checker.Name+": "+v.Rule)
				}
			}
		}
		if strings.Join(got, ", ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
