package sim

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/rvbus/rvbus/sim/history"
)

// logbook is a daemon's log handler. It writes to the history, in simulated time.
type logbook struct {
	w     *world
	life  int
	attrs []slog.Attr
}

func (l *logbook) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (l *logbook) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &logbook{l.w, l.life, slices.Concat(l.attrs, attrs)}
}

func (l *logbook) WithGroup(string) slog.Handler { return l }

func (l *logbook) Handle(_ context.Context, r slog.Record) error {
	w, d := l.w, &l.w.h.Daemons[l.life]
	line := history.Line{At: w.Now(), Level: r.Level.String(), Message: r.Message, Attrs: map[string]string{}}
	var text strings.Builder
	for _, a := range slices.AppendSeq(slices.Clone(l.attrs), r.Attrs) {
		line.Attrs[a.Key] = a.Value.Resolve().String()
		fmt.Fprintf(&text, " %s=%s", a.Key, line.Attrs[a.Key])
	}
	d.Log = append(d.Log, line)
	if r.Message == "panic" {
		w.fail("panic", d.Host, "in the daemon on %s:%s", w.hosts[d.Host].name, &text)
	}
	if w.options.Log == nil {
		return nil
	}
	_, err := fmt.Fprintf(w.options.Log, "%11.6f %s %s %s%s\n", line.At.Seconds(), w.hosts[d.Host].name, line.Level, line.Message, &text)
	return err
}
