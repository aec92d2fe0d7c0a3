package properties

import (
	"fmt"
	"slices"
	"time"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

var checkers []sim.Checker

// register adds a checker. Each file calls it for its own.
func register(name string, check func(h *history.History, f *findings)) {
	checkers = append(checkers, sim.Checker{Name: name, Check: func(h *history.History) []history.Violation {
		var f findings
		check(h, &f)
		return f
	}})
}

// Checkers returns every checker.
func Checkers() []sim.Checker { return slices.Clone(checkers) }

// findings keeps the earliest violation of each rule, since one fault often
// breaks a rule thousands of times.
type findings []history.Violation

// add returns the violation if it was kept.
func (f *findings) add(rule string, at time.Duration, host int, format string, args ...any) *history.Violation {
	i := slices.IndexFunc(*f, func(v history.Violation) bool { return v.Rule == rule })
	if i < 0 {
		i, *f = len(*f), append(*f, history.Violation{})
	} else if (*f)[i].At <= at {
		return nil
	}
	(*f)[i] = history.Violation{Rule: rule, At: at, Host: host, Text: fmt.Sprintf(format, args...)}
	return &(*f)[i]
}

// describe names a message for people.
func describe(h *history.History, message int) string {
	m := &h.Messages[message]
	return fmt.Sprintf("message %d (%s, sent by %s at %v)", message, m.Subject, h.Conns[m.Conn].Client, m.Made.Round(time.Microsecond))
}
