package session

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
)

// Charset turns what a user types into the bus's bytes. The zero value leaves
// them as they are.
type Charset struct{ Encoding encoding.Encoding }

// LookupCharset finds a character set as [rv.LookupEncoding] does.
func LookupCharset(name string) (Charset, error) {
	enc, err := rv.LookupEncoding(name)
	return Charset{enc}, err
}

func (c Charset) encode(text []byte) ([]byte, error) {
	if c.Encoding == nil {
		return text, nil
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%.40q is not UTF-8; if it is in %v already, leave out -encoding", text, c.Encoding)
	}
	raw, err := c.Encoding.NewEncoder().Bytes(text)
	if err != nil {
		return nil, fmt.Errorf("%.40q cannot be written in %v", text, c.Encoding)
	}
	return raw, nil
}

// Subject converts a subject, and checks it.
func (c Charset) Subject(text string) (string, error) {
	raw, err := c.encode([]byte(text))
	if err == nil {
		_, err = subject.Parse(string(raw))
	}
	return string(raw), err
}

// AppendData appends the message that tibrvsend makes of a text.
func (c Charset) AppendData(dst, text []byte) (rvmsg.View, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("a string cannot hold a NUL byte; -json can send any bytes, as an opaque field")
	}
	raw, err := c.encode(text)
	if err != nil {
		return nil, err
	}
	b := rvmsg.NewBuilder(dst)
	b.String("DATA", string(raw))
	return b.Bytes(), b.Err()
}
