package sim

import (
	"hash/crc32"
	"math/rand/v2"
	"sync"

	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/link"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

// post makes the payloads of a run, and knows them again.
type post struct {
	// sums has the checksum of each message.
	sums []uint32
	// certified has that of each certified message.
	certified []uint32
	// calls counts the listens, cancels and publishes.
	calls      int
	body, data []byte
}

// noise is what bodies are cut from. Its length is prime, so that no packet
// size lines two pieces of a body up with the same bytes.
var noise = sync.OnceValue(func() []byte {
	b := make([]byte, 65521)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // never fails
	return b
})

// framing is about what a message needs besides its body.
const framing = 28

// compose returns the data of a message, which is valid until the next call.
func (p *post) compose(index, size int) []byte {
	source := noise()
	p.body = p.body[:0]
	for at := index * 7919 % len(source); len(p.body) < size-framing; at = 0 {
		p.body = append(p.body, source[at:min(len(source), at+size-framing-len(p.body))]...)
	}
	b := rvmsg.NewBuilder(p.data[:0])
	b.U32("id", uint32(index))
	b.Opaque("body", p.body)
	p.data = b.Bytes()
	return p.data
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(subject, reply, data []byte) uint32 {
	return crc32.Update(crc32.Update(crc32.Checksum(subject, castagnoli), castagnoli, reply), castagnoli, data)
}

// identify returns the index of the message that was delivered, or -1 if it is
// not exactly one that was sent.
func (p *post) identify(e *link.Event) int {
	index := frame.Number(e.Data, "id")
	if index >= uint64(len(p.sums)) || p.sums[index] != checksum(e.Subject, e.Reply, e.Data) {
		return -1
	}
	return int(index)
}
