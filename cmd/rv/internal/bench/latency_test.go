package bench

import (
	"testing"
	"time"
)

func TestLatencyReport(t *testing.T) {
	trips := []time.Duration{1234567 * time.Nanosecond}
	for us := 99; us >= 1; us-- {
		trips = append(trips, time.Duration(us+10)*time.Microsecond)
	}
	const want = `Round trip: median 60µs, p90 100µs, p99 109µs, p99.9 1.23ms, max 1.23ms
  100 requests, one at a time, each answered with its echo

  under   20µs         9  ########
  under   50µs        30  ########################
  under  100µs        50  ########################################
  under  200µs        10  ########
  under  500µs         0
  under    1ms         0
  under    2ms         1  #
`
	if got := latencyReport(trips); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
