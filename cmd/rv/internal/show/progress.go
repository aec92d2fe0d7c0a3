package show

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Progress is a line that is rewritten in place on a terminal, and added now
// and then to a log.
type Progress struct {
	out      *os.File
	terminal bool
	shown    time.Time
	width    int
}

// NewProgress returns a progress line that has shown nothing yet.
func NewProgress(out *os.File) *Progress {
	info, err := out.Stat()
	return &Progress{out: out, terminal: err == nil && info.Mode()&fs.ModeCharDevice != 0, shown: time.Now()}
}

// Update shows how far a job has come, unless it has done so just now.
func (p *Progress) Update(job string, done, total int) {
	pause := 2 * time.Second
	if p.terminal {
		pause = 40 * time.Millisecond
	}
	if time.Since(p.shown) < pause {
		return
	}
	p.shown = time.Now()
	if !p.terminal {
		fmt.Fprintf(p.out, "%s: %s of %s\n", job, Count(done), Count(total))
		return
	}
	const length = 24
	line := fmt.Sprintf("%s [%-*s] %s of %s", job, length, Bar(done, total, length), Count(done), Count(total))
	fmt.Fprintf(p.out, "\r%-*s", p.width, line)
	p.width = max(p.width, utf8.RuneCountInString(line))
}

// Clear makes way for other output.
func (p *Progress) Clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
		p.width = 0
	}
	p.shown = time.Now()
}

// Bar draws a share of a whole. Any share above nothing shows.
func Bar(part, whole, length int) string {
	return strings.Repeat("#", (min(part, whole)*length+whole-1)/whole)
}

// Count writes a number that is not negative in groups of three digits.
func Count[N int | uint64](n N) string {
	text := strconv.FormatUint(uint64(n), 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
