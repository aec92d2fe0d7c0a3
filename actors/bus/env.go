package bus

import (
	"log/slog"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// Env is what an actor is given to work with. Each actor has its own copy.
type Env struct {
	port.Host
	*Meter
	Log    *slog.Logger
	Budget *Budget

	quiet map[Counter]*quota
}

// quota bounds how often one kind of event is logged.
type quota struct {
	until  port.Time
	logged int
	hidden int
}

const (
	quotaPeriod = 10 * time.Second
	quotaLines  = 10
)

// Warn counts an event that the outside world can cause at any rate, and logs
// the first few of each period. The next line says how many were left out.
func (e *Env) Warn(c Counter, msg string, args ...any) {
	e.Count(c)
	q := e.quiet[c]
	if q == nil {
		if e.quiet == nil {
			e.quiet = map[Counter]*quota{}
		}
		q = new(quota)
		e.quiet[c] = q
	}
	if now := e.Clock.Now(); now >= q.until {
		q.until, q.logged = now.Add(quotaPeriod), 0
	}
	if q.logged++; q.logged > quotaLines {
		q.hidden++
		return
	}
	if q.hidden > 0 {
		args, q.hidden = append(args, "more_like_this", q.hidden), 0
	}
	e.Log.Warn(msg, args...)
}
