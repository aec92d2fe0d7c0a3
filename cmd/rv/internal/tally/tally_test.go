package tally

import (
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
)

func TestEveryFaultIsCounted(t *testing.T) {
	series := NewSeries(3, 10)
	const damaged = -1
	for _, tc := range []struct {
		name     string
		arrivals []int
		want     Counts
	}{
		{"all is well", []int{0, 1, 2}, Counts{Arrived: 3}},
		{"a gap", []int{0, 2}, Counts{Arrived: 2, Missing: 1}},
		{"a lost tail", []int{0}, Counts{Arrived: 1, Missing: 2}},
		{"a repeat does not fill a gap", []int{0, 0, 2}, Counts{Arrived: 2, Missing: 1, Repeated: 1}},
		{"a swap", []int{1, 0, 2}, Counts{Arrived: 3, Late: 1}},
		{"a number beyond the series", []int{0, 1, 2, 64}, Counts{Arrived: 3, Damaged: 1}},
		{"a changed byte", []int{0, 1, damaged}, Counts{Arrived: 2, Missing: 1, Damaged: 1}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tally := New(series)
			for _, n := range tc.arrivals {
				body := series.Append(nil, max(n, 0))
				if n == damaged {
					body[len(body)-1]++
				}
				tally.Take(&rv.Message{Message: body.Message()})
			}
			// It must return whether or not the series is complete.
			if err := Wait(t.Context(), time.Millisecond, func(int) {}, tally); err != nil {
				t.Fatal(err)
			}
			got := tally.Counts()
			if got != tc.want || (got.Err() == nil) != (tc.want == Counts{Arrived: 3}) {
				t.Errorf("got %+v with error %v, want %+v", got, got.Err(), tc.want)
			}
		})
	}
}
