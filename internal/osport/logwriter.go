package osport

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// logBufferSize bounds the lines that wait. Past it new ones are dropped,
	// and their number is logged when the output moves again.
	logBufferSize = 1 << 20
	logCloseWait  = time.Second
)

// LogWriter stands between a logger and an output that may stall, such as a
// pipe that nobody reads, so that logging never stops a loop.
type LogWriter struct {
	out io.Writer

	mu      sync.Mutex
	lines   [][]byte
	size    int
	dropped int
	idle    chan struct{} // nil unless a goroutine is writing; closed when it ends
}

// NewLogWriter returns a writer that passes lines to out.
func NewLogWriter(out io.Writer) *LogWriter { return &LogWriter{out: out} }

// Write takes one line, and never waits or fails.
func (w *LogWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.size+len(line) > logBufferSize {
		w.dropped++
	} else {
		w.lines = append(w.lines, append([]byte(nil), line...))
		w.size += len(line)
	}
	if w.idle == nil {
		w.idle = make(chan struct{})
		go w.pass()
	}
	return len(line), nil
}

func (w *LogWriter) pass() {
	for {
		w.mu.Lock()
		lines, dropped := w.lines, w.dropped
		w.lines, w.size, w.dropped = nil, 0, 0
		if len(lines) == 0 && dropped == 0 {
			close(w.idle)
			w.idle = nil
			w.mu.Unlock()
			return
		}
		w.mu.Unlock()
		// A line at a time, so that a rotating file never splits one. There is
		// nowhere to report a failure.
		for _, line := range lines {
			_, _ = w.out.Write(line)
		}
		if dropped > 0 {
			_, _ = fmt.Fprintf(w.out, "time=%s level=WARN msg=\"log output stalled\" lines_dropped=%d\n",
				time.Now().Format("2006-01-02T15:04:05.000Z07:00"), dropped)
		}
	}
}

// Flush waits for the lines written so far, but for no more than a second.
func (w *LogWriter) Flush() {
	w.mu.Lock()
	idle := w.idle
	w.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(logCloseWait):
		}
	}
}
