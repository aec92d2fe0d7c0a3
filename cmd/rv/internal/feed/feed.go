package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rvbus/rvbus/cmd/rv/internal/session"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

// jsonGrowth is how much longer than the largest message a line of JSON may be.
// The longest spelling of a byte, \u0001, takes six.
const jsonGrowth = 8

// Config says how to read lines.
type Config struct {
	JSON bool
	// Subject is in the bus's bytes. With JSON it may be empty, for each line's own.
	Subject string
	Charset session.Charset
}

type feeder struct {
	Config
	session *session.Session
	text    rvmsg.View // reused for each line
}

// Send sends a message for each line, until the input or ctx ends. It stops at
// the first bad line, with all that came before it sent.
func Send(ctx context.Context, s *session.Session, input io.Reader, config Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// With each lull confirmed, a daemon that restarts in one leaves no doubt
	// about the messages before it.
	confirm := func() { s.Confirm(ctx) }
	defer confirm()

	limit := s.Status().MaxMessage
	if config.JSON {
		limit *= jsonGrowth
	}
	f := feeder{Config: config, session: s}
	lines := newLines(newSource(ctx, input, confirm), limit)
	for number := 1; ; number++ {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f.send(ctx, number, line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
}

func (f *feeder) send(ctx context.Context, number int, line []byte) (err error) {
	if f.JSON {
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		}
		to, m, err := f.parse(line)
		if err != nil {
			return err
		}
		return f.session.Publish(ctx, to, m)
	}
	if len(line) == 0 {
		f.session.Notes.Once("line %d is empty; each empty line is sent as an empty text", number)
	}
	if bytes.IndexByte(line, '\r') >= 0 {
		f.session.Notes.Once("line %d holds a CR, which is sent as part of it; only LF and CRLF end a line", number)
	}
	if f.text, err = f.Charset.AppendData(f.text[:0], line); err != nil {
		return err
	}
	return f.session.Publish(ctx, f.Subject, f.text)
}
