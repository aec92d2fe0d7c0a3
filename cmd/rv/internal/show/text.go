package show

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Printable writes control characters, and bytes that are not UTF-8, as \xNN.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var escaped []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unprintable(r) {
			escaped = appendHex(escaped, []byte(text[:size]))
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

func unprintable(r rune) bool { return r == utf8.RuneError || steers(r) }

// steers says whether a terminal would obey a character, and not just draw it.
func steers(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r)
}

// tame escapes, in line[from:], what the text and JSON forms leave as it is
// although it steers: a CR, for one, would let a sender overwrite the line.
func tame(line []byte, from int, escape func(dst, char []byte) []byte) []byte {
	wild := func(r rune) bool { return r != '\n' && r != '\t' && steers(r) }
	for from < len(line) && line[from] >= ' ' && line[from] <= '~' {
		from++
	}
	at := bytes.IndexFunc(line[from:], wild)
	if at < 0 {
		return line
	}
	line, rest := line[:from+at], bytes.Clone(line[from+at:])
	for len(rest) > 0 {
		r, size := utf8.DecodeRune(rest)
		if wild(r) {
			line = escape(line, rest[:size])
		} else {
			line = append(line, rest[:size]...)
		}
		rest = rest[size:]
	}
	return line
}

func appendHex(dst, char []byte) []byte {
	for _, b := range char {
		dst = fmt.Appendf(dst, `\x%02x`, b)
	}
	return dst
}

func appendJSONEscape(dst, char []byte) []byte {
	r, _ := utf8.DecodeRune(char)
	return fmt.Appendf(dst, `\u%04x`, r)
}

// busText makes a subject readable, from the bytes that it has on the bus.
func busText(raw string, enc encoding.Encoding) string {
	if enc != nil {
		// A decoder marks what it cannot read, and the bytes say more than the mark.
		if text, err := enc.NewDecoder().String(raw); err == nil && !strings.ContainsRune(text, utf8.RuneError) {
			raw = text
		}
	}
	return Printable(raw)
}
