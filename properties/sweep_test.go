package properties

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/sim"
)

var (
	seeds  = flag.Int("seeds", 40, "how many seeds to sweep, and to repeat in other processes")
	large  = flag.Bool("large", false, "run the large segment with all its 500 daemons")
	traces = flag.Bool("traces", false, "print each seed's trace, and run no tests")
)

func TestMain(m *testing.M) {
	if flag.Parse(); *traces {
		for seed := uint64(*seeds); seed > 0; seed-- {
			printTrace(os.Stdout, sim.Run(sim.Generate(seed), seed, sim.Options{}))
		}
		return
	}
	goleak.VerifyTestMain(m)
}

func printTrace(w io.Writer, r *sim.Result) { fmt.Fprintf(w, "%d %016x\n", r.Seed, r.Trace) }

func checked() sim.Options { return sim.Options{Checkers: Checkers()} }

func load(t *testing.T, name string) sim.Source {
	t.Helper()
	src, err := sim.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func wantClean(t *testing.T, scenario string, r *sim.Result) {
	t.Helper()
	for _, v := range r.Violations {
		t.Errorf("%v\nreplay: go run ./cmd/rvsim run -scenario %s -seed %d", v, scenario, r.Seed)
	}
}

// The other processes take the seeds in the opposite order, so nothing that one
// run leaves behind may reach the next.
func TestSeedsAreCleanAndRepeatInOtherProcesses(t *testing.T) {
	var here bytes.Buffer
	delivered := 0
	sum := sim.Sweep(t.Context(), load(t, "default"), 1, *seeds, checked(), func(r *sim.Result) {
		wantClean(t, "default", r)
		printTrace(&here, r)
		delivered += r.Report.Delivered
	})
	if sum.Seeds != *seeds || delivered == 0 {
		t.Fatalf("%d seeds delivered %d messages", sum.Seeds, delivered)
	}
	want := slices.Collect(bytes.Lines(here.Bytes()))
	slices.Reverse(want)
	for _, cores := range []string{"1", "4"} {
		t.Run("GOMAXPROCS="+cores, func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), os.Args[0], "-traces", "-seeds", strconv.Itoa(*seeds))
			child.Env = append(os.Environ(), "GOMAXPROCS="+cores)
			out, err := child.Output()
			got := slices.Collect(bytes.Lines(out))
			if err != nil || len(got) != len(want) {
				t.Fatalf("%d lines: %v", len(got), err)
			}
			for i := range want {
				if !bytes.Equal(got[i], want[i]) {
					t.Errorf("seed and trace were %q here, and %q there", want[i], got[i])
				}
			}
		})
	}
}

func TestWatchingDoesNotChangeARun(t *testing.T) {
	s := load(t, "forgetful-host").Scenario(1)
	plain, watched := sim.Run(s, 1, sim.Options{}), sim.Run(s, 1, sim.Options{Checkers: Checkers(), Packets: true, Log: io.Discard})
	if plain.Trace != watched.Trace || len(watched.History.Packets) == 0 {
		t.Errorf("the traces are %x and %x, with %d packets", plain.Trace, watched.Trace, len(watched.History.Packets))
	}
	if other := sim.Run(s, 2, sim.Options{}); other.Trace == plain.Trace {
		t.Error("another seed has the same trace")
	}
}

// Each file is a fault that the simulator once found in the daemon.
func TestRegressions(t *testing.T) {
	files, err := filepath.Glob("testdata/regressions/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			// Its own seed stops meaning much as the code changes, so it gets company.
			src := load(t, file)
			sim.Sweep(t.Context(), src, max(src.Scenario(0).Seed, 1), 4, checked(), func(r *sim.Result) {
				wantClean(t, "properties/"+filepath.ToSlash(file), r)
			})
		})
	}
}

func TestAForgetfulHostIsCaughtAndShrunk(t *testing.T) {
	failed := sim.Run(load(t, "forgetful-host").Scenario(1), 1, checked())
	if len(failed.Violations) != 1 || failed.Violations[0].Checker != "No silent loss" || failed.History.Hosts[failed.Violations[0].Host].Name != "desk-3" {
		t.Fatalf("the violations are %v", failed.Violations)
	}
	small := sim.Shrink(t.Context(), failed, checked(), nil)
	if r := small.Report; len(small.Scenario.Faults) != 1 || len(small.History.Hosts) > 2 || r.Sent > 10 {
		t.Errorf("it shrank only to\n%s", small.Scenario.YAML())
	}
	saved, err := sim.Parse("small.yaml", small.Scenario.YAML())
	if err != nil {
		t.Fatal(err)
	}
	if again := sim.Run(saved, saved.Seed, checked()); again.Trace != small.Trace || len(again.Violations) == 0 {
		t.Errorf("the file gives trace %x, not %x, and violations %v", again.Trace, small.Trace, again.Violations)
	}
}

func TestALargeSegmentLosesNothingAndRepairsOnce(t *testing.T) {
	daemons := 30
	if *large {
		daemons = 500
	}
	rows, err := sim.Growth([]int{daemons}, 1, checked())
	if err != nil {
		t.Fatal(err)
	}
	row := rows[0]
	if r := row.Report; r.Delivered != r.Sent*(daemons-1) || len(r.Advisories) > 0 || r.Traffic["repair"].Packets == 0 {
		t.Errorf("at 1%% loss:\n%v", r)
	}
	if cost := row.RepairsPerMiss; cost < 1 || cost >= 2 {
		t.Errorf("a packet that all missed cost %.2f repairs", cost)
	}
}
