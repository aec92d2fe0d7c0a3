package rv_test

import (
	"fmt"
	"testing"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
)

// BenchmarkStream times 64-byte messages from Send to the callback, through a
// daemon in the same process.
func BenchmarkStream(b *testing.B) {
	for _, count := range []int{1, 1000} {
		b.Run(fmt.Sprint("subjects=", count), func(b *testing.B) {
			sender, receiver := pair(b, embedded.Config{})
			subjects := make([]string, count)
			for i := range subjects {
				subjects[i] = fmt.Sprint("BENCH.", i)
			}
			received, done := 0, make(chan struct{})
			listen(b, receiver, "BENCH.*", func(*rv.Message) {
				if received++; received == b.N {
					close(done)
				}
			})
			m := &rv.Message{Message: sized(64).Message()}
			b.ReportAllocs()
			b.ResetTimer()
			for i := range b.N {
				if err := sender.Send(subjects[i%count], m); err != nil {
					b.Fatal(err)
				}
			}
			next(b, done)
		})
	}
}

func BenchmarkRequest(b *testing.B) {
	asker, server := pair(b, embedded.Config{})
	listen(b, server, "ECHO", func(m *rv.Message) { _ = server.Reply(m, m) })
	ctx, m := bounded(b), &rv.Message{Message: sized(64).Message()}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := asker.Request(ctx, "ECHO", m); err != nil {
			b.Fatal(err)
		}
	}
}
