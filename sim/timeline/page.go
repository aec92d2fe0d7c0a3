package timeline

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/rvbus/rvbus/sim"
)

// mostViolations is how many the page explains. Later ones are seldom more than
// echoes of the first.
const mostViolations = 8

//go:embed page.html page.css page.js
var files embed.FS

var pageTemplate = template.Must(template.ParseFS(files, "page.html", "page.css", "page.js"))

type page struct {
	Name, Replay, About, Size, Scenario string
	Seed, Trace                         uint64
	Figures                             []figure
	Violations                          []violation
	Unshown                             int
	Drawing                             drawing
}

type figure struct{ Name, Value, Detail string }

type violation struct {
	Checker, Rule, Text, When string
	// Model is a page of its own, which is shown in a sandbox.
	Model string
}

// Write draws a run, which should have been made with sim.Options.Packets. The
// name is its scenario's, and replay is the command that repeats it.
func Write(w io.Writer, r *sim.Result, name, replay string) error {
	shown := r.Violations[:min(len(r.Violations), mostViolations)]
	p := page{
		Name: name, Replay: replay, About: r.Scenario.About, Size: r.Scenario.Size(), Scenario: string(r.Scenario.YAML()),
		Seed: r.Seed, Trace: r.Trace, Figures: figures(r.Report),
		Unshown: len(r.Violations) - len(shown), Drawing: draw(r.History, shown),
	}
	for _, v := range shown {
		card := violation{Checker: v.Checker, Rule: v.Rule, Text: v.Text, When: "at " + brief(min(v.At, r.History.End))}
		if v.Host >= 0 && v.Host < len(r.History.Hosts) {
			card.When += " on " + r.History.Hosts[v.Host].Name
		}
		if v.Page != nil {
			var err error
			if card.Model, err = v.Page(); err != nil {
				return fmt.Errorf("draw the %s checker's model: %w", v.Checker, err)
			}
		}
		p.Violations = append(p.Violations, card)
	}
	return pageTemplate.Execute(w, p)
}

func figures(r sim.Report) []figure {
	advisories := 0
	for _, n := range r.Advisories {
		advisories += n
	}
	return []figure{
		{"Delivered", fmt.Sprint(r.Delivered), fmt.Sprintf("from %d sent", r.Sent)},
		{"Lost", fmt.Sprint(r.Lost), fmt.Sprintf("advisories: %d", advisories)},
		{"Median latency", brief(r.Latency.P50), fmt.Sprintf("p99 %s, max %s", brief(r.Latency.P99), brief(r.Latency.Max))},
		{"Repair overhead", fmt.Sprintf("%.1f%%", 100*r.RepairOverhead()),
			fmt.Sprintf("requests: %d, repairs: %d", r.Traffic["request"].Packets, r.Traffic["repair"].Packets)},
		{"Peak memory", fmt.Sprintf("%d KiB", (r.PeakMemory+1023)/1024), "in one daemon"},
	}
}

// brief keeps four digits or so.
func brief(d time.Duration) string {
	unit := time.Microsecond
	for d/unit >= 10_000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
