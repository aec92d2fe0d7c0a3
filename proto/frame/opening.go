package frame

import "encoding/binary"

// A connection opens with records of fixed size: each side's version, the
// daemon's offer, the client's answer and the daemon's agreement.
const (
	VersionSize = 12
	OptionsSize = 64
)

// Step is the first word of an options record.
type Step uint32

// The steps, in the order in which they are sent.
const (
	Offer  Step = 2
	Answer Step = 3
	Agreed Step = 1
)

// protocolVersion is the second word of the version record.
const protocolVersion = 4

// AppendVersion writes the version record.
func AppendVersion(dst []byte) []byte { return appendWords(dst, 0, protocolVersion, 0) }

// IsVersion says whether a record of VersionSize bytes can be a version record.
// Nobody knows what later releases of RV put in it, so any small number passes;
// text, TLS and noise do not.
func IsVersion(record []byte) bool {
	return binary.BigEndian.Uint32(record) < 256 && binary.BigEndian.Uint32(record[4:]) < 256
}

// AppendOptions writes an options record. The meaning of the words after the
// step is unknown; these are the ones that RV's daemon sends.
func AppendOptions(dst []byte, step Step) []byte {
	dst = appendWords(dst, uint32(step), 2, 0, 1, 0, 1<<26, 1<<26)
	return append(dst, make([]byte, OptionsSize-7*4)...)
}

// StepOf reads the step of a record of OptionsSize bytes.
func StepOf(record []byte) Step { return Step(binary.BigEndian.Uint32(record)) }

func appendWords(dst []byte, words ...uint32) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	return dst
}
