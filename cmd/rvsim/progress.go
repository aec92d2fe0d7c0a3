package main

import (
	"fmt"
	"io/fs"
	"os"
	"time"
)

// progress is a line on standard error: rewritten in place on a terminal, and
// added now and then to a log.
type progress struct {
	terminal bool
	shown    time.Time
	width    int
}

func newProgress() *progress {
	info, err := os.Stderr.Stat()
	return &progress{terminal: err == nil && info.Mode()&fs.ModeCharDevice != 0, shown: time.Now()}
}

func (p *progress) update(line string) {
	switch since := time.Since(p.shown); {
	case p.terminal && since > 200*time.Millisecond:
		fmt.Fprintf(os.Stderr, "\r%-*s", p.width, line)
		p.shown, p.width = time.Now(), max(p.width, len(line))
	case since > 10*time.Second:
		fmt.Fprintln(os.Stderr, line)
		p.shown = time.Now()
	}
}

// clear makes way for other output.
func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
