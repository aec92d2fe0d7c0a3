package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/properties"
	"github.com/rvbus/rvbus/sim"
)

const usage = `rvsim runs the rvbus daemon and client on a simulated network, and checks their promises.

Usage:
  rvsim run [-seed N] [-html FILE] [-log]
      Run one seed and report on it. -html draws its timeline, and -log prints
      the daemons' logs on standard error.
  rvsim sweep [-from N] [-seeds COUNT] [-first] [-marks]
      Run 1000 seeds, or COUNT, on all cores. -first stops at the first failure,
      and -marks prints how often each rare path ran.
  rvsim shrink [-seed N] -o FILE
      Cut a failure down, and write it as a scenario.
  rvsim scenarios [NAME]
      List the built-in scenarios, or print one as a file to start from.
  rvsim growth [-daemons 5,50,500] [-seed N]
      Show how repair traffic grows with the number of daemons.

run, sweep and shrink take -scenario NAME or -scenario FILE. Without it, the seed
picks the site, the workload and the faults. Seeds start at 1, unless the file names one.

The exit status is 1 if run or sweep finds a promise broken, and 2 for any other failure.
`

// errViolation has already been reported, in full, on standard output.
var errViolation = errors.New("a promise was broken")

func main() {
	switch err := command().Run(context.Background(), os.Args); {
	case errors.Is(err, errViolation):
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "rvsim:", err)
		os.Exit(2)
	}
}

func command() *cli.Command {
	decimal := cli.IntegerConfig{Base: 10} // or a seed of 010 would be 8
	seed := func(name string) cli.Flag { return &cli.Uint64Flag{Name: name, Value: 1, Config: decimal} }
	text := func(name string) cli.Flag { return &cli.StringFlag{Name: name} }
	toggle := func(name string) cli.Flag { return &cli.BoolFlag{Name: name} }

	root := newCommand("rvsim", 1, noCommand)
	root.Commands = []*cli.Command{
		newCommand("run", 0, run, text("scenario"), seed("seed"), text("html"), toggle("log")),
		newCommand("sweep", 0, sweep, text("scenario"), seed("from"),
			&cli.IntFlag{Name: "seeds", Value: 1000, Config: decimal}, toggle("first"), toggle("marks")),
		newCommand("shrink", 0, shrink, text("scenario"), seed("seed"), text("o")),
		newCommand("scenarios", 1, scenarios, seed("seed")),
		newCommand("growth", 0, growth, seed("seed"), &cli.IntSliceFlag{Name: "daemons", Value: []int{5, 50, 500}, Config: decimal}),
	}
	root.ExitErrHandler = func(context.Context, *cli.Command, error) {} // main picks the exit status
	root.StopOnNthArg = new(1)                                          // so that a mistyped command is blamed, and not its flags
	return root
}

// newCommand has help of its own, since the library's spells flags with two dashes.
func newCommand(name string, arguments int, action cli.ActionFunc, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Flags: flags, HideHelpCommand: true, CustomRootCommandHelpTemplate: usage, CustomHelpTemplate: usage,
		OnUsageError: func(_ context.Context, _ *cli.Command, err error, _ bool) error {
			return fmt.Errorf("%w; see rvsim -help", err)
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() > arguments && len(c.Commands) == 0 {
				return fmt.Errorf("%s does not take the argument %q; see rvsim -help", name, c.Args().Get(arguments))
			}
			return action(ctx, c)
		},
	}
}

func noCommand(_ context.Context, c *cli.Command) error {
	switch name := c.Args().First(); name {
	case "help":
		fmt.Print(usage)
		return nil
	case "":
		fmt.Fprint(os.Stderr, usage+"\n")
		return errors.New("name a command")
	default:
		return fmt.Errorf("unknown command %q; did you mean %q?", name, cli.SuggestCommand(c.Commands, name))
	}
}

func options() sim.Options { return sim.Options{Checkers: properties.Checkers()} }

// interruptible lets a long command finish tidily at the first signal. The second ends it.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// commandLine spells a command for one seed of the scenario in hand.
func commandLine(c *cli.Command, verb string, seed uint64) string {
	line := fmt.Sprintf("rvsim %s -seed %d", verb, seed)
	if name := c.String("scenario"); name != "" {
		line += " -scenario " + quote(name)
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// quote keeps a file's name one word, and inert, when it is pasted into a shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
