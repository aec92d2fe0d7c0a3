package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rvbus/rvbus/cmd/rv/internal/show"
)

const barLength = 40

// latencyReport gives percentiles and a histogram of at least one round trip.
func latencyReport(trips []time.Duration) string {
	slices.Sort(trips)
	// By nearest rank, so that each figure is a trip that was really made.
	at := func(perMille int) string { return span(trips[(len(trips)*perMille+999)/1000-1]) }

	var text strings.Builder
	fmt.Fprintf(&text, "Round trip: median %s, p90 %s, p99 %s, p99.9 %s, max %s\n", at(500), at(900), at(990), at(999), at(1000))
	fmt.Fprintf(&text, "  %s requests, one at a time, each answered with its echo\n\n", show.Count(len(trips)))

	buckets := histogram(trips)
	tallest := slices.MaxFunc(buckets, func(a, b bucket) int { return a.count - b.count }).count
	for _, b := range buckets {
		row := fmt.Sprintf("  under %6v %9s  %s", b.limit, show.Count(b.count), show.Bar(b.count, tallest, barLength))
		text.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return text.String()
}

// bucket counts the trips under its limit and not under the one before.
type bucket struct {
	limit time.Duration
	count int
}

// histogram returns the buckets from the shortest of the sorted trips to the longest.
func histogram(trips []time.Duration) (buckets []bucket) {
	for decade := time.Microsecond; len(trips) > 0; decade *= 10 {
		for _, limit := range []time.Duration{decade, 2 * decade, 5 * decade} {
			count, _ := slices.BinarySearch(trips, limit)
			if count > 0 || len(buckets) > 0 && len(trips) > 0 {
				buckets = append(buckets, bucket{limit, count})
			}
			trips = trips[count:]
		}
	}
	return buckets
}

// span rounds to three figures.
func span(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
