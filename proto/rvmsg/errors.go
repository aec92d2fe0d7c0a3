package rvmsg

import (
	"errors"
	"fmt"
	"strings"
)

// Every error of this package wraps one of these; test with [errors.Is].
var (
	// ErrMalformed means that bytes or JSON are not a well-formed message.
	ErrMalformed = errors.New("malformed message")
	// ErrInvalid means that a name or value cannot be put in a message.
	ErrInvalid = errors.New("invalid field")
	// ErrConversion means that a field cannot be read as the type asked for.
	ErrConversion = errors.New("conversion failed")
	// ErrNotFound means that no field has the name or id.
	ErrNotFound = errors.New("field not found")
	// ErrIDInUse means that another field of the message has the id.
	ErrIDInUse = errors.New("field id in use")
	// ErrIDConflict means that the field found by name has another id.
	ErrIDConflict = errors.New("field id conflict")
	// ErrTypeMismatch means that an update would change a field's type.
	ErrTypeMismatch = errors.New("field has another type")
)

// These are made once, so that refusing a peer's garbage costs no allocation.
var (
	errHeader  = malformed("it does not start with a length and the RVMSG magic")
	errLength  = malformed("its stated length is not its size")
	errOverrun = malformed("a field runs past the end")
	errLabel   = malformed("a field's name is not closed by a NUL and an optional id")
	errSize    = malformed("a field's size does not fit its type")
	errCode    = malformed("a field has a reserved type code")
	errCount   = malformed("an array's count does not agree with its contents")
	errDepth   = malformed(fmt.Sprintf("it nests deeper than %d levels", MaxDepth))
)

func malformed(reason string) error { return fmt.Errorf("%w: %s", ErrMalformed, reason) }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// inField says where an error happened. The clone keeps callers' names from escaping to the heap.
func inField(name string, err error) error {
	return fmt.Errorf("field %.80q: %w", strings.Clone(name), err)
}
