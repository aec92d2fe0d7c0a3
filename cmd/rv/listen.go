package main

import (
	"context"
	"math"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/cmd/rv/internal/session"
)

const tibrvlisten = "tibrvlisten"

func listenCommand() *cli.Command {
	return &cli.Command{
		Name:      "listen",
		Usage:     "print the messages on some subjects",
		ArgsUsage: "[FLAG...] SUBJECT...",
		Description: "In a subject, * stands for one element and a last > for one or more; quote them.\n" +
			"Advisories go to standard error and do not count, unless SUBJECT starts with _RV.",
		Flags: busFlags(printFlags(
			numberFlag("count", 0, 0, math.MaxInt, "end after `N` messages"),
			nameFlag("cm", "listen certified under this `NAME`, and confirm each message once it is printed"),
		)...),
		Action: listen,
	}
}

func listen(ctx context.Context, c *cli.Command) error {
	if c.NArg() == 0 {
		return misuse(c, "give a SUBJECT, or '>' for all")
	}
	patterns, err := subjects(c, c.Args().Slice()...)
	if err != nil {
		return err
	}
	name, err := certifiedName(c)
	if err != nil {
		return err
	}
	return withSession(ctx, c, func(s *session.Session) error {
		watch := session.Watch{Subjects: patterns, Count: c.Int("count"), Printer: printer(c), WildAdvisories: c.Name == tibrvlisten}
		if len(name) > 0 {
			return s.Collect(ctx, name[0], watch)
		}
		return s.Watch(ctx, watch)
	})
}
