package sim

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

// shrinkSeeds is how many seeds a smaller scenario may try. Any change moves
// the later draws of a run, so a race may need another seed to show again.
const shrinkSeeds = 4

// Shrink takes hosts, clients, messages, faults and settings out of a failed
// run for as long as its first violation stays, and returns the smallest
// failure that it found. That one's scenario holds its seed. Progress, which
// may be nil, is called with each smaller failure.
func Shrink(ctx context.Context, failed *Result, o Options, progress func(*Result)) *Result {
	want := failed.Violations[0]
	same := func(v history.Violation) bool { return v.Checker == want.Checker && v.Rule == want.Rule }
	best := *failed
	best.Scenario = mustParse(failed.Scenario.YAML())
	for shrunk := true; shrunk; {
		shrunk = false
		// An edit that succeeds is tried again, since another takes its number.
		for n := 0; ctx.Err() == nil; n++ {
			candidate, ok := best.Scenario.edited(n)
			if !ok {
				break
			}
			for try := uint64(0); candidate != nil && try < shrinkSeeds; try++ {
				if r := Run(candidate, best.Seed+try, o); slices.ContainsFunc(r.Violations, same) {
					best, shrunk, n = *r, true, n-1
					if progress != nil {
						progress(r)
					}
					break
				}
			}
		}
	}
	best.Scenario.Seed = best.Seed
	best.Scenario.About = want.Checker + ": " + want.Rule
	return &best
}

func mustParse(text []byte) *Scenario {
	s, err := Parse("scenario", text)
	if err != nil {
		panic(fmt.Sprintf("sim: %v in\n%s", err, text))
	}
	return s
}

// edited returns a copy with edit number n made, or nil if the result is no
// valid scenario. It returns false if there is no such edit.
func (s *Scenario) edited(n int) (*Scenario, bool) {
	c := mustParse(s.YAML())
	edits := c.edits()
	if n >= len(edits) {
		return nil, false
	}
	edits[n]()
	for c.prune() {
	}
	// What is run is what a file would hold.
	c, _ = Parse("", c.YAML())
	return c, true
}

// edits lists the ways to make the scenario smaller, the largest steps first.
func (s *Scenario) edits() []func() {
	var removals, trims []func()
	for f := range allFields(reflect.ValueOf(s)) {
		v := f.value
		if empty(v) || f.key == "about" || f.key == "seed" {
			continue
		}
		if v.Kind() == reflect.Slice {
			for i := range v.Len() {
				removals = append(removals, func() { v.Set(reflect.AppendSlice(v.Slice(0, i), v.Slice(i+1, v.Len()))) })
			}
			continue
		}
		// A time left out means longer, not shorter.
		if !f.tagged("required") && f.key != "for" && f.key != "duration" {
			trims = append(trims, v.SetZero)
		}
		if f.tagged("halve") {
			grain := int64(1)
			if v.Type() == reflect.TypeFor[time.Duration]() {
				grain = int64(time.Millisecond)
			}
			if half := v.Int() / 2 / grain * grain; half > 0 {
				trims = append(trims, func() { v.SetInt(half) })
			}
		}
	}
	return append(removals, trims...)
}

var numbered = regexp.MustCompile(`-\d+$`)

// prune drops names that no longer name anything, and the clients, activities
// and faults that are thus left with nobody to act on. It says if it did.
func (s *Scenario) prune() (changed bool) {
	c, _, _ := s.cast()
	orphaned := func(part any) bool {
		for f := range allFields(reflect.ValueOf(part)) {
			if names, _, known := c.references(f); len(*names) > 0 {
				// In a group that has shrunk, the rest stand in for a member that is gone.
				for i, name := range *names {
					if group := numbered.ReplaceAllString(name, ""); !slices.Contains(known, name) {
						(*names)[i] = group
					}
				}
				*names = slices.DeleteFunc(*names, func(name string) bool { return !slices.Contains(known, name) })
				if len(*names) == 0 {
					changed = true
					return true
				}
			}
		}
		return false
	}
	var clients []Client
	for _, client := range s.Clients {
		client.Do = slices.DeleteFunc(client.Do, func(a Activity) bool { return orphaned(a) })
		if !orphaned(&client) {
			clients = append(clients, client)
		}
	}
	s.Clients, s.Faults = clients, slices.DeleteFunc(s.Faults, func(f Fault) bool { return orphaned(f) })
	return changed
}

// Size says how large a scenario is. It counts the messages that the clients
// send of their own accord.
func (s *Scenario) Size() string {
	c, _, _ := s.cast()
	messages := 0
	for _, m := range c.clients.members {
		for _, a := range m.spec.Do {
			if sender, ok := a.(interface{ messages() int }); ok {
				messages += sender.messages()
			}
		}
	}
	return fmt.Sprintf("%s, %s, %s, %s", counted(len(c.hosts.members), "host"), counted(len(c.clients.members), "client"),
		counted(messages, "message"), counted(len(s.Faults), "fault"))
}

func counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
