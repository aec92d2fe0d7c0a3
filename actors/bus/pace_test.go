package bus

import "testing"

func TestWhoIsALaggard(t *testing.T) {
	const minPace = 4 << 20
	for _, tc := range []struct {
		name   string
		sample func(tick int) Sample
		want   Verdict
		after  int
	}{
		{"frozen, with others waiting", func(int) Sample { return Sample{Backlog: true, Behind: true, Starving: true} }, Slow, 10},
		{"frozen and alone", func(int) Sample { return Sample{Backlog: true, Behind: true} }, Stuck, 50},
		{"frozen with a short backlog", func(int) Sample { return Sample{Backlog: true, Starving: true} }, Stuck, 50},
		{"slow and alone", func(int) Sample { return Sample{Backlog: true, Behind: true, Took: 1} }, Unchanged, 0},
		{"at the minimum pace", func(int) Sample { return Sample{true, true, minPace/10 + 1, true} }, Unchanged, 0},
		{"just under it", func(int) Sample { return Sample{true, true, minPace/10 - 1, true} }, Slow, 10},
		{"others wait only half the time", func(tick int) Sample { return Sample{true, true, 1, tick%2 == 0} }, Unchanged, 0},
		{"behind now and then", func(tick int) Sample { return Sample{true, tick%9 != 0, 1, true} }, Unchanged, 0},
	} {
		var p Pace
		got, after := Unchanged, 0
		for tick := 1; tick <= 200 && got == Unchanged; tick++ {
			if got = p.Judge(tc.sample(tick), minPace); got != Unchanged {
				after = tick
			}
		}
		if got != tc.want || after != tc.after {
			t.Errorf("%s: verdict %d after %d samples, want %d after %d", tc.name, got, after, tc.want, tc.after)
		}
	}
}

func TestALaggardIsForgivenAMinuteAfterItHasCaughtUp(t *testing.T) {
	var p Pace
	p.Name()
	for range 1000 {
		p.Judge(Sample{Backlog: true, Behind: true, Took: 1}, 0)
	}
	samples := 1
	for p.Judge(Sample{}, 0) != Forgiven {
		samples++
	}
	if samples != 600 || p.Laggard() {
		t.Errorf("forgiven after %d samples, want 600", samples)
	}
}
