package group

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rvbus/rvbus/proto/subject"
)

// The limits of Terms.
const (
	// MaxName lets a Report fit the smallest packet.
	MaxName     = 160
	MinInterval = 10 * time.Millisecond
	MaxInterval = 24 * time.Hour
)

// Terms are what a member joins on. Intervals travel as whole milliseconds.
type Terms struct {
	Group        string
	Weight, Goal int
	// Preparation is 0 for a member that wants no warning.
	Heartbeat, Preparation, Activation time.Duration
	Strict                             bool
}

// Check says what is wrong with the terms.
func (t Terms) Check() error {
	if err := errors.Join(CheckName(t.Group), CheckWeight(t.Weight),
		CheckInterval("heartbeat", t.Heartbeat), CheckInterval("activation", t.Activation)); err != nil {
		return err
	}
	heartbeat, preparation, activation := t.Heartbeat.Milliseconds(), t.Preparation.Milliseconds(), t.Activation.Milliseconds()
	switch {
	case t.Goal < 1 || t.Goal > math.MaxUint16:
		return fmt.Errorf("the goal is %d, but must be from 1 to %d", t.Goal, math.MaxUint16)
	case heartbeat >= activation:
		return fmt.Errorf("the heartbeat interval (%v) must be shorter than the activation interval (%v)", t.Heartbeat, t.Activation)
	case t.Preparation != 0 && (preparation <= heartbeat || preparation >= activation):
		return fmt.Errorf("the preparation interval (%v) must be 0, or between the heartbeat interval (%v) and the activation interval (%v)",
			t.Preparation, t.Heartbeat, t.Activation)
	}
	return nil
}

// CheckName says why a name cannot be a group's. It ends the subjects of advisories.
func CheckName(name string) error {
	s, err := subject.Parse(name)
	switch {
	case len(name) > MaxName:
		return fmt.Errorf("the group's name has %d bytes, and the limit is %d", len(name), MaxName)
	case err != nil:
		return fmt.Errorf("the group's name must be spelt as a subject: %w", err)
	case s.Wild():
		return fmt.Errorf("the group's name %q has a wildcard", name)
	}
	return nil
}

// CheckWeight says why a number cannot be a member's weight.
func CheckWeight(weight int) error {
	if weight < 1 || weight > math.MaxUint16 {
		return fmt.Errorf("the weight is %d, but must be from 1 to %d", weight, math.MaxUint16)
	}
	return nil
}

// CheckInterval says why the named interval is out of range.
func CheckInterval(name string, d time.Duration) error {
	if d < MinInterval || d > MaxInterval {
		return fmt.Errorf("the %s interval is %v, but must be from %v to %v", name, d, MinInterval, MaxInterval)
	}
	return nil
}

// Pace is the time between a member's heartbeats. A strict member's are also
// its renewals, and it keeps time in hand for one to fail.
func (t Terms) Pace() time.Duration {
	if t.Strict {
		return min(t.Heartbeat, t.Activation/3)
	}
	return t.Heartbeat
}
