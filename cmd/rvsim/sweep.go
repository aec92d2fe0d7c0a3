package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rvbus/rvbus/sim"
)

// sweep keeps timings to standard error, so that its output repeats exactly.
func sweep(ctx context.Context, c *cli.Command) error {
	from, count := c.Uint64("from"), c.Int("seeds")
	if count < 1 {
		return errors.New("-seeds must be at least 1")
	}
	if from > math.MaxUint64-uint64(count-1) {
		return fmt.Errorf("the last seed would be over %d", uint64(math.MaxUint64))
	}
	src, err := sim.Load(c.String("scenario"))
	if err != nil {
		return err
	}

	// A run's heap is small and short-lived, so collecting less often saves a
	// quarter of the time for a few hundred megabytes.
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(2 << 30)

	ctx, stop := interruptible(ctx)
	defer stop()
	status, began := newProgress(), time.Now()
	done, failed := 0, 0
	sum := sim.Sweep(ctx, src, from, count, options(), func(r *sim.Result) {
		if done++; len(r.Violations) > 0 {
			failed++
			status.clear()
			fmt.Printf("seed %d: %v\n    replay: %s\n", r.Seed, r.Violations[0], commandLine(c, "run", r.Seed))
			if c.Bool("first") {
				stop()
			}
		}
		rate := float64(done) / time.Since(began).Seconds()
		status.update(fmt.Sprintf("%d of %d seeds, %d failed, %.0f a second, %.0f s to go", done, count, failed, rate, float64(count-done)/rate))
	})
	status.clear()
	took, cores := time.Since(began).Seconds(), min(runtime.GOMAXPROCS(0), count)
	fmt.Fprintf(os.Stderr, "took %.1f s: %.1f seeds a second a core\n", took, float64(sum.Seeds)/took/float64(cores))

	printSummary(sum, c.Bool("marks"), src.Name == sim.Builtins()[0].Name)
	switch {
	case len(sum.Failed) > 0:
		return errViolation
	case sum.Seeds < count:
		return fmt.Errorf("interrupted; go on with -from %d -seeds %d", from+uint64(sum.Seeds), count-sum.Seeds)
	}
	return nil
}

// printSummary names the marks that never ran only if asked, or for the scenario
// that is meant to reach them all.
func printSummary(sum sim.Summary, marks, drawn bool) {
	fmt.Printf("seeds       %d run, %d failed\n", sum.Seeds, len(sum.Failed))
	if marks {
		for _, name := range slices.Sorted(maps.Keys(sum.Marks)) {
			fmt.Printf("mark        %s %d\n", name, sum.Marks[name])
		}
	}
	switch unreached := sum.Unreached(); {
	case len(unreached) == 0:
		fmt.Println("marks       all reached")
	case marks || drawn:
		fmt.Printf("marks       %d never ran: %s\n", len(unreached), strings.Join(unreached, ", "))
	default:
		fmt.Printf("marks       %d never ran; -marks names them\n", len(unreached))
	}
	fmt.Printf("trace %016x\n", sum.Trace)
}
