package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
)

// row is one figure of one case: every round's value, for each contender.
type row struct {
	title   string
	unit    unit
	samples map[*contender][]float64
}

func describeRun(o options) string {
	return fmt.Sprintf("Medians of %d rounds of %v; %s/%s, %d cores, %s.",
		o.rounds, o.burst, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
}

func table(rows []row) string {
	lines := []string{
		"| Case | Figure | rvd | NATS | Relay | rvd ÷ NATS | rvd ÷ relay |",
		"|---|---|--:|--:|--:|--:|--:|",
	}
	for i, r := range rows {
		title := r.title
		if i > 0 && title == rows[i-1].title {
			title = ""
		}
		ours, theirs, limit := median(r.samples[rvd]), median(r.samples[nats]), median(r.samples[relay])
		cells := []string{title, string(r.unit)}
		for _, value := range []float64{ours, theirs, limit, ours / theirs, ours / limit} {
			cells = append(cells, threeDigits(value))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

// median is NaN for a contender that did not run, which blanks its ratios too.
func median(samples []float64) float64 {
	if len(samples) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func threeDigits(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case value < 1:
		return fmt.Sprintf("%.3f", value)
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
