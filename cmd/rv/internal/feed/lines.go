package feed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lines splits an input. A bufio.Scanner would search a long line again from its
// start after every read, and would hand over half a line when interrupted.
type lines struct {
	in    *bufio.Reader
	limit int
	long  []byte
}

func newLines(input io.Reader, limit int) *lines {
	in := bufio.NewReaderSize(input, chunkSize)
	// BOMOverride waits for three bytes, which would hold up a short first line
	// from a live source. Every mark starts with one of the highest bytes.
	if first, err := in.Peek(1); err == nil && first[0] >= 0xEF {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), chunkSize)
	}
	return &lines{in: in, limit: limit}
}

// next returns a line without its end, valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	line, err := l.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(l.long) > l.limit {
				return nil, fmt.Errorf("it is longer than %d bytes, too long for a message", l.limit)
			}
			line, err = l.in.ReadSlice('\n')
			l.long = append(l.long, line...)
		}
		line = l.long
	}
	if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), nil
}
