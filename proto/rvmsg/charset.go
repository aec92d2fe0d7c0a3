package rvmsg

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// encodeText converts UTF-8 to a site's encoding. It never substitutes a character.
func encodeText(text string, enc encoding.Encoding) (string, error) {
	if enc == nil {
		return text, nil
	}
	raw, err := enc.NewEncoder().Bytes([]byte(text))
	if err != nil || !utf8.ValidString(text) {
		return "", invalid("%.40q cannot be written in %v", strings.Clone(text), enc)
	}
	return string(raw), nil
}

// decodeText converts a site's encoding to UTF-8, and reports whether the bytes were text in it.
func decodeText(raw []byte, enc encoding.Encoding) (string, bool) {
	if enc == nil {
		return string(raw), true
	}
	text, err := enc.NewDecoder().String(string(raw))
	// Decoders mark what they cannot read with U+FFFD, and report no error.
	return text, err == nil && (!strings.ContainsRune(text, utf8.RuneError) || encodesTo(text, raw, enc))
}

func encodesTo(text string, raw []byte, enc encoding.Encoding) bool {
	back, err := encodeText(text, enc)
	return err == nil && back == string(raw)
}
