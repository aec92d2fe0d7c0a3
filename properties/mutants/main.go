package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// searched is how many seeds a bug may hide for.
const searched = 200

func main() {
	record := flag.Bool("record", false, "write the seed that catches each bug into its file")
	replay := flag.Bool("replay", false, "run each bug only on its recorded seed")
	flag.Parse()
	if err := run(flag.Args(), *record, *replay); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(names []string, record, replay bool) error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	bugs, err := loadBugs(root, names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	l := lab{root, scratch}
	clean, err := l.build("clean")
	if err != nil {
		return err
	}
	escaped := 0
	for _, b := range bugs {
		seed, violation, err := l.hunt(b, clean, replay)
		if err == nil && record {
			err = b.record(seed)
		}
		if err != nil {
			escaped++
			fmt.Printf("FAIL   %-30s %v\n", b.name, err)
		} else {
			fmt.Printf("caught %-30s seed %-4d %s\n", b.name, seed, violation)
		}
	}
	if escaped > 0 {
		return fmt.Errorf("%d of %d planted bugs were not caught", escaped, len(bugs))
	}
	return nil
}

func moduleRoot() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("run this inside the checkout: go list: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// lab builds and runs simulators.
type lab struct {
	root, scratch string
}

func (l lab) build(name string, flags ...string) (binary string, err error) {
	binary = filepath.Join(l.scratch, name+".exe")
	// Without symbols it links in half the time.
	build := exec.Command("go", append(append([]string{"build", "-ldflags=-s -w", "-o", binary}, flags...), "./cmd/rvsim")...)
	build.Dir = l.root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("it does not build: %w\n%s", err, out)
	}
	return binary, nil
}

func (l lab) buildWith(b bug) (binary string, err error) {
	source, err := b.plant(l.root)
	if err != nil {
		return "", err
	}
	edited, overlay := filepath.Join(l.scratch, "edited.go"), filepath.Join(l.scratch, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(l.root, b.File): edited}})
	if err = errors.Join(err, os.WriteFile(edited, []byte(source), 0o600), os.WriteFile(overlay, text, 0o600)); err != nil {
		return "", err
	}
	return l.build("mutant", "-overlay", overlay)
}

// hunt returns the first seed that fails with the bug, which must pass without it.
func (l lab) hunt(b bug, clean string, replay bool) (seed uint64, violation string, err error) {
	from, count := uint64(1), searched
	if replay {
		if from, count = b.Seed, 1; from == 0 {
			return 0, "", errors.New("it has no recorded seed; run with -record")
		}
	}
	mutant, err := l.buildWith(b)
	if err != nil {
		return 0, "", err
	}
	seed, violation, err = l.sweep(mutant, b.Scenario, from, count)
	switch {
	case err != nil:
		return 0, "", err
	case violation == "" && replay:
		return 0, "", fmt.Errorf("seed %d no longer catches it; run with -record", from)
	case violation == "":
		return 0, "", fmt.Errorf("%d seeds did not catch it", count)
	}
	if _, other, err := l.sweep(clean, b.Scenario, seed, 1); err != nil || other != "" {
		return 0, "", cmp.Or(err, fmt.Errorf("seed %d fails without the bug too: %s", seed, other))
	}
	return seed, violation, nil
}

// failure matches a line of rvsim's that gives a seed, its checker and its rule.
var failure = regexp.MustCompile(`(?m)^seed (\d+): ([^:]+: [^:]+):`)

// sweep returns the first failure, or no violation if there is none.
func (l lab) sweep(binary, scenario string, from uint64, count int) (seed uint64, violation string, err error) {
	sweep := exec.Command(binary, "sweep", "-first", "-scenario", cmp.Or(scenario, "default"),
		"-from", strconv.FormatUint(from, 10), "-seeds", strconv.Itoa(count))
	sweep.Dir = l.root
	out, err := sweep.CombinedOutput()
	found := failure.FindSubmatch(out)
	switch {
	case err == nil:
		return 0, "", nil
	case found == nil:
		return 0, "", fmt.Errorf("rvsim: %w\n%s", err, out)
	}
	seed, err = strconv.ParseUint(string(found[1]), 10, 64)
	return seed, string(found[2]), err
}
