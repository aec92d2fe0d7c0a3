package rvmsg

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// checkJSONIsStable checks that JSON which we wrote is read back to the same JSON.
func checkJSONIsStable(t *testing.T, text []byte, enc encoding.Encoding) {
	t.Helper()
	v, err := ParseJSON(text, enc)
	must(t, err)
	if again, err := AppendJSON(nil, v, enc); !bytes.Equal(again, text) {
		t.Fatalf("%s became %s, %v", text, again, err)
	}
}

func FuzzMessage(f *testing.F) {
	for i, v := range vectors(f) {
		if len(v.Hex) < 1000 {
			f.Add(unhex(f, v.Hex)[HeaderSize:], uint8(i))
		}
	}
	v, err := Marshal(map[string]any{"from": "a", "List": []Header{{}}, "Extra": Header{}, "Doc": Document("a"), "size": 1}, nil)
	must(f, err)
	f.Add([]byte(v[HeaderSize:]), uint8(0))

	f.Fuzz(func(t *testing.T, fields []byte, choice uint8) {
		v, enc := wrap(fields), encodings[int(choice)%len(encodings)]
		if text := AppendText(nil, v, enc, TextOptions{Opaque: true}); !utf8.Valid(text) || bytes.IndexByte(text, 0x1b) >= 0 {
			t.Fatalf("unsafe text %q", text)
		}
		// These may fail on any input, but must not panic, even on bytes that do not parse.
		m := v.Message()
		m.SetEncoding(enc)
		for f := range v.Fields() {
			_, _ = m.Text(string(f.Name))
			_, _ = m.Bytes(string(f.Name))
			_ = f.Scan(new(any), enc)
		}
		_, _ = Parse(fields)
		_, _ = Marshal(&m, nil)
		_ = Unmarshal(v, new(everything), enc)
		_ = Unmarshal(v, new(map[string]any), enc)

		_, err := Parse(v)
		if added := m.Add("n", 1); (added == nil) != (err == nil) {
			t.Fatalf("Parse gave %v, but Add %v", err, added)
		}
		if text, err := AppendJSON(nil, v, enc); err == nil {
			checkJSONIsStable(t, text, enc)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for i, v := range vectors(f) {
		if len(v.Fields) < 1000 {
			f.Add([]byte(v.Fields), uint8(i))
		}
	}
	f.Add([]byte(`[{"name":{"hex":"ff"},"type":"type200","value":"00","id":1}]`), uint8(0))

	f.Fuzz(func(t *testing.T, input []byte, choice uint8) {
		enc := encodings[int(choice)%len(encodings)]
		if v, err := ParseJSON(input, enc); err == nil {
			text, err := AppendJSON(nil, v, enc)
			must(t, err)
			checkJSONIsStable(t, text, enc)
		}
	})
}
