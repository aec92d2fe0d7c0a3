package bus

import "time"

// Tick is how often a receiver with a backlog is sampled. The rule counts
// samples and not time, so a daemon that was itself frozen blames nobody.
const Tick = 100 * time.Millisecond

const (
	second   = int(time.Second / Tick)
	patience = 5 * second
	parole   = 60 * second
)

// Sample is what a receiver did in one Tick.
type Sample struct {
	// Backlog says that something is waiting for it.
	Backlog bool
	// Behind says that the backlog is enough to hold a sender back.
	Behind bool
	// Took is how many bytes it took.
	Took int
	// Starving says that another receiver of its sender, which is not a
	// laggard, had nothing to take.
	Starving bool
}

// Verdict is a change in a receiver's standing.
type Verdict uint8

// The verdicts.
const (
	Unchanged Verdict = iota
	// Stuck names a laggard that took nothing for 5 s.
	Stuck
	// Slow names a laggard that kept others waiting for most of a second.
	Slow
	// Forgiven ends that, a minute after it has caught up.
	Forgiven
)

func (v Verdict) String() string {
	return [...]string{"", "it took nothing for 5 s", "it was below the minimum pace while others waited", ""}[v]
}

// Pace decides whether one receiver, a client or a host, is a laggard.
type Pace struct {
	laggard bool
	// streak counts samples without progress or, for a laggard, those since it caught up.
	streak int
	behind int // samples in a row that were Behind
	took   [second]int32
	waited [second]bool
}

// Laggard says whether the receiver has been named and not yet forgiven.
func (p *Pace) Laggard() bool { return p.laggard }

// Name makes the receiver a laggard at once.
func (p *Pace) Name() { *p = Pace{laggard: true} }

// Judge takes the next sample. Sampling may pause after one that had no backlog,
// unless the receiver is a laggard. The minimum pace is in bytes a second.
func (p *Pace) Judge(s Sample, minPace int) Verdict {
	if p.laggard {
		if p.streak > 0 || !s.Behind && (!s.Backlog || s.Took > 0) {
			p.streak++
		}
		if p.streak < parole {
			return Unchanged
		}
		*p = Pace{}
		return Forgiven
	}
	if p.streak++; !s.Backlog || s.Took > 0 {
		p.streak = 0
	}
	if p.streak >= patience {
		p.Name()
		return Stuck
	}
	if !s.Behind {
		p.behind = 0
		return Unchanged
	}
	p.took[p.behind%second], p.waited[p.behind%second] = int32(min(s.Took, 1<<30)), s.Starving
	if p.behind++; p.behind < second {
		return Unchanged
	}
	took, waited := 0, 0
	for i := range second {
		took += int(p.took[i])
		if p.waited[i] {
			waited++
		}
	}
	if took >= minPace || 2*waited <= second {
		return Unchanged
	}
	p.Name()
	return Slow
}
