package show

import (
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
			for i := range size {
				escaped = fmt.Appendf(escaped, `\x%02x`, text[i])
			}
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

func unprintable(r rune) bool {
	return unicode.IsControl(r) || r == utf8.RuneError || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r)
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
