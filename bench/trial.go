package main

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"
)

// trial is to a case what testing.T is to a test: it owns what the case
// started, and a failure ends that case alone.
type trial struct {
	// programs is the folder of the contenders' binaries.
	programs string
	burst    time.Duration
	// turn names the contender at work, for the message of a failure.
	turn string

	failure  string
	cleanups []func()
}

// try runs f in a new trial, and reports whether it passed.
func try(programs string, burst time.Duration, f func(*trial)) bool {
	t := &trial{programs: programs, burst: burst}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer t.cleanUp()
		f(t)
	}()
	<-done
	return !t.Failed()
}

// scope runs f, and ends what f started as soon as it returns.
func (t *trial) scope(f func()) {
	outer := t.cleanups
	t.cleanups = nil
	defer func() {
		t.cleanUp()
		t.cleanups = outer
	}()
	f()
}

func (t *trial) cleanUp() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

func (t *trial) check(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (t *trial) Helper()                         {}
func (t *trial) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }
func (t *trial) Failed() bool                    { return t.failure != "" }
func (t *trial) Logf(format string, args ...any) { log.Printf(format, args...) }

func (t *trial) Fatalf(format string, args ...any) {
	t.failure = t.turn + ": " + fmt.Sprintf(format, args...)
	log.Print("FAILED: ", t.failure)
	runtime.Goexit()
}
