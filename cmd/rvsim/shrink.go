package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/sim"
)

func shrink(ctx context.Context, c *cli.Command) error {
	path := c.String("o")
	if err := checkOutput("-o", path); err != nil {
		return err
	}
	if sameFile(path, c.String("scenario")) {
		return fmt.Errorf("-o %s would overwrite the scenario", path)
	}
	name, failed, err := play(c, options())
	if err != nil {
		return err
	}
	if len(failed.Violations) == 0 {
		return fmt.Errorf("seed %d of %s breaks no promise, so there is nothing to shrink", failed.Seed, name)
	}
	fmt.Println("from       ", failed.Scenario.Size())

	ctx, stop := interruptible(ctx)
	defer stop()
	status := newProgress()
	small := sim.Shrink(ctx, failed, options(), func(r *sim.Result) { status.update("down to " + r.Scenario.Size()) })
	status.clear()
	if err := os.WriteFile(path, small.Scenario.YAML(), 0o666); err != nil {
		return err
	}
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "rvsim: interrupted; this is the smallest failure so far")
	}
	fmt.Println("to         ", small.Scenario.Size())
	fmt.Printf("seed %d: %v\n", small.Seed, small.Violations[0])
	fmt.Println("see it      rvsim run -scenario", quote(path), "-html failure.html")
	return nil
}
