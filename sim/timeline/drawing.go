package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rvbus/rvbus/sim/history"
)

// These keep a page to a few megabytes.
const (
	mostMarks  = 40_000
	mostPoints = 20_000
)

// drawing is what the page's script is given. Times are in nanoseconds.
type drawing struct {
	End, Calm time.Duration
	// Busy ends the stretch that the page shows at first.
	Busy    time.Duration
	Lanes   []lane
	Faults  []band
	Flags   []flag
	Latency []latencyPoint
}

type lane struct {
	Name, Detail string
	Rows         []row
	// Memory is pairs of a time and the bytes that the host's daemons held from then.
	Memory [][2]int64
}

type row struct {
	Kind  kind
	Total int
	Marks []mark
}

// mark is one event, or Count that were too close to keep apart, with the
// first one's text.
type mark struct {
	At    time.Duration
	Lasts time.Duration `json:",omitzero"`
	Count int
	Text  string
}

type band struct {
	From, To time.Duration
	Effect   history.Effect
	Text     string
	// Hosts is empty for a fault of the whole site.
	Hosts []int
}

type flag struct {
	At   time.Duration
	Host int
	Text string
}

// latencyPoint is the time, median and worst of neighbouring deliveries.
type latencyPoint [3]time.Duration

func draw(h *history.History, violations []history.Violation) drawing {
	d := drawing{End: max(h.End, time.Millisecond), Calm: min(h.Calm, h.End), Busy: busy(h), Latency: latencies(h)}
	events := gather(h)
	grain := grainFor(events, d.End)
	for host, byKind := range events {
		l := lane{Name: h.Hosts[host].Name, Detail: h.Hosts[host].Addr.String(), Memory: memory(h, host)}
		for _, k := range kinds {
			if list := byKind[k]; len(list) > 0 {
				l.Rows = append(l.Rows, row{k, len(list), merge(list, grain)})
			}
		}
		d.Lanes = append(d.Lanes, l)
	}
	for _, f := range h.Faults {
		d.Faults = append(d.Faults, band{f.From, min(f.To, h.End), f.Effect, f.Text, f.Hosts})
	}
	for _, v := range violations {
		d.Flags = append(d.Flags, flag{min(v.At, h.End), v.Host, v.String()})
	}
	return d
}

// busy is when the workload's last message was sent or delivered. The long quiet
// after that, with its probes, would squeeze the rest into a corner.
func busy(h *history.History) (last time.Duration) {
	for i := range h.Messages {
		if m := &h.Messages[i]; !m.Probe {
			last = max(last, m.Made)
		}
	}
	for i := range h.Conns {
		for _, d := range h.Conns[i].Deliveries {
			if d.Message < 0 || !h.Messages[d.Message].Probe {
				last = max(last, d.At)
			}
		}
	}
	return last
}

// grainFor returns about the finest time that keeps the marks within their limit.
func grainFor(events []map[kind][]event, end time.Duration) time.Duration {
	for grain := time.Duration(0); ; grain = max(2*grain, time.Microsecond) {
		marks := 0
		for _, byKind := range events {
			for _, list := range byKind {
				for rest := list; len(rest) > 0 && marks <= mostMarks; marks++ {
					rest = rest[together(rest, grain):]
				}
			}
		}
		if marks <= mostMarks || grain > end {
			return grain
		}
	}
}

// together counts the events that share a mark with the first.
func together(list []event, grain time.Duration) int {
	n, _ := slices.BinarySearchFunc(list, list[0].at+grain, func(e event, t time.Duration) int { return cmp.Compare(e.at, t) })
	return max(n, 1)
}

func merge(list []event, grain time.Duration) []mark {
	var marks []mark
	for len(list) > 0 {
		n := together(list, grain)
		marks = append(marks, mark{list[0].at, list[n-1].at - list[0].at, n, list[0].text()})
		list = list[n:]
	}
	return marks
}

func latencies(h *history.History) []latencyPoint {
	var all [][2]time.Duration
	for i := range h.Conns {
		for _, d := range h.Conns[i].Deliveries {
			if d.Message >= 0 {
				all = append(all, [2]time.Duration{d.At, d.At - h.Messages[d.Message].Made})
			}
		}
	}
	slices.SortFunc(all, func(a, b [2]time.Duration) int { return cmp.Compare(a[0], b[0]) })
	var points []latencyPoint
	for group := range slices.Chunk(all, 1+len(all)/mostPoints) {
		slices.SortFunc(group, func(a, b [2]time.Duration) int { return cmp.Compare(a[1], b[1]) })
		worst := group[len(group)-1]
		points = append(points, latencyPoint{worst[0], group[len(group)/2][1], worst[1]})
	}
	return points
}

// memory sums the gauges of a host's daemons. Thinning keeps the peaks.
func memory(h *history.History, host int) [][2]int64 {
	changes := map[time.Duration]int{}
	for i := range h.Daemons {
		if d, held := &h.Daemons[i], 0; d.Host == host {
			for _, s := range d.Memory {
				changes[s.At] += s.Bytes - held
				held = s.Bytes
			}
			changes[min(d.To, h.End)] -= held
		}
	}
	times := slices.Sorted(maps.Keys(changes))
	var points [][2]int64
	held := 0
	for group := range slices.Chunk(times, 1+2*len(times)*len(h.Hosts)/mostPoints) {
		peak := 0
		for _, at := range group {
			held += changes[at]
			peak = max(peak, held)
		}
		if points = append(points, [2]int64{int64(group[0]), int64(peak)}); held != peak {
			points = append(points, [2]int64{int64(group[len(group)-1]), int64(held)})
		}
	}
	return points
}
