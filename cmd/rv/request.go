package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/cmd/rv/internal/session"
)

func requestCommand() *cli.Command {
	return &cli.Command{
		Name:        "request",
		Usage:       "send a text, and print the first reply",
		ArgsUsage:   "[FLAG...] SUBJECT TEXT",
		Description: "TEXT goes in the string field DATA. The request is never sent twice.",
		Flags:       busFlags(printFlags(secondsFlag("timeout", "10", "fail if no reply comes in `SECONDS` (10)"))...),
		Action:      request,
	}
}

func request(ctx context.Context, c *cli.Command) error {
	if c.NArg() != 2 {
		return misuse(c, "give a SUBJECT and one TEXT")
	}
	to, bodies, err := subjectAndTexts(c)
	if err != nil {
		return err
	}
	return withSession(ctx, c, func(s *session.Session) error {
		return s.Ask(ctx, to, bodies[0], seconds(c, "timeout"), printer(c))
	})
}
