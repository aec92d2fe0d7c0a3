package arbiter

import (
	"cmp"
	"slices"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/lease"
)

// maxCandidates bounds the members that one arbiter keeps track of.
const maxCandidates = 10 * maxLeases

// candidate is a member, as of its latest request.
type candidate struct {
	lease.Ask
	from  *conn
	heard port.Time
	// answered says that this request has had its verdict, and proposed that a
	// grant to the member is on its way through the log.
	answered, proposed bool
}

// contest is the candidates for one role.
type contest struct {
	candidates []*candidate
	// opens is when all of them have had time to be heard.
	opens port.Time
}

// answer is a verdict, and where it goes.
type answer struct {
	lease.Verdict
	to *conn
}

// desk decides who is to hold each role. Every arbiter keeps the candidates, so
// that a new leader can answer them at once; the rest is the leader's.
type desk struct {
	table    *table
	contests map[lease.Role]*contest
	size     int

	leading bool
	// expires has, by token, when each lease may be ended, or Never if its end
	// has been proposed.
	expires map[uint64]port.Time

	// The outputs. Renewals are to be sent once a majority has confirmed the leader.
	proposals         []holding
	renewals, answers []answer
	lapsed            []holding
}

func newDesk(t *table) *desk { return &desk{table: t, contests: map[lease.Role]*contest{}} }

// request takes a member's heartbeat.
func (d *desk) request(now port.Time, r *lease.Request, from *conn) {
	k := d.contests[r.Role]
	if k == nil {
		k = &contest{opens: now.Add(r.Pace)}
	}
	i := slices.IndexFunc(k.candidates, func(c *candidate) bool { return c.Member == r.Member })
	if i < 0 {
		if d.size >= maxCandidates {
			return
		}
		i, k.candidates, d.size = len(k.candidates), append(k.candidates, new(candidate)), d.size+1
		d.contests[r.Role] = k
	}
	// A member that has moved may still be spoken for by its last daemon.
	if c := k.candidates[i]; r.Stamp >= c.Stamp {
		c.Ask, c.from, c.heard, c.answered = r.Ask, from, now, false
		d.judge(now, r.Role)
	}
}

// lead starts a term of office. The table must be up to date.
func (d *desk) lead(now port.Time) {
	d.leading, d.expires = true, map[uint64]port.Time{}
	for _, holders := range d.table.roles {
		for _, h := range holders {
			// The last leader may have renewed it a moment ago.
			d.extend(now, h)
		}
	}
	for _, k := range d.contests {
		for _, c := range k.candidates {
			c.answered, c.proposed = false, false
		}
	}
	d.review(now)
}

func (d *desk) resign() {
	d.leading, d.expires, d.proposals, d.renewals, d.answers = false, nil, nil, nil, nil
}

// extend adds a tenth to the term, for a holder whose clock is slower.
func (d *desk) extend(now port.Time, h holding) { d.expires[h.token] = now.Add(h.term + h.term/10) }

// apply carries out an entry of the log.
func (d *desk) apply(now port.Time, h holding) (granted uint64) {
	granted = d.table.apply(h)
	if !d.leading {
		return granted
	}
	if delete(d.expires, h.token); granted != 0 {
		h.token = granted
		d.extend(now, h)
	}
	if c := d.contests[h.Role].find(h.member); c != nil {
		c.proposed, c.answered = false, c.answered && granted == 0
	}
	d.judge(now, h.Role)
	return granted
}

func (k *contest) find(member uint64) *candidate {
	if k != nil {
		if i := slices.IndexFunc(k.candidates, func(c *candidate) bool { return c.Member == member }); i >= 0 {
			return k.candidates[i]
		}
	}
	return nil
}

// review does what only the passing of time calls for.
func (d *desk) review(now port.Time) {
	for _, role := range sortedRoles(d.contests) {
		k := d.contests[role]
		d.size -= len(k.candidates)
		k.candidates = slices.DeleteFunc(k.candidates, func(c *candidate) bool { return now >= c.heard.Add(2*c.Term) && !c.proposed })
		if d.size += len(k.candidates); len(k.candidates) == 0 {
			delete(d.contests, role)
		} else if d.table.roles[role] == nil {
			d.judge(now, role)
		}
	}
	if d.leading {
		for _, role := range sortedRoles(d.table.roles) {
			d.judge(now, role)
		}
	}
}

// judge ends the leases of a role that are over, and answers its candidates.
func (d *desk) judge(now port.Time, role lease.Role) {
	if !d.leading {
		return
	}
	k, holders := d.contests[role], d.table.roles[role]
	for _, h := range holders {
		c := k.find(h.member)
		released := c != nil && c.Spent == h.token
		if at := d.expires[h.token]; at != port.Never && (released || now >= at) {
			d.expires[h.token], d.proposals = port.Never, append(d.proposals, h)
			if !released {
				d.lapsed = append(d.lapsed, h)
			}
		}
	}
	if k == nil {
		return
	}
	held := make(map[uint64]holding, len(holders))
	for _, h := range holders {
		held[h.member] = h
	}
	// Among equals a holder keeps its place, since a handover would gain nothing.
	slices.SortFunc(k.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(min(held[b.Member].token, 1), min(held[a.Member].token, 1)), cmp.Compare(a.Member, b.Member))
	})
	above := 0
	for _, c := range k.candidates {
		if c.Withdrawn || c.from.closed || now >= c.heard.Add(c.Term) {
			continue
		}
		deserves := above < int(c.Goal)
		above++
		h, holds := held[c.Member]
		if wish := (holding{Role: role, member: c.Member, goal: int(c.Goal), term: c.Term}); deserves && !c.proposed && now >= k.opens && d.table.admits(wish) {
			c.proposed, d.proposals = true, append(d.proposals, wish)
		}
		a := answer{lease.Verdict{Member: c.Member, Stamp: c.Stamp}, c.from}
		switch {
		case c.answered:
		case !holds || d.expires[h.token] == port.Never || c.Term != h.term:
			d.answers = append(d.answers, a)
		case deserves:
			d.extend(now, h)
			a.Token = h.token
			d.renewals = append(d.renewals, a)
		default:
			a.Token, a.Revoked = h.token, true
			d.answers = append(d.answers, a)
		}
		c.answered = true
	}
}
