package main

import (
	"context"
	"fmt"
	"math"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/role"
	"github.com/rvbus/rvbus/cmd/rv/internal/session"
	"github.com/rvbus/rvbus/proto/group"
)

func groupFlag() cli.Flag { return &cli.StringFlag{Name: "group", Usage: "the group's `NAME`"} }

func groupName(c *cli.Command) (string, error) {
	if c.NArg() > 0 || c.String("group") == "" {
		return "", misuse(c, "give -group NAME, and no arguments")
	}
	names, err := subjects(c, c.String("group"))
	if err != nil {
		return "", err
	}
	if err := group.CheckName(names[0]); err != nil {
		return "", misuse(c, "%v", err)
	}
	return names[0], nil
}

func memberCommand() *cli.Command {
	return &cli.Command{
		Name:      "member",
		Usage:     "join a fault-tolerance group, and run a command while active",
		ArgsUsage: "-group NAME -weight W [FLAG...]",
		Description: "It prints PREPARE, ACTIVATE and DEACTIVATE, a line each. In a strict group, ACTIVATE is\n" +
			"followed by the fencing token, which CMD finds in RV_TOKEN. If CMD ends, so does rv.",
		Flags: busFlags(
			groupFlag(),
			numberFlag("weight", 0, 0, math.MaxUint16, "the member's weight `W`; the heaviest are active"),
			numberFlag("goal", 1, 1, math.MaxUint16, "how many, `N`, should be active (1)"),
			secondsFlag("heartbeat", "1", "`SECONDS` between heartbeats (1, or less if -activation is under 3)"),
			secondsFlag("preparation", "1", "`SECONDS` of silence before PREPARE (midway to the activation)"),
			secondsFlag("activation", "3.5", "`SECONDS` of silence before a takeover (3.5 heartbeats)"),
			&cli.BoolFlag{Name: "strict", Usage: "be active only under a lease from the arbiters"},
			&cli.StringFlag{Name: "exec", Usage: "run the shell command `CMD` while active"},
		),
		Action: member,
	}
}

func member(ctx context.Context, c *cli.Command) error {
	name, err := groupName(c)
	if err != nil {
		return err
	}
	if !c.IsSet("weight") {
		return misuse(c, "give the member a -weight")
	}
	if c.IsSet("exec") && c.String("exec") == "" {
		return misuse(c, "the command of -exec is empty, so the member would take the role and do nothing")
	}
	t := group.Terms{Group: name, Weight: c.Int("weight"), Goal: c.Int("goal"), Heartbeat: seconds(c, "heartbeat"), Activation: seconds(c, "activation")}
	if !c.IsSet("activation") {
		t.Activation = t.Heartbeat * 7 / 2
	} else if !c.IsSet("heartbeat") {
		t.Heartbeat = min(t.Heartbeat, t.Activation/3)
	}
	if t.Preparation = (t.Heartbeat + t.Activation) / 2; c.IsSet("preparation") {
		t.Preparation = seconds(c, "preparation")
	}
	if err := t.Check(); err != nil {
		return misuse(c, "%v", err)
	}
	return withSession(ctx, c, func(s *session.Session) error {
		return role.Play(ctx, s.Transport, role.Config{
			GroupConfig: rv.GroupConfig{
				Name: name, Weight: t.Weight, Goal: t.Goal, Strict: c.Bool("strict"),
				Heartbeat: t.Heartbeat, Preparation: t.Preparation, Activation: t.Activation,
			},
			Command: c.String("exec"),
			Joined:  func() { s.Notes.Say("Listening as a member of %s", s.Notes.Subject(name)) },
		})
	})
}

func monitorCommand() *cli.Command {
	return &cli.Command{
		Name:        "monitor",
		Usage:       "print how many members of a group are active",
		ArgsUsage:   "-group NAME [FLAG...]",
		Description: "It prints the number at the start, and whenever it has changed.",
		Flags: busFlags(
			groupFlag(),
			secondsFlag("lost", "3.5", "`SECONDS` of silence after which a member does not count (3.5)"),
			numberFlag("count", 0, 0, math.MaxInt, "end after `N` lines"),
		),
		Action: monitor,
	}
}

func monitor(ctx context.Context, c *cli.Command) error {
	name, err := groupName(c)
	if err != nil {
		return err
	}
	if err := group.CheckInterval("lost", seconds(c, "lost")); err != nil {
		return misuse(c, "%v", err)
	}
	return withSession(ctx, c, func(s *session.Session) error {
		over, end := context.WithCancelCause(ctx)
		defer end(nil)
		printed := 0
		_, err := s.Monitor(ctx, name, seconds(c, "lost"), func(active int) {
			if over.Err() != nil {
				return
			}
			_, err := fmt.Println(active)
			if printed++; err != nil || printed == c.Int("count") {
				end(err)
			}
		})
		if err != nil {
			return err
		}
		s.Notes.Say("Listening to the group %s", s.Notes.Subject(name))
		if <-over.Done(); ctx.Err() != nil {
			return ctx.Err()
		}
		return context.Cause(over)
	})
}
