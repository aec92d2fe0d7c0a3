package serve

import (
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rvbus/rvbus/internal/osport"
)

func TestIdleMinuteStartsWhenTheLastClientLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		system := osport.New(osport.Options{})
		defer system.Close()
		const stay = 200 * time.Second
		near, _ := net.Pipe()
		time.AfterFunc(stay, system.Wrap(near).Close)

		start := time.Now()
		reason := awaitIdle(t.Context(), system)
		if waited := time.Since(start); waited != stay+idleLimit {
			t.Errorf("gave up after %v (%v), want %v", waited, reason, stay+idleLimit)
		}
	})
}
