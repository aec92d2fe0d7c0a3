package main

import (
	"sync"
	"time"

	"github.com/rvbus/rvbus/properties/testhost"
)

// job is work on one client.
type job struct {
	client client
	run    func() error
}

// together runs the jobs at once. The first error fails the trial, after
// closing every client so that no job is left waiting for the one that failed.
func together(t *trial, jobs ...job) {
	deadline := time.Now().Add(t.burst + testhost.Patience)
	for _, j := range jobs {
		t.check(j.client.SetDeadline(deadline))
	}
	var (
		running sync.WaitGroup
		failing sync.Once
		first   error
	)
	for _, j := range jobs {
		running.Go(func() {
			if err := j.run(); err != nil {
				failing.Do(func() {
					first = err
					for _, j := range jobs {
						_ = j.client.Close()
					}
				})
			}
		})
	}
	running.Wait()
	t.check(first)
}
