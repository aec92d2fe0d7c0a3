package subject

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func ExampleMatch() {
	pattern := MustParse("PRICE.*.IBM")
	fmt.Println(Match(pattern, MustParse("PRICE.NYSE.IBM")), Match(pattern, MustParse("PRICE.IBM")))
	// Output: true false
}

func TestMatch(t *testing.T) {
	for _, tc := range []struct {
		name, pattern, subject string
		want                   bool
	}{
		{"star takes one element", "A.*", "A.b", true},
		{"star never takes two", "A.*", "A.B.C", false},
		{"star never takes none", "A.*.Z", "A.Z", false},
		{"case matters", "A.*", "a.B", false},
		{"tail takes many", "A.>", "A.B.C.D", true},
		{"tail needs at least one", "A.*.>", "A.B", false},
		{"a star within an element is a character", "A*", "AB", false},
		{"a wild send reaches a literal", "A.B", "A.>", true},
		{"but not a shorter one", "A", "A.>", false},
		{"patterns overlap", "A.*", "*.B", true},
		{"advisories are ordinary", ">", "_RV.INFO.X", true},
		{"inboxes are not", ">", "_INBOX.A.1", false},
		{"not even for a star", "*.A.1", "_INBOX.A.1", false},
		{"unless asked for by name", "_INBOX.A.>", "_INBOX.A.1", true},
		{"a wild send reaches no inbox", "_INBOX.A.1", ">", false},
		{"even by name", "_INBOX.A.1", "_INBOX.>", false},
		{"a longer first element is no inbox", ">", "_INBOXES.A", true},
	} {
		if got := Match(MustParse(tc.pattern), MustParse(tc.subject)); got != tc.want {
			t.Errorf("%s: Match(%q, %q) = %v", tc.name, tc.pattern, tc.subject, got)
		}
	}
}

func TestParseLimits(t *testing.T) {
	longest := strings.Repeat("x", MaxElementSize)
	for text, want := range map[string]error{
		"": errEmpty, ".A": errEmptyElement, "A.": errEmptyElement, "A..B": errEmptyElement,
		"A.>.B": errTail, "A\x00": errCharacter, longest + "x": errLongElement,
		strings.Repeat("A.", MaxElements) + "A":              errTooMany,
		strings.Repeat(longest+".", MaxElements-1) + longest: nil,
	} {
		if got, err := Append([]byte("kept"), text); !errors.Is(err, want) || err != nil && string(got) != "kept" {
			t.Errorf("%.20q: got %v, want %v", text, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for digits, want := range map[string]error{
		"0203410004424300": nil, "": errEmpty, "00": errEmpty, "02034100": errLengths, "0103410000": errLengths,
		"01044100": errLengths, "01034141": errLengths, "0100": errLengths, "010200": errEmptyElement,
		"01032e00": errCharacter, "01030000": errCharacter, "02033e00034100": errTail,
	} {
		wire, _ := hex.DecodeString(digits)
		if err := Check(wire); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", digits, err, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		elements := rapid.SliceOfN(rapid.StringMatching(`\*|[^.\x00>]{1,9}`), 1, 9).Draw(t, "elements")
		text := strings.Join(elements, ".")
		s := MustParse(text)
		if Check(s) != nil || s.String() != text || s.Len() != len(elements) || s.Element(s.Len()) != nil {
			t.Fatalf("%q became %q", text, s)
		}
		for i, want := range elements {
			if got := s.Element(i); string(got) != want {
				t.Fatalf("element %d is %q", i, got)
			}
		}
		if s.Wild() != strings.Contains("."+text+".", ".*.") {
			t.Fatalf("Wild is %v", s.Wild())
		}
	})
}

func TestDoesNotAllocate(t *testing.T) {
	buf, pattern := make([]byte, 0, 64), MustParse("FEED.*.>")
	if n := testing.AllocsPerRun(100, func() {
		if s, err := Append(buf, "FEED.REC.IBM.N"); err != nil || Check(s) != nil || !Match(pattern, s) {
			t.Fatal(err)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
