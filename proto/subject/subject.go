package subject

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// The limits of the wire form, whose counts and lengths are single bytes.
const (
	MaxElements    = 255
	MaxElementSize = 253
)

// ErrInvalid is wrapped by every error of this package.
var ErrInvalid = errors.New("invalid subject")

var (
	errEmpty        = fmt.Errorf("%w: it is empty", ErrInvalid)
	errEmptyElement = fmt.Errorf("%w: an element is empty (a leading, trailing or doubled dot)", ErrInvalid)
	errLongElement  = fmt.Errorf("%w: an element is longer than %d bytes", ErrInvalid, MaxElementSize)
	errTooMany      = fmt.Errorf("%w: it has more than %d elements", ErrInvalid, MaxElements)
	errCharacter    = fmt.Errorf("%w: an element holds a NUL or a dot", ErrInvalid)
	errTail         = fmt.Errorf("%w: the wildcard > must be the last element", ErrInvalid)
	errLengths      = fmt.Errorf("%w: its lengths do not agree with its bytes", ErrInvalid)
)

// Subject is the wire form: a count of elements, then each element as its
// length plus two, its bytes and a NUL. Equal subjects have equal bytes.
// A nil Subject has no elements and matches nothing.
type Subject []byte

// Parse converts dotted text to the wire form.
func Parse(text string) (Subject, error) {
	wire, err := Append(make([]byte, 0, len(text)+strings.Count(text, ".")+3), text)
	if err != nil {
		return nil, err
	}
	return wire, nil
}

// MustParse is [Parse] for constants. It panics on an error.
func MustParse(text string) Subject {
	s, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return s
}

// Append appends the wire form of text to dst. On an error it returns dst as it was.
func Append(dst []byte, text string) ([]byte, error) {
	if text == "" {
		return dst, errEmpty
	}
	start := len(dst)
	dst = append(dst, 0)
	for rest, more := text, true; more; {
		var element string
		element, rest, more = strings.Cut(rest, ".")
		var err error
		switch {
		case element == "":
			err = errEmptyElement
		case len(element) > MaxElementSize:
			err = errLongElement
		case dst[start] == MaxElements:
			err = errTooMany
		case more && element == ">":
			err = errTail
		case strings.IndexByte(element, 0) >= 0:
			err = errCharacter
		}
		if err != nil {
			// The clone keeps text from escaping, so callers may build it on the stack.
			return dst[:start], fmt.Errorf("%.80q: %w", strings.Clone(text), err)
		}
		dst[start]++
		dst = append(dst, byte(len(element)+2))
		dst = append(dst, element...)
		dst = append(dst, 0)
	}
	return dst, nil
}

// Check reports whether wire is something that [Parse] could have returned.
// It never allocates.
func Check(wire []byte) error {
	if len(wire) == 0 || wire[0] == 0 {
		return errEmpty
	}
	rest := wire[1:]
	for left := wire[0]; left > 0; left-- {
		if len(rest) == 0 {
			return errLengths
		}
		size := int(rest[0])
		switch {
		case size < 2 || size > len(rest) || rest[size-1] != 0:
			return errLengths
		case size == 2:
			return errEmptyElement
		case size == 3 && rest[1] == '>' && left > 1:
			return errTail
		}
		for _, c := range rest[1 : size-1] {
			// With a dot inside an element, two subjects would share one text.
			if c == 0 || c == '.' {
				return errCharacter
			}
		}
		rest = rest[size:]
	}
	if len(rest) > 0 {
		return errLengths
	}
	return nil
}

// String returns the dotted text.
func (s Subject) String() string {
	return string(s.AppendText(make([]byte, 0, 128)))
}

// AppendText appends the dotted text to dst.
func (s Subject) AppendText(dst []byte) []byte {
	start := len(dst)
	for element := range s.Elements() {
		if len(dst) > start {
			dst = append(dst, '.')
		}
		dst = append(dst, element...)
	}
	return dst
}

// Len returns the number of elements.
func (s Subject) Len() int {
	if len(s) == 0 {
		return 0
	}
	return int(s[0])
}

// Element returns element i, counted from 0, in place; or nil if there is none.
func (s Subject) Element(i int) []byte {
	for element := range s.Elements() {
		if i == 0 {
			return element
		}
		i--
	}
	return nil
}

// Elements yields each element in place.
func (s Subject) Elements() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for element, at := s.next(1); element != nil && yield(element); {
			element, at = s.next(at)
		}
	}
}

// next returns the element at an offset and the offset of the one after it, or nil at the end.
func (s Subject) next(at int) ([]byte, int) {
	if at >= len(s) {
		return nil, at
	}
	end := at + int(s[at])
	if end < at+2 || end > len(s) {
		return nil, at
	}
	return s[at+1 : end-1 : end-1], end
}

// Wild reports whether any element is a wildcard.
func (s Subject) Wild() bool {
	for element := range s.Elements() {
		if len(element) == 1 && (element[0] == '*' || element[0] == '>') {
			return true
		}
	}
	return false
}

// IsInbox reports whether the first element is _INBOX.
func (s Subject) IsInbox() bool {
	const first = "\x08_INBOX\x00"
	return len(s) > len(first) && string(s[1:1+len(first)]) == first
}
