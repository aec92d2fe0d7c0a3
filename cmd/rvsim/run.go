package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/timeline"
)

// mostViolations is how many a run prints. The first is the one to read.
const mostViolations = 10

// play runs the seed that the flags choose, or else the scenario's own.
func play(c *cli.Command, o sim.Options) (name string, r *sim.Result, err error) {
	src, err := sim.Load(c.String("scenario"))
	if err != nil {
		return "", nil, err
	}
	seed := c.Uint64("seed")
	scenario := src.Scenario(seed)
	if scenario.Seed != 0 && !c.IsSet("seed") {
		seed = scenario.Seed
	}
	return src.Name, sim.Run(scenario, seed, o), nil
}

func run(_ context.Context, c *cli.Command) error {
	o, page := options(), c.String("html")
	if o.Packets = c.IsSet("html"); o.Packets {
		if err := checkOutput("-html", page); err != nil {
			return err
		}
		if sameFile(page, c.String("scenario")) {
			return fmt.Errorf("-html %s would overwrite the scenario", page)
		}
	}
	if c.Bool("log") {
		o.Log = os.Stderr
	}
	name, r, err := play(c, o)
	if err != nil {
		return err
	}

	fmt.Printf("scenario    %s, seed %d: %s\n%v\n", name, r.Seed, r.Scenario.Size(), r.Report)
	printVerdict(c, r)
	if o.Packets {
		var html bytes.Buffer
		if err := timeline.Write(&html, r, name, commandLine(c, "run", r.Seed)); err != nil {
			return err
		}
		if err := os.WriteFile(page, html.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Println("timeline   ", page)
	}
	fmt.Printf("trace %016x\n", r.Trace)
	if len(r.Violations) > 0 {
		return errViolation
	}
	return nil
}

func printVerdict(c *cli.Command, r *sim.Result) {
	if len(r.Violations) == 0 {
		fmt.Println("verdict     every promise held")
		return
	}
	fmt.Println("verdict     a promise was broken")
	for i, v := range r.Violations {
		if i == mostViolations {
			fmt.Printf("and %d more\n", len(r.Violations)-i)
			break
		}
		fmt.Printf("seed %d: %v\n", r.Seed, v)
	}
	if r.Scenario.Seed == 0 { // one that has a seed has been shrunk
		fmt.Println("shrink it  ", commandLine(c, "shrink", r.Seed), "-o failure.yaml")
	}
}

// checkOutput finds the usual mistakes in a file's name before the work and not after it.
func checkOutput(flag, path string) error {
	if path == "" {
		return errors.New(flag + " needs the name of a file to write")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s %s is a folder", flag, path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s %s: there is no folder %s", flag, path, filepath.Dir(path))
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func scenarios(_ context.Context, c *cli.Command) error {
	if c.Args().Present() {
		src, err := sim.Load(c.Args().First())
		if err == nil {
			_, err = os.Stdout.Write(src.Scenario(c.Uint64("seed")).YAML())
		}
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, src := range sim.Builtins() {
		fmt.Fprintf(table, "%s\t%s\n", src.Name, src.About)
	}
	return table.Flush()
}

func growth(_ context.Context, c *cli.Command) error {
	rows, err := sim.Growth(c.IntSlice("daemons"), c.Uint64("seed"), options())
	if err == nil {
		fmt.Print(sim.GrowthTable(rows))
	}
	return err
}
