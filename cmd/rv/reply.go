package main

import (
	"context"
	"math"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/session"
)

func replyCommand() *cli.Command {
	return &cli.Command{
		Name:        "reply",
		Usage:       "answer every request on a subject with a text",
		ArgsUsage:   "[FLAG...] SUBJECT TEXT",
		Description: "TEXT goes in the string field DATA. Each request that is answered is printed.",
		Flags:       busFlags(printFlags(numberFlag("count", 0, 0, math.MaxInt, "end after `N` answers"))...),
		Action:      reply,
	}
}

func reply(ctx context.Context, c *cli.Command) error {
	if c.NArg() != 2 {
		return misuse(c, "give a SUBJECT and one TEXT")
	}
	pattern, bodies, err := subjectAndTexts(c)
	if err != nil {
		return err
	}
	return withSession(ctx, c, func(s *session.Session) error {
		return s.Watch(ctx, session.Watch{
			Subjects: []string{pattern}, Count: c.Int("count"), Printer: printer(c),
			Handle: func(request *rv.Message) error { return s.Reply(request, bodies[0]) },
		})
	})
}
