package feed

import (
	"context"
	"io"
	"time"
)

const (
	chunkSize = 64 << 10
	// lull is a pause in the input that is longer than a busy pipe's.
	lull = 2 * time.Millisecond
)

// source reads an input on another goroutine, because a read of standard input
// cannot be interrupted. Its first error is final.
type source struct {
	ctx    context.Context
	onLull func()
	chunks chan chunk
	chunk
}

type chunk struct {
	data []byte
	err  error
}

func newSource(ctx context.Context, input io.Reader, onLull func()) *source {
	s := &source{ctx: ctx, onLull: onLull, chunks: make(chan chunk)}
	go func() {
		// One buffer is filled while the other is being used.
		buffers := [2][]byte{make([]byte, chunkSize), make([]byte, chunkSize)}
		for i := 0; ; i ^= 1 {
			n, err := input.Read(buffers[i])
			select {
			case s.chunks <- chunk{buffers[i][:n], err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return s
}

func (s *source) Read(p []byte) (int, error) {
	for quiet := time.After(lull); len(s.data) == 0; {
		if s.err != nil {
			return 0, s.err
		}
		select {
		case s.chunk = <-s.chunks:
		case <-quiet:
			s.onLull()
		case <-s.ctx.Done():
			s.err = s.ctx.Err()
		}
	}
	n := copy(p, s.data)
	s.data = s.data[n:]
	return n, nil
}
