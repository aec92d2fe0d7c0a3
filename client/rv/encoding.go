package rv

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// vendorNames are the spellings of Java and Windows, in lower case and without
// hyphens or underscores, that neither registry knows in every form.
var vendorNames = map[string]string{
	"ms949": "euc-kr", "cp949": "euc-kr", "euckr": "euc-kr",
	"ms950": "big5", "cp950": "big5",
	"ms936": "gbk", "cp936": "gbk",
	"ms932": "shift_jis", "cp932": "shift_jis", "shiftjis": "shift_jis",
	"eucjp": "euc-jp", "latin1": "iso-8859-1", "iso88591": "iso-8859-1",
}

// LookupEncoding finds a character set by its IANA, WHATWG or Java name, such as
// MS949, Big5, GBK, Shift_JIS or Latin-1, in any letter case. For UTF-8 and the
// empty name it returns nil, which leaves bytes unchanged.
func LookupEncoding(name string) (encoding.Encoding, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	if key == "" {
		return nil, nil //nolint:nilnil // nil is the encoding that changes nothing.
	}
	if standard, ok := vendorNames[strings.NewReplacer("-", "", "_", "").Replace(key)]; ok {
		key = standard
	}
	// IANA comes first because WHATWG reads Latin-1 as windows-1252.
	enc, _ := ianaindex.IANA.Encoding(key)
	if enc == nil {
		enc, _ = htmlindex.Get(key)
	}
	switch {
	case enc == nil:
		return nil, fmt.Errorf("unknown encoding %q; some are UTF-8, MS949, Big5, GBK, Shift_JIS and Latin-1", name)
	case enc == unicode.UTF8:
		return nil, nil //nolint:nilnil // As above.
	case !keepsSubjects(enc):
		return nil, fmt.Errorf("encoding %q cannot be used: it does not extend ASCII, which subjects and strings rely on", name)
	}
	return enc, nil
}

// keepsSubjects rules out UTF-16, EBCDIC, and the 7-bit encodings, whose other
// characters are made of bytes that read as dots and wildcards.
func keepsSubjects(enc encoding.Encoding) bool {
	const ascii = "_A.*.>~{\x1b$B"
	decoded, err := enc.NewDecoder().String(ascii)
	return err == nil && decoded == ascii
}

func encodeText(text string, enc encoding.Encoding) (string, error) {
	if enc == nil || isASCII(text) {
		return text, nil
	}
	encoded, err := enc.NewEncoder().String(text)
	if err != nil {
		return "", fmt.Errorf("%q cannot be written in %v", text, enc)
	}
	return encoded, nil
}

func decodeText(text string, enc encoding.Encoding) string {
	if enc == nil || isASCII(text) {
		return text
	}
	decoded, _ := enc.NewDecoder().String(text) // a decoder replaces what it cannot read
	return decoded
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}
