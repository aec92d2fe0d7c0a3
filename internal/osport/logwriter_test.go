package osport

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestStalledLogDropsLinesAndSaysHowMany(t *testing.T) {
	const lines = 5000
	reader, stalled := io.Pipe()
	w := NewLogWriter(stalled)
	for range lines {
		must(fmt.Fprintln(w, strings.Repeat("x", 1000)))
	}
	kept, dropped := 0, 0
	for scanner := bufio.NewScanner(reader); kept+dropped < lines && scanner.Scan(); {
		if _, count, ok := strings.Cut(scanner.Text(), "lines_dropped="); ok {
			var n int
			must(fmt.Sscan(count, &n))
			dropped += n
		} else {
			kept++
		}
	}
	w.Flush()
	if kept+dropped != lines || kept > 2*logBufferSize/1000 {
		t.Errorf("%d lines kept and %d dropped, of %d", kept, dropped, lines)
	}
}
