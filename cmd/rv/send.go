package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/cmd/rv/internal/feed"
	"github.com/rvbus/rvbus/cmd/rv/internal/session"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

const tibrvsend = "tibrvsend"

func sendCommand() *cli.Command {
	return &cli.Command{
		Name:      "send",
		Usage:     "send texts, or the lines of standard input",
		ArgsUsage: "[FLAG...] SUBJECT TEXT...\n-lines [FLAG...] SUBJECT\n-json [FLAG...] [SUBJECT]",
		Description: "Each TEXT or line is one message, and a text goes in the string field DATA.\n" +
			"The command ends once the daemon has read them all.",
		Flags: busFlags(
			&cli.BoolFlag{Name: "lines", Usage: "read texts from standard input, one a line"},
			&cli.BoolFlag{Name: "json", Usage: "read what listen -json prints; SUBJECT, if given, overrides each line's"},
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.Bool("lines") || c.Bool("json") {
				return sendInput(ctx, c)
			}
			return sendArguments(ctx, c)
		},
	}
}

func sendArguments(ctx context.Context, c *cli.Command) error {
	if c.NArg() < 2 {
		return misuse(c, "give a SUBJECT and a TEXT, or -lines or -json to read standard input")
	}
	to, bodies, err := subjectAndTexts(c)
	if err != nil {
		return err
	}
	return withSession(ctx, c, func(s *session.Session) error {
		defer s.Confirm(ctx)
		for i, body := range bodies {
			if c.Name == tibrvsend {
				fmt.Printf("Publishing: subject=%s \"%s\"\n", show.Printable(c.Args().First()), show.Printable(c.Args().Get(i+1)))
			}
			if err := s.Publish(ctx, to, body); err != nil {
				return err
			}
		}
		return nil
	})
}

// subjectAndTexts reads the arguments SUBJECT TEXT...
func subjectAndTexts(c *cli.Command) (string, []rvmsg.View, error) {
	to, err := subjects(c, c.Args().First())
	if err != nil {
		return "", nil, err
	}
	var bodies []rvmsg.View
	for _, text := range c.Args().Tail() {
		body, err := charset(c).AppendData(nil, []byte(text))
		if err != nil {
			return "", nil, misuse(c, "%v", err)
		}
		bodies = append(bodies, body)
	}
	return to[0], bodies, nil
}

func sendInput(ctx context.Context, c *cli.Command) error {
	switch {
	case c.Bool("lines") && c.Bool("json"):
		return misuse(c, "give -lines or -json, not both")
	case c.NArg() > 1:
		return misuse(c, "the messages come from standard input, so %q cannot follow the subject", c.Args().Get(1))
	case c.Bool("lines") && c.NArg() == 0:
		return misuse(c, "-lines needs a SUBJECT")
	}
	to, err := subjects(c, c.Args().Slice()...)
	if err != nil {
		return err
	}
	config := feed.Config{JSON: c.Bool("json"), Charset: charset(c)}
	if len(to) > 0 {
		config.Subject = to[0]
	}
	return withSession(ctx, c, func(s *session.Session) error { return feed.Send(ctx, s, os.Stdin, config) })
}
